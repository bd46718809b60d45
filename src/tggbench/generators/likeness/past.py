"""What has happened so far. Describing replays the original through it, sampling its own output."""

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.generators.likeness.kernels import COUNT, KEY, LAST, RECENT, RUN, Context, register
from tggbench.generators.likeness.summary import OCTAVES, octaves

_LOOKED_AT, _LEAST_LOOKED_AT = 20, 2_000
"""Sightings that are looked at for each item wanted, and in any case."""
_MEMORY = 0.7
"""The weight of the past in a node's running level."""


def octave(values: Ints) -> Ints:
    """
    >>> octave(np.array([1, 2, 3, 4, 5, 10**6])).tolist()
    [0, 1, 2, 2, 3, 9]
    """
    return np.asarray(np.minimum(octaves(values), OCTAVES - 1), np.int64)


def levels_of(degrees: Ints) -> Floats:
    return np.asarray(np.log(degrees) - np.log(degrees).mean())


class Sightings:
    """For each item, a pair or a node: when it was last seen, in how many edges, and its run."""

    def __init__(self, items: int, sightings: int) -> None:
        self.table = np.zeros((items, 4), np.int64)
        self._log, self._length = np.empty((sightings, 2), np.int64), 0

    def is_known(self, items: Ints) -> np.ndarray:
        return np.asarray(self.table[items, COUNT] > 0)

    def was_last_in(self, items: Ints, t: int) -> np.ndarray:
        return np.asarray(self.is_known(items) & (self.table[items, LAST] == t))

    def record(self, items: Ints, t: int, edges: Ints | int) -> None:
        self.table[items, RUN] = self.was_last_in(items, t - 1) * self.table[items, RUN] + 1
        self.table[items, COUNT] += edges
        self.table[items, LAST] = t
        logged = self._log[self._length : self._length + len(items)]
        logged[:, 0], logged[:, 1] = items, t
        self._length += len(items)

    def cells(self, items: Ints, t: int) -> tuple[Ints, Ints, Ints]:
        """Where known items stand in ``Rates``: the table, its row and its column."""
        last, count, run = self.table[items, :KEY].T
        missed = t - 1 - last
        return np.minimum(missed, 1), octave(count), octave(np.where(missed, missed, run))

    def candidates(self, wanted: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """The latest items and a thinned sample of the rest, with how many each stands for.

        Looking at all of the past in each snapshot would be quadratic.
        """
        window = _LOOKED_AT * wanted + _LEAST_LOOKED_AT
        older = max(0, self._length - window)
        step = older // window + 1
        rows = np.r_[rng.integers(step) : older : step, older : self._length]
        items, times = self._log[rows].T
        is_latest = self.table[items, LAST] == times
        return items[is_latest], np.where(rows[is_latest] < older, step, 1)


class Past:
    """``kinds`` has each node's community, label and side, and ``mixing`` their two tables."""

    def __init__(self, kinds: Ints, mixing: Floats, edges: int) -> None:
        size = len(kinds)
        self.kinds, self.mixing = kinds, mixing
        self.pairs = Sightings(1 << (3 * edges // 2 + 1).bit_length(), edges)
        self.nodes = Sightings(size, 2 * edges)
        self.level = np.zeros(size)
        self._degree, self._met = np.zeros(size), np.zeros(size, np.int64)
        self._partners = np.zeros((size, RECENT), np.int32)

    def ends(self, pairs: Ints) -> Ints:
        return np.column_stack(np.divmod(self.pairs.table[pairs, KEY], 1 << 32))

    def context(self, nodes: Ints, places: Floats, t: int) -> Context:
        return Context(
            nodes,
            self._degree[nodes] * self.nodes.was_last_in(nodes, t - 1),
            places,
            self.kinds[nodes],
            self._met[nodes],
            self._partners,
            self.pairs.table,
            self.mixing,
            t,
        )

    def enter(self, edges: Ints) -> Ints:
        """The item of each edge's pair. ``record`` must follow."""
        return register(np.array(edges), self.pairs.table, self._partners, self._met)

    def record(self, pairs: Ints, nodes: Ints, degrees: Ints, t: int) -> None:
        level, running = levels_of(degrees), self.level[nodes]
        weight = _MEMORY * self.nodes.is_known(nodes)
        self.level[nodes], self._degree[nodes] = weight * running + (1 - weight) * level, degrees
        self.nodes.record(nodes, t, degrees)
        self.pairs.record(pairs, t, 1)


def stacked(community_mixing: list[list[float]], label_mixing: list[list[float]]) -> Floats:
    """Both tables in one array, as the kernels take them."""
    size = max(len(community_mixing), len(label_mixing))
    return np.array(
        [np.pad(np.array(m, float), (0, size - len(m))) for m in (community_mixing, label_mixing)]
    )
