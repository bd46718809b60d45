"""``privacy/degree_series``: does a generated graph hold the real nodes' degrees over time?

Two series that scatter about one mean are twice as far apart, in squares, as either is from that
mean. So knowing what real nodes are like can halve the distance from a node to its nearest real
neighbour. Coming closer than that takes knowing the node.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tggbench.arrays import Ints
from tggbench.compiled import jit
from tggbench.metrics.privacy.copying import signatures
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.candidates import mixed
from tggbench.scores import Scores

NAME = "privacy/degree_series"
# A series that differs from another by an edge or two is often met by chance.
_DISTINCTIVE = 4
_LEAST_SERIES = 10
# Over fewer, independent draws of one process often agree.
_LEAST_SNAPSHOTS = 10
_MOST_SERIES = 6_000


class _Reference(NamedTuple):
    """The distinctive real series over some snapshots."""

    series: sparse.csr_array
    nearest: Ints
    """The squared distance from each to the nearest other real series."""
    chance: float
    is_partial: bool

    @classmethod
    def of(cls, real: Side, times: Ints) -> "_Reference":
        every = _distinct_series(real, times)
        lengths = _squared_lengths(every)
        order = np.argsort(-lengths, kind="stable")[: np.sum(lengths >= _DISTINCTIVE)]
        asked = every[order[:_MOST_SERIES]]
        _, first, second = _distances(asked, every).T
        is_distinctive = first >= _DISTINCTIVE
        # The nearest real series stands in for a generated graph that knows no node.
        chance = _closeness(first[second >= _DISTINCTIVE], second[second >= _DISTINCTIVE])
        return cls(asked[is_distinctive], first[is_distinctive], chance, len(order) > _MOST_SERIES)


class DegreeSeries:
    def __init__(self, real: Side) -> None:
        self._real = real

    def score(self, sample: Side) -> Scores:
        """The highest over some guesses at the snapshots' order. Ids play no part."""
        orders = _shared_times(sample, self._real)
        if not orders:
            reason = f"The graphs share fewer than {_LEAST_SNAPSHOTS} snapshots with real edges."
            return Scores(reasons={NAME: reason})
        values, is_partial = [], False
        for real_times, times in orders:
            is_whole = len(real_times) == self._real.snapshots
            known = self._whole if is_whole else _Reference.of(self._real, real_times)
            if len(known.nearest) < _LEAST_SERIES:
                continue
            distances = _distances(known.series, _distinct_series(sample, times))[:, 0]
            beyond = max(0.0, _closeness(distances, known.nearest) - known.chance)
            values.append(beyond / (1 - known.chance))
            is_partial |= known.is_partial
            if values[-1] == 1:
                break
        if not values:
            reason = f"Fewer than {_LEAST_SERIES} real nodes have a degree series of their own."
            return Scores(reasons={NAME: reason})
        note = f"Only the {_MOST_SERIES:,} busiest real series were looked for."
        return Scores({NAME: max(values)}, notes={NAME: note} if is_partial else {})

    @cached_property
    def _whole(self) -> _Reference:
        return _Reference.of(self._real, np.arange(self._real.snapshots))


def _closeness(distances: Ints, yardsticks: Ints) -> float:
    """1 for an equal series, and 0 from half of the yardstick on.

    >>> _closeness(np.array([0, 2, 4, 9]), np.array([8, 8, 8, 8]))
    0.375
    """
    return float((1 - 2 * distances / yardsticks).clip(min=0).sum() / max(len(distances), 1))


def _shared_times(sample: Side, real: Side) -> list[tuple[Ints, Ints]]:
    """Real snapshots and the generated ones beside them: as given, delayed, or by their looks."""
    own = np.arange(min(sample.snapshots, real.snapshots))
    delay = signatures.likeliest_delay(np.diff(sample.offsets), np.diff(real.offsets))
    late = np.arange(max(delay, 0), min(sample.snapshots, real.snapshots + delay))
    others = [(late - delay, late)] if delay else []
    for ours, theirs in zip(sample.snapshot_profiles, real.snapshot_profiles, strict=True):
        others.append(np.unique(signatures.nearest_snapshots(ours, theirs), return_index=True))
    has_edges = np.diff(real.offsets) > 0
    # Snapshots that were picked for their looks agree too easily, unless they are many.
    others = [order for order in others if 2 * has_edges[order[0]].sum() >= has_edges.sum()]
    orders = [(own, own), *others]
    return [order for order in orders if has_edges[order[0]].sum() >= _LEAST_SNAPSHOTS]


def _distinct_series(side: Side, times: Ints) -> sparse.csr_array:
    """A row for each different series, and a column for each of the times."""
    contacts, column_of = side.contacts, np.full(side.snapshots, -1)
    column_of[times] = np.arange(len(times))
    is_kept = column_of[contacts.times] >= 0
    nodes, degrees = contacts.nodes[is_kept], contacts.degrees[is_kept]
    columns, codes = column_of[contacts.times[is_kept]], np.zeros(side.size, np.uint64)
    np.add.at(codes, nodes, mixed((degrees * len(times) + columns).astype(np.uint64)))
    series = sparse.csr_array((degrees, (nodes, columns)), shape=(side.size, len(times)))
    return series[np.unique(codes, return_index=True)[1]]


def _squared_lengths(series: sparse.csr_array) -> Ints:
    return np.asarray((series * series).sum(axis=1), np.int64)


def _distances(asked: sparse.csr_array, among: sparse.csr_array) -> Ints:
    """Each asked row's three least squared distances. None exceeds that to a node with no edge."""
    rows, columns = (
        tuple(part.astype(np.int64) for part in (matrix.indptr, matrix.indices, matrix.data))
        for matrix in (asked, among.tocsc())
    )
    return _three_nearest(rows, columns, _squared_lengths(asked), _squared_lengths(among))


@jit
def _three_nearest(
    rows: tuple[Ints, ...], columns: tuple[Ints, ...], lengths: Ints, other_lengths: Ints
) -> Ints:
    """Only series that are active together are compared; any other is further than an empty one."""
    (offsets, times, degrees), (starts, others, other_degrees) = rows, columns
    found = np.empty((len(lengths), 3), np.int64)
    products, met = np.zeros_like(other_lengths), np.empty(len(other_lengths) + 1, np.int64)
    for row, length in enumerate(lengths):
        count = 0
        for entry in range(offsets[row], offsets[row + 1]):
            for place in range(starts[times[entry]], starts[times[entry] + 1]):
                other = met[count] = others[place]
                count += products[other] == 0
                products[other] += degrees[entry] * other_degrees[place]
        first = second = third = length
        for other in met[:count]:
            distance = length + other_lengths[other] - 2 * products[other]
            products[other] = 0
            third = min(third, max(second, distance))
            second = min(second, max(first, distance))
            first = min(first, distance)
        found[row, 0], found[row, 1], found[row, 2] = first, second, third
    return found
