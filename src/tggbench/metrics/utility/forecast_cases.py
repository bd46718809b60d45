"""The cases of the forecast gain: edges and as many absent pairs, described by their past."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from tggbench.arrays import Floats, Ints, Mask, offsets_of
from tggbench.graph import TemporalGraph
from tggbench.metrics.history import History

TASKS = ("repeat", "new")
FEATURES = 9
MAX_PER_CLASS = 300
MAX_SNAPSHOTS = 2_000
"""The most snapshots that a task draws from. Its features still read the whole past."""


@dataclass(frozen=True)
class Cases:
    """One task's cases, snapshot by snapshot."""

    rows: Ints
    """``(u, v, t)``."""
    is_edge: Mask
    features: Floats
    """Centred within each snapshot."""
    is_sampled: bool = False
    """Whether snapshots were left out."""

    def __len__(self) -> int:
        return len(self.rows)


_NO_CASES = Cases(np.empty((0, 3), np.int64), np.empty(0, bool), np.empty((0, FEATURES)))


def draw_cases(graph: TemporalGraph, start: int, rng: np.random.Generator) -> list[Cases]:
    """For each of ``TASKS``, from the snapshots from ``start`` on."""
    if not graph.num_edges:
        return [_NO_CASES] * len(TASKS)
    history = History(graph.events, graph.num_snapshots)
    tasks = _Repeats(history), _NewPairs(history, graph.sides)
    return [_draw(task, history, start, rng) for task in tasks]


class _Repeats:
    """Pairs that were seen before. They are numbered in order of their first edge."""

    def __init__(self, history: History) -> None:
        events, snapshots = history.events, history.snapshots
        self._pairs = events[history.is_first, :2]
        self.edges = events[~history.is_first]
        self.offsets = offsets_of(self.edges[:, 2], snapshots)
        seen = offsets_of(events[history.is_first, 2], snapshots)[:-1]
        self.absent = seen - np.diff(self.offsets)

        number_of_first = (np.cumsum(history.is_first) - 1)[history.by_pair[history.starts_pair]]
        numbers = np.empty(len(events), np.int64)
        numbers[history.by_pair] = number_of_first[np.cumsum(history.starts_pair) - 1]
        self._number_of_edge = numbers[~history.is_first]

    def draw_absent(self, t: int, count: int, rng: np.random.Generator) -> Ints:
        present = np.sort(self._number_of_edge[self.offsets[t] : self.offsets[t + 1]])
        ranks = rng.choice(self.absent[t], count, replace=False)
        skipped = np.searchsorted(present - np.arange(len(present)), ranks, side="right")
        return np.asarray(self._pairs[ranks + skipped])


class _NewPairs:
    """Pairs that were not seen before, though both ends were. They cross the sides, if any."""

    def __init__(self, history: History, sides: Ints | None) -> None:
        self._history, snapshots = history, history.snapshots
        firsts = history.events[history.is_first]
        arrivals = np.full(history.size, snapshots)
        np.minimum.at(arrivals, firsts[:, :2], firsts[:, 2:])
        self.edges = firsts[arrivals[firsts[:, :2]].max(axis=1) < firsts[:, 2]]
        self.offsets = offsets_of(self.edges[:, 2], snapshots)

        # In order of arrival, so that the nodes known at any time come first.
        nodes = np.argsort(arrivals, kind="stable")
        self._groups = [nodes] if sides is None else [nodes[sides[nodes] == s] for s in (0, 1)]
        self._known = [np.searchsorted(arrivals[g], np.arange(snapshots)) for g in self._groups]
        known = self._known[0]
        self._possible = known * (known - 1) // 2 if sides is None else known * self._known[1]
        seen = offsets_of(firsts[:, 2], snapshots)[:-1]
        self.absent = self._possible - seen - np.diff(self.offsets)

    def draw_absent(self, t: int, count: int, rng: np.random.Generator) -> Ints:
        """Draws among all pairs of known nodes, enough that ``count`` were never linked."""
        possible, found = int(self._possible[t]), np.empty((0, 2), np.int64)
        tries = ceil(count * possible / self.absent[t])
        while len(found) < count:
            tries = min(2 * tries, possible)
            pairs = self._pairs(rng.choice(possible, tries, replace=False), t)
            found = pairs[self._history.pair_before(pairs, t + 1)[0] == 0]
        return found[:count]

    def _pairs(self, numbers: Ints, t: int) -> Ints:
        steps, first = np.divmod(numbers, self._known[0][t])
        # Without sides, the nodes stand in a ring, and each pairs with those up to halfway round.
        second = (first + steps + 1) % self._known[0][t] if len(self._groups) == 1 else steps
        return np.column_stack([self._groups[0][first], self._groups[-1][second]])


def _draw(
    task: _Repeats | _NewPairs, history: History, start: int, rng: np.random.Generator
) -> Cases:
    counts = np.minimum(np.diff(task.offsets), task.absent).clip(max=MAX_PER_CLASS)
    times = start + np.flatnonzero(counts[start:])
    if not len(times):
        return _NO_CASES
    if is_sampled := len(times) > MAX_SNAPSHOTS:
        times = np.sort(rng.choice(times, MAX_SNAPSHOTS, replace=False))
    counts, pairs = counts[times], []
    for t, count in zip(times.tolist(), counts.tolist(), strict=True):
        edges = task.edges[task.offsets[t] : task.offsets[t + 1], :2]
        pairs += [rng.choice(edges, count, replace=False), task.draw_absent(t, count, rng)]
    rows = np.column_stack([np.vstack(pairs), np.repeat(times, 2 * counts)])
    is_edge = np.repeat(np.tile([True, False], len(times)), np.repeat(counts, 2))
    features = _features(history, rows[:, :2], rows[:, 2])
    sums = np.add.reduceat(features, 2 * (np.cumsum(counts) - counts))
    features -= np.repeat(sums / (2 * counts[:, None]), 2 * counts, axis=0)
    return Cases(rows, is_edge, features, is_sampled)


def _features(history: History, pairs: Ints, times: Ints) -> Floats:
    count, last = history.pair_before(pairs, times)
    age = np.where(count > 0, times - last, 0)
    recent = history.contacts.around(pairs, times - 1, times)
    ever = history.first_contacts.around(pairs, 0, times)
    recency = (count > 0) / np.maximum(age, 1)
    return np.column_stack([recency, *np.log1p([age, count, *recent, *ever])])
