"""Numbering the possible edges, so that they can be drawn without being listed."""

import numpy as np

from tggbench.arrays import Ints, timed
from tggbench.generators.controls.base import node_groups
from tggbench.graph import TemporalGraph, side_zero_first


class PairSpace:
    """The pairs of linked nodes, across the sides if there are any, numbered from 0."""

    def __init__(self, graph: TemporalGraph) -> None:
        self._graph = graph
        groups = node_groups(graph)
        self._rows, self._columns = groups[0], groups[-1]
        self._rank = np.zeros(graph.num_nodes, np.int64)
        for group in groups:
            self._rank[group] = np.arange(len(group))
        # Without sides, a row pairs only with the nodes before it.
        rows = np.arange(len(self._rows) + 1)
        self._starts = rows * (rows - 1) // 2 if graph.sides is None else rows * len(self._columns)
        self.size = int(self._starts[-1])

    def real_snapshots(self) -> list[Ints]:
        """The sorted pair numbers of each snapshot."""
        sides = self._graph.sides
        first, second = side_zero_first(self._graph.events[:, :2], sides).T
        row, column = (second, first) if sides is None else (first, second)
        numbers = self._starts[self._rank[row]] + self._rank[column]
        return [np.sort(part) for part in np.split(numbers, self._graph.offsets[1:-1])]

    def draw(self, count: int, rng: np.random.Generator, avoiding: Ints | None = None) -> Ints:
        """Distinct uniform pairs that are not among the sorted ``avoiding``. Never retries."""
        if avoiding is None:
            return rng.choice(self.size, count, replace=False)
        ranks = rng.choice(self.size - len(avoiding), count, replace=False)
        return ranks + np.searchsorted(avoiding - np.arange(len(avoiding)), ranks, side="right")

    def events(self, snapshots: list[Ints]) -> Ints:
        numbers, times = timed(snapshots).T
        row = np.searchsorted(self._starts, numbers, side="right") - 1
        return np.column_stack([self._rows[row], self._columns[numbers - self._starts[row]], times])
