"""Targets for the sampler that no count gives directly, found from trial samples.

A trial is counted as the original was, and each target moves to close the gap. Trials are made of
noisy answers alone, so they cost no privacy.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import erfcx

from tggbench.arrays import Floats, apportion
from tggbench.generators.likeness.describing import describe
from tggbench.generators.likeness.private.answers import Answers, Noisy
from tggbench.generators.likeness.private.counts import Counts
from tggbench.generators.likeness.private.estimating import first_estimate
from tggbench.generators.likeness.sampling import sample
from tggbench.generators.likeness.settings import LikenessSettings
from tggbench.generators.likeness.summary import Snapshot, Summary, Total, rounded
from tggbench.generators.new_nodes import sides_of
from tggbench.graph import TemporalGraph

_TRIALS = 3
_TRIAL_SETTINGS = LikenessSettings(effort=0.1)
_TRIANGLE = 3.0
"""About what a lone triangle adds to ``closed_stubs``."""
_BRIDGING = 0.85
"""Assumed: newcomers join known nodes more than by chance, so fewer known nodes meet anew."""
_SOME = 0.5
"""Added to counts and totals, so that a trial with none can still be corrected."""


class _Steering(NamedTuple):
    total: Total
    doubt: float
    """The share by which the real count may differ from that of a trial with no target."""
    variety: float
    """The share by which that difference may vary between groups."""


_STEERED = {
    "closed": _Steering("closed_stubs", 30, 0.5),
    "ever_closed": _Steering("closing", 30, 0.5),
    "leaves": _Steering("leaves", 0.06, 0.04),
    "loyalty": _Steering("loyalty", 0.1, 0.05),
}


def estimate(answers: Answers, seed: int) -> Summary:
    summary = first_estimate(answers)
    names = [name for name in _STEERED if name in answers.noisy]
    believed: dict[str, Floats] = {}
    for attempt in range(_TRIALS):
        trial = sample(summary, _TRIAL_SETTINGS, seed + attempt)
        if not trial.num_edges:
            break
        counts, rows = _counts(trial, answers), describe(trial, 1, seed).snapshots
        targets: dict[Total, Floats] = {}
        if not attempt:
            targets["bridging"] = _BRIDGING * np.array([r.totals.get("bridging", 0) for r in rows])
        for name in names:
            count, total = getattr(counts, name)(), _STEERED[name].total
            got = count.values / count.unit + _SOME
            believed.setdefault(name, _believed(answers[name], got, _STEERED[name]))
            group = answers.plan.group * (len(got) > 1)
            reached = np.bincount(group, [row.totals.get(total, 0) for row in rows]) + _SOME
            claims = np.array([_claim(row, total) for row in rows])
            shares = claims / (np.bincount(group, claims)[group] + 1e-9)
            targets[total] = (reached * believed[name] / got)[group] * shares
        summary = _aimed_at(targets, summary)
    return summary


def _counts(trial: TemporalGraph, answers: Answers) -> Counts:
    """The summary already lacks the edges that ``limit`` left out, so that one is not applied."""
    plan, whole = answers.plan, trial.num_snapshots
    shape_limit = whole if plan.shape_limit == plan.limit else plan.shape_limit
    unclipped = plan._replace(limit=whole, shape_limit=shape_limit)
    return Counts(trial.events, sides_of(trial), answers.public, unclipped)


def _believed(real: Noisy, trial: Floats, steering: _Steering) -> Floats:
    """The likely real count in each group, given the noisy one and that of a first trial."""
    noise = len(trial) * (real.deviation / trial.sum()) ** 2
    trust = 1 / (1 + noise / steering.doubt**2)
    mean, deviation = 1 + trust * (real.values.sum() / trial.sum() - 1), np.sqrt(trust * noise)
    # The mean of that belief where it is above 0, since no real count is negative.
    factor = mean + deviation * np.sqrt(2 / np.pi) / erfcx(-mean / deviation / np.sqrt(2))
    usual = factor * trial
    own = 1 / (1 + (real.deviation / (steering.variety * usual)) ** 2)
    return np.asarray((usual + own * (real.values - usual)).clip(usual / 4))


def _claim(row: Snapshot, total: Total) -> float:
    """A snapshot's claim on its group's total."""
    if total == "closed_stubs":
        return row.edges - sum(row.active) / 2
    return row.totals.get(total, 0) + 0.05 * row.totals.get("new", 0) * (total == "closing")


def _aimed_at(targets: dict[Total, Floats], summary: Summary) -> Summary:
    if (closed := targets.get("closed_stubs")) is not None:
        # A share of a triangle in every snapshot would give none in any.
        whole = _TRIANGLE * apportion(round(closed.sum() / _TRIANGLE), closed)
        targets = targets | {"closed_stubs": whole.astype(float)}
    rows = []
    for t, row in enumerate(summary.snapshots):
        aims = {name: rounded(series[t]) for name, series in targets.items()}
        rows.append(row.model_copy(update={"totals": row.totals | aims}))
    return summary.model_copy(update={"snapshots": rows})
