"""A graph's past, indexed by pair and by node, so that it can be asked about any snapshot."""

from functools import cached_property

import numpy as np

from tggbench.arrays import Ints, Mask, offsets_of
from tggbench.compiled import jit


class History:
    """``events`` are in a graph's order, at least one, and lie in the first ``snapshots``.

    >>> history = History(np.array([(0, 1, 0), (1, 2, 0), (0, 1, 2)]), snapshots=4)
    >>> history.is_first.tolist(), history.waits.tolist()
    ([True, True, False], [2, 0, 0])
    """

    def __init__(self, events: Ints, snapshots: int) -> None:
        self.events, self.snapshots = events, snapshots
        self.size = int(events[:, 1].max()) + 1
        keys = events[:, 0] * self.size + events[:, 1]
        self.by_pair = np.argsort(keys, kind="stable")
        """The events in order of pair, and then of time."""
        self._keys, self._times = keys[self.by_pair], events[self.by_pair, 2]
        self.waits = waits(self._keys, self._times)
        """In that order: the time to the pair's next edge, or 0."""
        self.starts_pair = np.append(True, self.waits[:-1] == 0)
        """In that order: whether the edge is its pair's first."""
        self.is_first: Mask = np.zeros(len(events), bool)
        """The same in the order of ``events``."""
        self.is_first[self.by_pair[self.starts_pair]] = True

    @cached_property
    def contacts(self) -> "Contacts":
        """Every edge."""
        return Contacts(self.events, self.size)

    @cached_property
    def first_contacts(self) -> "Contacts":
        """Each pair's first edge, so that a window from 0 is the union of its snapshots."""
        return Contacts(self.events[self.is_first], self.size)

    def pair_before(self, pairs: Ints, stop: Ints | int) -> tuple[Ints, Ints]:
        """For rows ``(u, v)``: their edges before ``stop``, and the time of the last if any."""
        low, high = np.sort(pairs, axis=1).T
        keys = low * self.size + high
        first, beyond = (np.searchsorted(self._keys, keys, side) for side in ("left", "right"))
        end = np.searchsorted(self._timed_keys, first * self.snapshots + stop)
        return np.where(first < beyond, end - first, 0), self._times[end - 1]

    @cached_property
    def _timed_keys(self) -> Ints:
        """A pair goes by the place of its first edge, as nodes x nodes x times may overflow."""
        places = np.maximum.accumulate(np.arange(len(self._keys)) * self.starts_pair)
        return np.asarray(places * self.snapshots + self._times)


class Contacts:
    """Each edge from both of its ends, in order of node and then of time."""

    def __init__(self, events: Ints, size: int) -> None:
        self._size, self._starts = size, offsets_of(events[:, :2].ravel(), size)
        self._partners, self.times = _by_node(np.array(events), self._starts)

    @property
    def nodes(self) -> Ints:
        return np.repeat(np.arange(self._size), np.diff(self._starts))

    def around(self, pairs: Ints, start: Ints | int, stop: Ints) -> tuple[Ints, Ints, Ints]:
        """For rows ``(u, v)``: the common partners, the lower degree and the higher degree.

        Each row has its own snapshots, from ``start`` to before ``stop``. They must be a single
        one, or start at 0 among first contacts, so that no partner occurs twice.
        """
        spans = self._spans(pairs, start, stop)
        lower, higher = spans[:, 1] - spans[:, 0]
        return self._common(spans, self._size), lower, higher

    def share_a_partner(self, pairs: Ints, start: Ints | int, stop: Ints) -> Mask:
        """Whether ``around`` would find a common partner."""
        return self._common(self._spans(pairs, start, stop), 1) > 0

    def _spans(self, pairs: Ints, start: Ints | int, stop: Ints) -> Ints:
        windows = np.column_stack(np.broadcast_arrays(start, stop))
        return _find_spans(self._starts, self.times, np.ascontiguousarray(pairs), windows)

    def _common(self, spans: Ints, enough: int) -> Ints:
        order = np.argsort(spans[1, 0], kind="stable")
        return _count_common(self._partners, spans, order, self._size, enough)


def waits(owners: Ints, times: Ints) -> Ints:
    """For rows in order of owner and time: the time to the owner's next row, or 0."""
    return np.append(np.diff(times) * (owners[1:] == owners[:-1]), 0)


@jit
def _by_node(events: Ints, starts: Ints) -> tuple[Ints, Ints]:
    """A counting sort, which keeps the order of time."""
    partners, times = np.empty(2 * len(events), np.int64), np.empty(2 * len(events), np.int64)
    free = starts.copy()
    for row in range(len(events)):
        for end in range(2):
            node = events[row, end]
            partners[free[node]], times[free[node]] = events[row, 1 - end], events[row, 2]
            free[node] += 1
    return partners, times


@jit
def _find_spans(starts: Ints, times: Ints, pairs: Ints, windows: Ints) -> Ints:
    """The ends' contacts in each window, as (shorter, longer) x (first, beyond) x rows."""
    spans = np.empty((2, 2, len(pairs)), np.int64)
    for row in range(len(pairs)):
        for end in range(2):
            offset = starts[pairs[row, end]]
            own = times[offset : starts[pairs[row, end] + 1]]
            for limit in range(2):
                spans[end, limit, row] = offset + np.searchsorted(own, windows[row, limit])
        if spans[0, 1, row] - spans[0, 0, row] > spans[1, 1, row] - spans[1, 0, row]:
            for limit in range(2):
                longer = spans[0, limit, row]
                spans[0, limit, row], spans[1, limit, row] = spans[1, limit, row], longer
    return spans


@jit
def _count_common(partners: Ints, spans: Ints, order: Ints, size: int, enough: int) -> Ints:
    """The longer spans come in order, so each entry is marked once, however often a hub is asked.

    That holds because two spans either start together or do not overlap.
    """
    common = np.zeros(len(order), np.int64)
    place = np.full(size, -1)
    marked = 0
    for row in order:
        first, beyond = spans[1, 0, row], spans[1, 1, row]
        for entry in range(max(first, marked), beyond):
            place[partners[entry]] = entry
        marked = max(marked, beyond)
        for entry in range(spans[0, 0, row], spans[0, 1, row]):
            if first <= place[partners[entry]] < beyond:
                common[row] += 1
                if common[row] == enough:
                    break
    return common
