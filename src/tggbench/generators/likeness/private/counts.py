"""Exact counts of a graph, each with its sensitivity. Never publish them.

The sensitivity is the most that a count can move, in Euclidean length, when all the edges of one
pair are added or removed. docs/guarantee.md proves each, under the same name.
"""

from functools import cached_property
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np

from tggbench.arrays import Ints, Mask, adjacency
from tggbench.compiled import jit
from tggbench.generators.likeness.private.answers import MARKS, Plan, Public, band_cuts
from tggbench.generators.likeness.summary import octaves

ONE = 2**32
"""Fractions are counted in whole units of 1 / ONE, since the noise is for whole numbers."""
CREDIT = 2
"""The most that one edge can earn for the triangles that it closes."""


class Count(NamedTuple):
    values: Ints
    sensitivity: float
    unit: int = 1


class Counts:
    """``events`` are distinct rows ``(u, v, t)`` with ``u < v``. ``side`` has one for each node."""

    def __init__(self, events: Ints, side: Ints, public: Public, plan: Plan) -> None:
        self._side, self._public, self._plan = side, public, plan
        self._snapshots, self._sides = public.snapshots, len(public.nodes)
        self._all = events[np.lexsort(events.T[::-1])]
        self._pair = self._all[:, 0] * len(side) + self._all[:, 1]
        _, first, self._lives = np.unique(self._pair, return_index=True, return_counts=True)
        self._rank = np.arange(len(events)) - np.repeat(first, self._lives)
        # The two ends of a pair can move one cell together, unless they are on different sides.
        self._two_ends = 2 if self._sides == 1 else sqrt(2)

    # Counts of whole histories.

    def lifetimes(self) -> Count:
        return Count(_table([octaves(self._snapshots) + 1], [octaves(self._lives)]), 1)

    def new(self) -> Count:
        return Count(_table([self._snapshots], [self._all[self._rank == 0, 2]]), 1)

    def linked(self) -> Count:
        nodes = np.unique(self._all[:, :2])
        return Count(_table([self._sides], [self._side[nodes]]), self._two_ends)

    def arrived(self) -> Count:
        visits = _Visits(self._all, self._snapshots)
        nodes, first = np.unique(visits.node, return_index=True)
        table = _table([self._snapshots, self._sides], [visits.time[first], self._side[nodes]])
        return Count(table, self._two_ends * sqrt(2))

    def pair_waits(self) -> Count:
        table = self._waits(self._pair, self._all[:, 2], self._rank + 1)
        return Count(table, sqrt(np.sum(self._snapshots >= MARKS)))

    def node_waits(self) -> Count:
        visits = _Visits(self._all, self._snapshots)
        so_far = np.cumsum(visits.degree)
        so_far -= (so_far - visits.degree)[np.searchsorted(visits.node, visits.node)]
        return Count(self._waits(visits.node, visits.time, so_far), 2 * sqrt(2 * len(MARKS)))

    def ever_closed(self) -> Count:
        union = _Visits(self._all[self._rank == 0] * [1, 1, 0], 1)
        return Count(np.array([union.credits().sum()]), (CREDIT + 2) * ONE, ONE)

    # Counts of time, which take in at most `limit` edges of each pair.

    def old(self) -> Count:
        times = self._all[self._clipped(self._plan.limit) & (self._rank > 0), 2]
        return Count(_table([self._snapshots], [times]), sqrt(max(self._plan.limit - 1, 1)))

    def kept(self) -> Count:
        is_kept = self._clipped(self._plan.limit) & _follows(self._all)
        table = _table([self._plan.groups], [self._plan.group[self._all[is_kept, 2]]])
        return Count(table, self._plan.spread(max(self._plan.limit - 1, 1)))

    def stayed(self) -> Count:
        visits = _Visits(self._all[self._clipped(self._plan.limit)], self._snapshots)
        table = _table([self._sides], [self._side[visits.node[visits.has_stayed]]])
        return Count(table, self._two_ends * min(2 * self._plan.limit, self._snapshots))

    def loyalty(self) -> Count:
        edges = self._all[self._clipped(self._plan.limit)]
        visits = _Visits(edges, self._snapshots)
        kept = np.bincount(visits.ends[_follows(edges)].ravel(), minlength=len(visits.node))
        shares = kept / np.sqrt(visits.degree * np.roll(visits.degree, 1))
        total = (np.minimum(shares, 1) * ONE).astype(np.int64).sum()
        return Count(np.array([total]), 2 * self._plan.limit * ONE, ONE)

    # Counts of shape, which take in at most `shape_limit` edges of each pair.

    def bands(self) -> Count:
        """A node of degree d has the stubs 1 to d. They are counted by bands of those numbers."""
        visits, cuts = self._shape, band_cuts(self._public)
        shape, cells = [self._snapshots, self._sides], [visits.time, self._side[visits.node]]
        stubs = (visits.degree.clip(low, high) - low for low, high in pairwise(cuts))
        table = np.stack([_table(shape, cells, band) for band in stubs], axis=2)
        return Count(table, self._two_ends * sqrt(self._plan.shape_limit))

    def busiest(self) -> Count:
        visits, table = self._shape, np.zeros((self._snapshots, self._sides), np.int64)
        np.maximum.at(table, (visits.time, self._side[visits.node]), visits.degree)
        return Count(table, sqrt(self._sides * self._plan.shape_limit))

    def leaves(self) -> Count:
        return self._sum_by_group(ONE // self._shape.degree[self._shape.ends].prod(axis=1), 1)

    def closed(self) -> Count:
        return self._sum_by_group(self._shape.credits(), CREDIT + 2)

    def _clipped(self, limit: int) -> Mask:
        """A pair keeps its first edge and others evenly spaced, whatever other pairs do."""
        return np.asarray(self._rank * limit % np.repeat(self._lives, self._lives) < limit)

    @cached_property
    def _shape(self) -> "_Visits":
        return _Visits(self._all[self._clipped(self._plan.shape_limit)], self._snapshots)

    def _sum_by_group(self, fractions: Ints, change: float) -> Count:
        """Of a fraction for each edge. One more edge moves a snapshot's sum ``change`` at most."""
        plan, times = self._plan, self._shape.time[self._shape.ends[:, 0]]
        table = _table([plan.groups], [plan.group[times]], fractions)
        return Count(table, change * ONE * plan.spread(plan.shape_limit), ONE)

    def _waits(self, item: Ints, time: Ints, so_far: Ints) -> Ints:
        """At the first sighting past each mark: whether the item came again, and after how long.

        If it never did, the wait is the time that was left. Rows are sorted by item and time.
        """
        mark = np.searchsorted(MARKS, so_far, side="right") - 1
        is_new_item = np.diff(item, prepend=-1) != 0
        came = ~np.roll(is_new_item, -1)
        wait = np.where(came, np.roll(time, -1), self._snapshots) - time
        is_first = is_new_item | (np.diff(mark, prepend=-1) != 0)
        cells = mark[is_first], came[is_first].astype(np.int64), octaves(wait[is_first])
        return _table([len(MARKS), 2, octaves(self._snapshots) + 1], cells)


class _Visits:
    """Each node in each snapshot in which it has an edge, sorted by node and time."""

    def __init__(self, events: Ints, snapshots: int) -> None:
        keys = events[:, :2] * snapshots + events[:, 2:]
        keys, ends, self.degree = np.unique(keys, return_inverse=True, return_counts=True)
        self.node, self.time = np.divmod(keys, snapshots)
        self.ends = ends.reshape(-1, 2)
        self.has_stayed = (np.diff(keys, prepend=-2) == 1) & (self.time > 0)

    def credits(self) -> Ints:
        """For each edge: 1 / (d - 1) from every node of degree d that is linked to both ends."""
        starts, far, _ = adjacency(self.ends[:, 0], self.ends[:, 1], len(self.node))
        earned = _from_shared_partners(
            self.ends, starts, far, ONE // np.maximum(self.degree - 1, 1)
        )
        return np.minimum(earned, CREDIT * ONE)


def _follows(events: Ints) -> Mask:
    """Whether each edge's pair has one in the snapshot before. Rows are sorted by pair and time."""
    return np.asarray((np.diff(events, axis=0, prepend=0) == (0, 0, 1)).all(axis=1))


def _table(shape: list[int], cells: list[Ints] | tuple[Ints, ...], terms: Ints | int = 1) -> Ints:
    table = np.zeros(shape, np.int64)
    np.add.at(table, tuple(cells), terms)
    return table


@jit
def _from_shared_partners(edges: Ints, starts: Ints, far: Ints, gift: Ints) -> Ints:
    earned = np.zeros(len(edges), np.int64)
    for i in range(len(edges)):
        a, b = edges[i, 0], edges[i, 1]
        if starts[a + 1] - starts[a] > starts[b + 1] - starts[b]:
            a, b = b, a
        low = starts[b]
        for partner in far[starts[a] : starts[a + 1]]:
            high = starts[b + 1]
            while low < high:  # Both lists are sorted, and b's may be a hub's.
                middle = (low + high) // 2
                low, high = (middle + 1, high) if far[middle] < partner else (low, middle)
            if low < starts[b + 1] and far[low] == partner:
                earned[i] += gift[partner]
    return earned
