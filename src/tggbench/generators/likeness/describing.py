"""The exact summary of a graph. It carries no guarantee; ``private`` makes one that does."""

from collections import Counter

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.generators.likeness import groups
from tggbench.generators.likeness.kernels import Stubs
from tggbench.generators.likeness.past import Past, Sightings, levels_of, stacked
from tggbench.generators.likeness.summary import (
    OCTAVES,
    TOTALS,
    Group,
    Popularity,
    Rates,
    Snapshot,
    Summary,
    histogram,
    rounded,
)
from tggbench.generators.likeness.totals import measure, stubs_of
from tggbench.generators.new_nodes import side_sizes, sides_of
from tggbench.graph import TemporalGraph, linked_part, side_zero_first
from tggbench.progress import progress


def describe(graph: TemporalGraph, most_communities: int, seed: int) -> Summary:
    nodes = side_sizes(graph)
    graph, rng = linked_part(graph), np.random.default_rng(seed)
    size, bipartite = graph.num_nodes, graph.sides is not None
    edges = side_zero_first(graph.events[:, :2], graph.sides)
    community = groups.communities(edges, size, most_communities, rng)
    label, names = groups.numbered_labels(list(graph.labels or [None] * size))
    side = sides_of(graph)
    mixing = [groups.mixing(kind[edges], kind.max() + 1, bipartite) for kind in (community, label)]

    past = Past(np.column_stack([community, label, side]), stacked(*mixing), graph.num_edges)
    observer, snapshots = _Observer(past, 1 + bipartite, rng), []
    with progress("Describing", graph.num_snapshots) as show:
        for t in range(graph.num_snapshots):
            show(t, "")
            snapshots.append(observer.snapshot(graph.snapshot(t), t))
    return Summary(
        linked=side_sizes(graph).tolist(),
        unlinked=(nodes - side_sizes(graph)).tolist(),
        pair_rates=observer.pairs.rates(),
        node_rates=observer.nodes.rates(),
        popularity=observer.popularity(),
        groups=observer.groups(),
        labels=names,
        community_mixing=mixing[0],
        label_mixing=mixing[1],
        snapshots=snapshots,
    )


class _Returns:
    """How often items in each cell of ``Rates`` came, and how often they could have."""

    def __init__(self, sightings: Sightings, rng: np.random.Generator) -> None:
        self._sightings, self._rng = sightings, rng
        self._came, self._could = np.zeros((2, 2, OCTAVES, OCTAVES))

    def count(self, present: Ints, t: int) -> None:
        known = present[self._sightings.is_known(present)]
        np.add.at(self._came, self._sightings.cells(known, t), 1)
        waiting, stands_for = self._sightings.candidates(len(known), self._rng)
        np.add.at(self._could, self._sightings.cells(waiting, t), stands_for.astype(float))

    def rates(self) -> Rates:
        """A thin cell leans on its column, and a thin column on its table."""
        came, could = self._came, self._could
        usual = (came.sum((1, 2), keepdims=True) + 1) / (could.sum((1, 2), keepdims=True) + 2)
        usual = (came.sum(1, keepdims=True) + usual) / (could.sum(1, keepdims=True) + 1)
        staying, returning = np.minimum((came + 2 * usual) / (could + 2), 1).round(5).tolist()
        return Rates(staying=staying, returning=returning)


class _Observer:
    """Takes the snapshots in order, and judges each by the past as the sampler will."""

    def __init__(self, past: Past, sides: int, rng: np.random.Generator) -> None:
        self._past, self._sides, self._rng = past, sides, rng
        self.pairs, self.nodes = _Returns(past.pairs, rng), _Returns(past.nodes, rng)
        self._visits: list[Floats] = []
        self._unused = {"span"}
        self._unused |= {
            n
            for n, m in zip(("community_fit", "label_fit"), past.mixing, strict=True)
            if not m.any()
        }

    def snapshot(self, edges: Ints, t: int) -> Snapshot:
        past = self._past
        nodes, ends, degrees = np.unique(edges, return_inverse=True, return_counts=True)
        is_known, stayed = past.nodes.is_known(nodes), past.nodes.was_last_in(nodes, t - 1)
        sides = [past.kinds[nodes, 2] == side for side in range(self._sides)]
        row = Snapshot(
            degrees=[histogram(degrees[side]) for side in sides],
            arrived=[int(np.sum(side & ~is_known)) for side in sides],
            stayed=[int(np.sum(side & stayed)) for side in sides],
        )
        if not len(edges):
            return row
        stubs = stubs_of(ends.reshape(-1, 2), len(nodes))
        at = past.context(nodes, np.zeros(len(nodes)), t)
        values, triangles = measure(stubs, at, self._rng.permutation(len(nodes)))
        totals = {
            n: rounded(v) for n, v in zip(TOTALS, values, strict=True) if n not in self._unused
        }

        pairs = past.enter(self._rng.permutation(edges))
        self.pairs.count(pairs, t)
        self.nodes.count(nodes, t)
        self._visits.append(
            np.column_stack([nodes, is_known, past.level[nodes], levels_of(degrees)])
        )
        past.record(pairs, nodes, degrees, t)
        return row.model_copy(update={"totals": totals, "cliques": _cliques(stubs, triangles)})

    def popularity(self) -> Popularity:
        _, is_known, running, level = np.vstack(self._visits).T
        first = level[is_known == 0]
        before, now = (
            (running[is_known == 1], level[is_known == 1]) if is_known.any() else np.zeros((2, 1))
        )
        slope = np.mean((before - before.mean()) * now) / (before.var() + 1e-9)
        rest = now - slope * before
        return Popularity(
            slope=round(slope, 3),
            spread=round(rest.std(), 3),
            newcomer_level=round(first.mean() - rest.mean(), 3),
            newcomer_spread=round(first.std(), 3),
        )

    def groups(self) -> list[Group]:
        kinds, group, sizes = np.unique(
            self._past.kinds, axis=0, return_inverse=True, return_counts=True
        )
        nodes, _, _, level = np.vstack(self._visits).T
        visitor = group[nodes.astype(np.int64)]
        levels = np.bincount(visitor, level) / np.bincount(visitor) * (sizes >= groups.SMALLEST)
        return [
            Group(
                community=community, label=label, side=side, nodes=size, level=round(level, 2) + 0.0
            )
            for (community, label, side), size, level in zip(
                kinds.tolist(), sizes.tolist(), levels.tolist(), strict=True
            )
        ]


def _cliques(graph: Stubs, triangles: Floats) -> list[tuple[int, int, int]]:
    """Those of three or more that hold all the partners of some member, who is ``enclosed``."""
    degrees = np.diff(graph.starts)
    enclosed = (degrees > 1) & (2 * triangles == degrees * (degrees - 1))
    members = 1 + np.add.reduceat(enclosed[graph.far].astype(np.int64), graph.starts[:-1])
    seen = Counter(zip((degrees[enclosed] + 1).tolist(), members[enclosed].tolist(), strict=True))
    return [(size, inside, times // inside) for (size, inside), times in sorted(seen.items())]
