"""A summary from noisy answers. Nothing here sees the graph, so nothing here costs privacy."""

import numpy as np

from tggbench.arrays import Floats, Ints, apportion
from tggbench.generators.likeness.private.answers import Answers, Noisy
from tggbench.generators.likeness.private.degrees import degrees_of
from tggbench.generators.likeness.private.denoising import denoised
from tggbench.generators.likeness.private.planning import edges_left
from tggbench.generators.likeness.private.returns import rates_of
from tggbench.generators.likeness.summary import (
    Group,
    Popularity,
    Snapshot,
    Summary,
    Total,
    histogram,
    rounded,
)

_KEPT_VARIETY = 0.3
"""How much groups differ in their share of kept edges, as a multiple of share * (1 - share)."""
_HOLDING = 0.9
"""The nodes that kept edges need, against what they would if spread at random."""


def first_estimate(answers: Answers) -> Summary:
    linked = _linked(answers)
    new, old = denoised(answers["new"]), denoised(answers["old"])
    possible = linked.prod() if len(linked) == 2 else linked[0] * (linked[0] - 1) // 2
    edges = np.minimum(apportion(round((new + old).sum()), new + old), possible)
    pairs, shaped, timed = (
        edges_left(answers, n) for n in (1, answers.plan.shape_limit, answers.plan.limit)
    )
    counted = new + old * ((shaped - pairs + 1) / (timed - pairs + 1))
    degrees = degrees_of(answers, edges, counted, linked)
    totals = _ages(answers, edges, old)
    arrived, stayed = _turnover(answers, degrees, linked, totals)
    rows = [
        Snapshot(
            degrees=[histogram(side) for side in degrees[t]],
            arrived=arrived[t].tolist(),
            stayed=stayed[t].tolist(),
            totals={name: rounded(series[t]) for name, series in totals.items()},
        )
        for t in range(len(edges))
    ]
    return Summary(
        linked=linked.tolist(),
        unlinked=(answers.public.nodes - linked).tolist(),
        pair_rates=rates_of(answers["pair_waits"]),
        node_rates=rates_of(answers["node_waits"]),
        popularity=_assumed_popularity(totals["kept"].sum() / max(edges.sum(), 1)),
        groups=[Group(), Group(side=1)][: len(linked)],
        snapshots=rows,
        questions=answers.questions,
    )


def _assumed_popularity(kept_share: float) -> Popularity:
    """It is not measured. Busy nodes stay busy, and the more so where their edges last."""
    spread = round(0.6 - 0.45 * kept_share, 3)
    return Popularity(slope=0.8, spread=spread, newcomer_level=-0.2, newcomer_spread=spread)


def _linked(answers: Answers) -> Ints:
    """All of a side's nodes, unless it is clear that some have no edge."""
    (counted, deviation), nodes = answers["linked"], np.array(answers.public.nodes)
    linked = np.where(counted < nodes - 3 * deviation, np.rint(counted).clip(2), nodes)
    return np.asarray(np.minimum(linked, nodes).astype(np.int64))


def _ages(answers: Answers, edges: Ints, old: Floats) -> dict[Total, Floats]:
    """Each snapshot's edges as kept, returning and new, so far as its past allows."""
    group, (counted, deviation) = answers.plan.group, answers["kept"]
    could = np.minimum(old, np.r_[0, edges[:-1]])
    pooled = np.bincount(group, could)
    usual = np.clip((counted.sum() + deviation / 2) / (pooled.sum() + deviation), 0.01, 0.99)
    trust = 1 / (1 + (deviation / (_KEPT_VARIETY * usual * (1 - usual) * pooled + 1e-9)) ** 2)
    share = (usual + trust * (counted / (pooled + 1e-9) - usual)).clip(0, 1)[group]
    kept, returning = np.zeros((2, len(edges)))
    pairs = last = 0
    for t, size in enumerate(edges):
        again = min(old[t], pairs, size)
        kept[t] = min(max(share[t] * could[t], again - (pairs - last)), last, again)
        returning[t] = again - kept[t]
        pairs, last = pairs + size - again, size
    kept, returning = (
        apportion(round(part.sum()), part).astype(float) for part in (kept, returning)
    )
    return {"kept": kept, "returning": returning, "new": (edges - kept - returning).clip(0)}


def _turnover(
    answers: Answers, degrees: list[list[Ints]], linked: Ints, totals: dict[Total, Floats]
) -> tuple[Ints, Ints]:
    """For each snapshot and side: the nodes that arrived, and those that stayed."""
    active = np.array([[len(side) for side in sides] for sides in degrees])
    before = np.vstack([0 * linked, active[:-1]])
    values, deviation = answers["arrived"]
    arrivals = np.column_stack([denoised(Noisy(side, deviation)) for side in values.T]) + 1e-6
    to_come = np.cumsum(arrivals[::-1], axis=0)[::-1]
    could_stay = np.minimum(active, before)
    counted, deviation = answers["stayed"]
    share = np.clip((counted + deviation / 2) / (could_stay.sum(axis=0) + deviation), 0, 1)
    edges = np.maximum(sum(totals.values()), 1)

    arrived, stayed, seen = np.zeros_like(active), np.zeros_like(active), 0 * linked
    for t, sides in enumerate(degrees):
        # A node with an old edge is no newcomer, and one with a kept edge has stayed.
        fresh, unkept = (
            np.array([np.sum(part[t] ** side) for side in sides])
            for part in (totals["new"] / edges, 1 - totals["kept"] / edges)
        )
        due = np.minimum((linked - seen) * arrivals[t] / to_come[t], (fresh + active[t]) / 2)
        least = np.maximum(active[t] - seen, 0)
        arrived[t] = np.clip(np.rint(due), least, np.minimum(active[t], linked - seen))
        known = active[t] - arrived[t]
        staying = np.rint(np.maximum(share * could_stay[t], _HOLDING * (active[t] - unkept)))
        least = np.maximum(known - (seen - before[t]), 0)
        stayed[t] = np.clip(staying, least, np.minimum(known, before[t]))
        seen = seen + arrived[t]
    return arrived, stayed
