"""The two nearest candidates of each query, exactly, by DTW or by a plain norm.

The DTW search treats identical series as one, and has two stages:

1. A lower bound for every pair, in float32, with each run of a resting state cut to one state.
   A matrix product gives the local costs, and the recurrence runs across candidates in SIMD lanes.
2. DTW in float64 from plain differences, in order of the bounds, until no bound is under the
   second nearest distance.

Only the second gives a distance, so the cancellation in the first never reaches a result.
"""

import hashlib
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from tggbench.arrays import AnyArray, Floats, Ints, Mask
from tggbench.compiled import kernel, map_in_threads

Singles: TypeAlias = NDArray[np.float32]

_LANES = 16
_ROWS_AT_ONCE = 96
_QUERIES_AT_ONCE = 48
_DISTANCES_AT_ONCE = 1 << 22
_ROUNDING = 2.0**-22
"""Four times the relative error of one float32 operation."""
_RESTING = 1e-4
"""How far a resting state may drift, as a share of the typical distance between states."""
_EXACT_CELLS = 16
"""What a query's exact stage costs, as a number of whole tables of the first stage."""


def two_nearest_points(queries: AnyArray, candidates: AnyArray, metric: str) -> Floats:
    """Q x 2 distances to the nearest and second nearest candidate, by a metric of SciPy's."""
    parts = np.array_split(queries, 1 + len(queries) * len(candidates) // _DISTANCES_AT_ONCE)
    points = np.asarray(candidates, np.float64)
    # The copy lets go of each part's full table.
    return np.vstack([np.partition(cdist(part, points, metric), 1)[:, :2].copy() for part in parts])


class SeriesIndex:
    """N x T x W candidate series, prepared once for any number of searches."""

    def __init__(self, candidates: AnyArray) -> None:
        self._series = np.ascontiguousarray(candidates, np.float32)
        firsts, group = _distinct(self._series)
        # Round the typical state norms are small, and so is their rounding.
        last = self._series[:, -1].astype(np.float64)
        self._centre = np.median(last, axis=0)
        self._drift = _RESTING * float(np.sqrt(last.var(axis=0).sum()))
        lengths = self._lengths_of(self._series)[firsts]
        order = np.argsort(lengths)
        self._nodes, self._lengths = firsts[order], lengths[order]
        self._repeats = np.bincount(group)[order]
        self._lanes = [slice(start, start + _LANES) for start in range(0, len(order), _LANES)]
        self._blocks = [self._block(lanes) for lanes in self._lanes]

    def cells_per_query(self, queries: Singles) -> float:
        """The mean work of a search, in pairs of states compared."""
        exact = _EXACT_CELLS * queries.shape[1] * self._series.shape[1]
        return float(self._lengths_of(queries).mean() * self._lengths.sum() + exact)

    def two_nearest(self, queries: AnyArray) -> Floats:
        """Q x 2 DTW distances to the nearest and second nearest candidate. T may differ."""
        queries = np.ascontiguousarray(queries, np.float32)
        firsts, group = _distinct(queries)
        parts = np.array_split(firsts, -(-len(firsts) // _QUERIES_AT_ONCE))
        with threadpool_limits(1):
            squares = map_in_threads(lambda part: self._search(queries[part]), parts)
        return np.sqrt(np.vstack(squares))[group]

    def _search(self, queries: Singles) -> Floats:
        candidates = self._series, self._nodes, self._repeats
        return np.array(
            [
                _two_smallest(query, bounds, np.argsort(bounds), *candidates)
                for query, bounds in zip(queries, self._lower_bounds(queries), strict=True)
            ]
        )

    def _lower_bounds(self, queries: Singles) -> Floats:
        """For each query and distinct candidate, at most their squared distance."""
        terms = np.vstack([self._terms(query) for query in queries])
        # Against a candidate's (c, |c|^2, 1), this gives |q - c|^2.
        left = np.column_stack([-2 * terms[:, :-2], terms[:, -1], terms[:, -2]])
        stops = np.cumsum(self._lengths_of(queries))
        squares = np.hstack(
            [
                _warp_lanes(left, stops, block, self._lengths[lanes])
                for lanes, block in zip(self._lanes, self._blocks, strict=True)
            ]
        )
        # Each cell of a path adds one rounding, and the drift of both of its states.
        cells = queries.shape[1] + self._series.shape[1]
        distances = np.sqrt(squares.clip(0) * max(0, 1 - cells * _ROUNDING))
        return np.asarray((distances - 2 * self._drift * np.sqrt(cells)).clip(0) ** 2)

    def _block(self, lanes: slice) -> Singles:
        """Column ``j * _LANES + lane`` holds the terms of that lane's state j, or else zeros."""
        columns = self._series.shape[2] + 2
        block = np.zeros((columns, self._lengths[lanes].max(), _LANES), np.float32)
        for lane, node in enumerate(self._nodes[lanes]):
            terms = self._terms(self._series[node])
            block[:, : len(terms), lane] = terms.T
        return block.reshape(columns, -1)

    def _terms(self, series: Singles) -> Singles:
        """Each moving state's coordinates, their squared norm less what rounding may add, and 1."""
        points = series[_moving(series, self._drift)] - self._centre
        terms = np.ones((len(points), points.shape[1] + 2), np.float32)
        terms[:, :-2] = points
        terms[:, -2] = (points**2).sum(axis=1) * (1 - (points.shape[1] + 8) * _ROUNDING)
        return terms

    def _lengths_of(self, series: Singles) -> Ints:
        return np.array([np.count_nonzero(_moving(one, self._drift)) for one in series])


def _distinct(series: Singles) -> tuple[Ints, Ints]:
    """The first of each group of identical series, and the group of each series."""
    digests = np.array([hashlib.sha256(one.data).hexdigest() for one in series])
    _, firsts, group = np.unique(digests, return_index=True, return_inverse=True)
    return firsts, group


@kernel
def _moving(series: Singles, drift: float) -> Mask:
    """The first state, and each that is further than ``drift`` from the last one chosen."""
    chosen, anchor = np.ones(len(series), np.bool_), 0
    for t in range(1, len(series)):
        square = 0.0
        for column in range(series.shape[1]):
            square += (np.float64(series[t, column]) - series[anchor, column]) ** 2
            if square > drift**2:
                anchor = t
                break
        chosen[t] = anchor == t
    return chosen


@kernel
def _warp_lanes(left: Singles, stops: Ints, right: Singles, lengths: Ints) -> Floats:
    """Q x lanes: DTW over the costs ``left @ right``. Query q's rows end before ``stops[q]``."""
    cells = right.shape[1]
    totals = np.empty((len(stops), len(lengths)))
    costs = np.empty((_ROWS_AT_ONCE, cells), np.float32)
    previous, current = np.empty(cells + _LANES, np.float32), np.empty(cells + _LANES, np.float32)
    start = 0
    for query in range(len(stops)):
        previous[:] = np.inf
        previous[:_LANES] = 0
        for row in range(start, stops[query]):
            if row % _ROWS_AT_ONCE == 0:
                rows = left[row : row + _ROWS_AT_ONCE]
                np.dot(rows, right, costs[: len(rows)])
            local = costs[row % _ROWS_AT_ONCE]
            current[:_LANES] = np.inf
            for cell in range(cells):
                cheapest = min(previous[cell], previous[cell + _LANES], current[cell])
                current[cell + _LANES] = local[cell] + cheapest
            previous, current = current, previous
        for lane in range(len(lengths)):
            totals[query, lane] = previous[lengths[lane] * _LANES + lane]
        start = stops[query]
    return totals


@kernel
def _two_smallest(
    query: Singles, bounds: Floats, order: Ints, series: Singles, nodes: Ints, repeats: Ints
) -> tuple[float, float]:
    """The two smallest squared distances. ``order`` sorts the candidates by their ``bounds``."""
    first = second = np.inf
    for candidate in order:
        if bounds[candidate] >= second:
            break
        distance = _warp_exactly(query, series[nodes[candidate]], second)
        for _ in range(min(repeats[candidate], 2)):
            first, second = min(first, distance), min(second, max(first, distance))
    return first, second


@kernel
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
