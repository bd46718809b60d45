"""A graph on new nodes, from a summary alone."""

import numpy as np

from tggbench.arrays import Ints, timed
from tggbench.bins import Bins
from tggbench.generators.likeness.casting import Casting
from tggbench.generators.likeness.rewiring import LEAST_TRIES, rewire
from tggbench.generators.likeness.settings import LikenessSettings
from tggbench.generators.likeness.summary import TOTALS, Snapshot, Summary, Total
from tggbench.generators.likeness.wiring import wire
from tggbench.graph import TemporalGraph
from tggbench.progress import progress

_TRIES = 15_000_000
"""Swaps that a whole sample may try, at an effort of 1."""
_LEAST_ROUNDS, _MOST_ROUNDS = 10, 300
_CARRIED: tuple[Total, ...] = (
    "kept",
    "returning",
    "new",
    "bridging",
    "closing",
    "closing_now",
    "circle",
    "streak",
    "absence",
    "loyalty",
)
"""Totals that matter over the whole series: what one snapshot misses, the next ones make up."""


def sample(
    summary: Summary, settings: LikenessSettings, seed: int, bins: Bins | None = None
) -> TemporalGraph:
    sampler, snapshots = _Sampler(summary, settings, np.random.default_rng(seed)), []
    with progress("Sampling", len(summary.snapshots)) as show:
        for t, row in enumerate(summary.snapshots):
            show(t, "")
            snapshots.append(sampler.snapshot(row, t))
    _, label, side = sampler.casting.past.kinds.T
    side = np.r_[side, np.repeat(np.arange(summary.sides), summary.unlinked)]
    labels = [summary.labels[number] for number in label] if summary.labels else None
    return TemporalGraph(
        timed(snapshots),
        node_ids=[f"likeness-{number}" for number in range(len(side))],
        num_snapshots=len(snapshots),
        labels=labels and labels + [None] * sum(summary.unlinked),
        bins=bins,
        sides=side if summary.bipartite else None,
    )


class _Sampler:
    def __init__(
        self, summary: Summary, settings: LikenessSettings, rng: np.random.Generator
    ) -> None:
        self.casting = Casting(summary, rng)
        self._bipartite, self._settings, self._rng = summary.bipartite, settings, rng
        tries = sum(row.edges + LEAST_TRIES for row in summary.snapshots if row.edges)
        rounds = np.clip(_TRIES / max(tries, 1), _LEAST_ROUNDS, _MOST_ROUNDS)
        self._rounds = round(settings.effort * rounds)
        self._owed = dict.fromkeys(_CARRIED, 0.0)

    def snapshot(self, row: Snapshot, t: int) -> Ints:
        past, rng = self.casting.past, self._rng
        if not all(row.active):
            return np.empty((0, 2), np.int64)
        aims = {name: total + self._repaid(name, total) for name, total in row.totals.items()}
        cast = self.casting.cast(row.model_copy(update={"totals": aims}), t)
        edges = wire(cast, row, past.kinds[cast.nodes], past.mixing, self._bipartite, rng)
        if not len(edges):
            return edges
        # Wiring may have left a node without an edge.
        linked, ends, degrees = np.unique(edges, return_inverse=True, return_counts=True)
        nodes, position = cast.nodes[linked], np.full(len(cast.nodes), -1)
        position[linked] = np.arange(len(linked))
        old = position[cast.old]
        edges, totals = rewire(
            ends.reshape(-1, 2),
            aims,
            old[(old >= 0).all(axis=1)],
            past.context(nodes, self.casting.places[nodes], t),
            bipartite=self._bipartite,
            rounds=self._rounds,
            heat=self._settings.heat,
            rng=rng,
        )
        for name in self._owed.keys() & row.totals.keys():
            self._owed[name] += row.totals[name] - totals[TOTALS.index(name)]
        edges = rng.permutation(nodes[edges])
        past.record(past.enter(edges), nodes, degrees, t)
        return edges

    def _repaid(self, name: Total, total: float) -> float:
        most = self._settings.carry * total
        return float(np.clip(self._owed.get(name, 0) / 2, -most, most))
