"""The two nearest candidates of each query, exactly, by DTW or by a plain norm.

The DTW search treats identical series as one, and has two stages:

1. A lower bound for every pair, from float32 terms, in SIMD lanes or on a GPU.
2. DTW in float64 from plain differences, in order of the bounds, until no bound is under the
   second nearest distance.

Only the second gives a distance, so neither the cancellation in the first nor its device reaches
a result.
"""

import hashlib

import numpy as np
from scipy.spatial import KDTree

from tggbench.arrays import AnyArray, Floats, Ints
from tggbench.compiled import jit, map_in_threads, thread_count
from tggbench.metrics.privacy.nearest.bounds import Bounds, Singles
from tggbench.metrics.privacy.nearest.first_stage import FirstStage

_QUERIES_AT_ONCE = 64
_EXACT_CELLS = 16
"""What a query's exact stage costs, as a number of whole tables of the first stage."""


def two_nearest_points(queries: AnyArray, candidates: AnyArray, norm: int) -> Floats:
    """Q x 2 distances to the nearest and second nearest candidate, by the l1 or the l2 norm."""
    return np.asarray(KDTree(candidates).query(queries, 2, p=norm, workers=thread_count())[0])


class SeriesIndex:
    """N x T x W candidate series, prepared once for any number of searches.

    Given a ``torch_device``, the first stage runs there.
    """

    def __init__(self, candidates: AnyArray, torch_device: str | None = None) -> None:
        self._series, self._device = np.ascontiguousarray(candidates, np.float32), torch_device
        self._bounds = Bounds(self._series)
        firsts, group = _distinct(self._series)
        lengths = self._bounds.lengths(self._series)[firsts]
        order = np.argsort(lengths, kind="stable")
        self._nodes, self._lengths = firsts[order], lengths[order]
        self._repeats = np.bincount(group)[order]
        self._prepare()

    def cells_per_query(self, queries: Singles) -> float:
        """The mean work of a search, in pairs of states compared."""
        return self._cells_against(queries, self._lengths.sum())

    def two_nearest(self, queries: AnyArray) -> Floats:
        """Q x 2 DTW distances to the nearest and second nearest candidate. T may differ."""
        queries = np.ascontiguousarray(queries, np.float32)
        firsts, group = _distinct(queries)
        count = -(-len(firsts) // _QUERIES_AT_ONCE)
        if self._device:
            squares = [self._search(queries[part]) for part in np.array_split(firsts, count)]
        else:
            parts = np.array_split(firsts, min(len(firsts), count + -count % thread_count()))
            squares = map_in_threads(lambda part: self._search(queries[part]), parts)
        return np.sqrt(np.vstack(squares))[group]

    def _cells_against(self, queries: Singles, states: float) -> float:
        exact = _EXACT_CELLS * queries.shape[1] * self._series.shape[1]
        return float(self._bounds.lengths(queries).mean() * states + exact)

    def _prepare(self) -> None:
        self._first_stage = FirstStage(self._series, self._nodes, self._bounds, self._device)

    def _warp(self, queries: Singles) -> Floats:
        """The first stage, for each query and distinct candidate. Infinity rules one out."""
        return self._first_stage.warp(queries)

    def _search(self, queries: Singles) -> Floats:
        cells = queries.shape[1] + self._series.shape[1]
        bounds = self._bounds.below(self._warp(queries), cells)
        return np.array([self._two_smallest(*row) for row in zip(queries, bounds, strict=True)])

    def _two_smallest(self, query: Singles, bounds: Floats) -> tuple[float, float]:
        """The two smallest squared distances."""
        candidates = self._series, self._nodes, self._repeats
        # The two lowest bounds rule out nearly all others, which then need no sorting.
        lowest = np.argpartition(bounds, min(1, len(bounds) - 1))[:2]  # ties change nothing
        first, second = _improve(np.inf, np.inf, query, bounds, lowest, *candidates)
        bounds[lowest] = np.inf
        rest = np.flatnonzero(bounds < second)
        rest = rest[np.argsort(bounds[rest])]  # ties change nothing
        return _improve(first, second, query, bounds, rest, *candidates)


def _distinct(series: Singles) -> tuple[Ints, Ints]:
    """The first of each group of identical series, and the group of each series."""
    digests = np.array([hashlib.sha256(one.data).hexdigest() for one in series])
    _, firsts, group = np.unique(digests, return_index=True, return_inverse=True)
    return firsts, group


@jit
def _improve(
    first: float,
    second: float,
    query: Singles,
    bounds: Floats,
    order: Ints,
    series: Singles,
    nodes: Ints,
    repeats: Ints,
) -> tuple[float, float]:
    """The two smallest squares so far, after the candidates in ``order`` of their ``bounds``."""
    for candidate in order:
        if bounds[candidate] >= second:
            break
        distance = _warp_exactly(query, series[nodes[candidate]], second)
        for _ in range(min(repeats[candidate], 2)):
            first, second = min(first, distance), min(second, max(first, distance))
    return first, second


@jit
def _warp_exactly(query: Singles, candidate: Singles, limit: float) -> float:
    """The squared DTW distance, or infinity once it is sure to exceed ``limit``."""
    length, width = candidate.shape
    columns = np.empty((width, length))
    for j in range(length):
        for column in range(width):
            columns[column, j] = candidate[j, column]
    costs, row = np.empty(length), np.full(length, np.inf)
    for i in range(len(query)):
        costs[:] = 0.0
        for column in range(width):
            value = np.float64(query[i, column])
            for j in range(length):
                costs[j] += (columns[column, j] - value) ** 2
        diagonal, latest, lowest = (np.inf if i else 0.0), np.inf, np.inf
        for j in range(length):
            latest = costs[j] + min(min(diagonal, row[j]), latest)
            diagonal, row[j], lowest = row[j], latest, min(lowest, latest)
        if lowest > limit:
            return np.inf
    return float(row[-1])
