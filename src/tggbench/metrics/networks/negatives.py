"""The pairs that a link predictor must rank below the edges. No draw is ever retried."""

import numpy as np

from tggbench.arrays import Ints, Mask
from tggbench.graph import TemporalGraph
from tggbench.metrics.networks.series import Vertices


class NonEdges:
    """For an edge, a uniform non-edge of the same snapshot that keeps one of its ends."""

    def __init__(self, graph: TemporalGraph, vertices: Vertices) -> None:
        self._graph, self._vertices = graph, vertices
        size, owners = graph.num_nodes, vertices.owners
        self._nodes = vertices.keys % size
        neighbours = self._nodes[vertices.neighbours]
        # A node's possible partners are numbered from 0: all others, or those of the other side.
        if graph.sides is None:
            ranks = neighbours - (neighbours > self._nodes[owners])
            partners = np.full(len(self._nodes), size - 1)
        else:
            self._by_side = np.argsort(graph.sides, kind="stable")
            self._side_starts = np.array([0, size - graph.sides.sum(), size])
            places = np.argsort(self._by_side)  # no ties
            ranks = (places - self._side_starts[graph.sides])[neighbours]
            partners = np.diff(self._side_starts)[1 - graph.sides[self._nodes]]
        self._free = partners - vertices.degrees
        # For each neighbour, the free partners before it, in one ascending array for all vertices.
        self._free_before = (
            owners * size + ranks - (np.arange(len(ranks)) - vertices.indptr[owners])
        )

    @property
    def exists(self) -> Mask:
        """For each event, whether one of its ends is not linked to every possible partner."""
        return np.asarray((self._free[self._vertices.ends] > 0).any(axis=1))

    def draw(self, edges: Ints, rng: np.random.Generator) -> Ints:
        """A row ``(kept end, other, t)`` for each of the given events, for which one ``exists``."""
        ends, sides = self._vertices.ends[edges], self._graph.sides
        free = self._free[ends] > 0
        keeps_first = np.where(free.all(axis=1), rng.random(len(ends)) < 0.5, free[:, 0])
        kept = np.where(keeps_first, ends[:, 0], ends[:, 1])
        choice = rng.integers(self._free[kept])
        passed = np.searchsorted(self._free_before, kept * self._graph.num_nodes + choice, "right")
        rank, node = choice + passed - self._vertices.indptr[kept], self._nodes[kept]
        if sides is None:
            other = rank + (rank >= node)
        else:
            other = self._by_side[self._side_starts[1 - sides[node]] + rank]
        return np.column_stack([node, other, self._graph.events[edges, 2]])


class PastPairs:
    """The distinct pairs of a graph, and when each was first linked."""

    def __init__(self, graph: TemporalGraph) -> None:
        self._graph = graph
        self._keys, self._first_events, self._pair_of = np.unique(
            self._key(graph.events), return_index=True, return_inverse=True
        )

    def seen(self, pairs: Ints) -> Mask:
        """For rows ``(u, v, t)``, whether the pair was linked before ``t``."""
        keys = self._key(pairs)
        found = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        first_times = self._graph.events[self._first_events[found], 2]
        return np.asarray((self._keys[found] == keys) & (first_times < pairs[:, 2]))

    def draw_absent(self, t: int, rng: np.random.Generator) -> Ints:
        """For each edge of snapshot ``t``, a pair linked before but not then; none if none is.

        Pairs repeat only if there are too few.
        """
        start, stop = self._graph.offsets[t : t + 2]
        is_absent = self._first_events < start
        is_absent[self._pair_of[start:stop]] = False
        pool, count = self._first_events[is_absent], stop - start
        chosen = rng.choice(pool, count, replace=len(pool) < count) if len(pool) else pool
        return np.column_stack([self._graph.events[chosen, :2], np.full(len(chosen), t)])

    def _key(self, pairs: Ints) -> Ints:
        low, high = np.sort(pairs[:, :2], axis=1).T
        return np.asarray(low * self._graph.num_nodes + high)
