"""Targets for the sampler that no count gives directly, found from trial samples.

A trial is counted as the original was, and each target moves to close the gap. Trials are made of
noisy answers alone, so they cost no privacy.
"""

from typing import NamedTuple

import numpy as np

from tggbench.arrays import Floats, apportion
from tggbench.generators.likeness.describing import describe
from tggbench.generators.likeness.private.answers import Answers, Noisy
from tggbench.generators.likeness.private.counts import Counts
from tggbench.generators.likeness.private.estimating import first_estimate
from tggbench.generators.likeness.sampling import sample
from tggbench.generators.likeness.settings import LikenessSettings
from tggbench.generators.likeness.summary import Snapshot, Summary, Total, rounded

_TRIALS = 3
_TRIAL_SETTINGS = LikenessSettings(effort=0.1)
_TRIANGLE = 3.0
"""What a lone triangle adds to ``closed_stubs``, about."""


class _Steering(NamedTuple):
    total: Total
    doubt: float
    """By how much, as a share of itself, a group's total may differ from a trial's."""


_STEERED = {
    "closed": _Steering("closed_stubs", 3),
    "ever_closed": _Steering("closing", 3),
    "leaves": _Steering("leaves", 0.2),
    "loyalty": _Steering("loyalty", 0.15),
}


def estimate(answers: Answers, seed: int) -> Summary:
    summary = first_estimate(answers)
    for trial in range(_TRIALS):
        summary = _corrected(summary, answers, seed + trial)
    return summary


def _corrected(summary: Summary, answers: Answers, seed: int) -> Summary:
    trial = sample(summary, _TRIAL_SETTINGS, seed)
    if not trial.num_edges:
        return summary
    side = np.zeros(trial.num_nodes, np.int64) if trial.sides is None else trial.sides
    # The summary already lacks the edges that `limit` left out.
    plan, whole = answers.plan, trial.num_snapshots
    plan = plan._replace(
        limit=whole, shape_limit=whole if plan.shape_limit == plan.limit else plan.shape_limit
    )
    counts = Counts(trial.events, side, answers.public, plan)
    rows, targets = describe(trial, 1, seed).snapshots, {}
    for name, (total, doubt) in _STEERED.items():
        if name not in answers.noisy:
            continue
        count = getattr(counts, name)()
        group = answers.plan.group * (len(count.values) > 1)
        reached = np.bincount(group, [row.totals.get(total, 0) for row in rows])
        goals = (reached + 1) * _factors(answers[name], count.values / count.unit, doubt)
        room = np.array([_room(row, total) for row in rows])
        targets[total] = goals[group] * room / (np.bincount(group, room)[group] + 1e-9)
    if "closed_stubs" in targets:  # A share of a triangle in every snapshot would give none in any.
        wanted = targets["closed_stubs"]
        targets["closed_stubs"] = _TRIANGLE * apportion(round(wanted.sum() / _TRIANGLE), wanted)
    aimed = [
        row.model_copy(
            update={"totals": row.totals | {n: rounded(v[t]) for n, v in targets.items()}}
        )
        for t, row in enumerate(summary.snapshots)
    ]
    return summary.model_copy(update={"snapshots": aimed})


def _factors(real: Noisy, trial: Floats, doubt: float) -> Floats:
    """By group, the real count over the trial's. Under noise it leans on that of all groups."""
    trial = trial + 0.5
    noise = (real.deviation / trial) ** 2
    overall = 1 + (real.values.sum() / trial.sum() - 1) / (
        1 + len(trial) * (real.deviation / trial.sum() / doubt) ** 2
    )
    overall = max(overall, 0.1)
    trust = 1 / (1 + noise / (doubt / 3 * overall) ** 2)
    return np.asarray((overall + trust * (real.values / trial - overall)).clip(overall / 4))


def _room(row: Snapshot, total: Total) -> float:
    """A snapshot's claim on its group's total."""
    if total == "closed_stubs":
        return row.edges * (1 - sum(row.active) / max(2 * row.edges, 1))
    return row.totals.get(total, 0) + 0.05 * row.totals.get("new", 0) * (total == "closing")
