"""The two nearest candidates of each query, exactly, by DTW or by a plain norm.

The DTW search spends ever more on ever fewer candidates, and each stage gives a lower bound:

1. Each state's distance from the box that holds the other series. This is linear in T.
2. DTW in float32 on the leading principal components, for 64 candidates at a time. One matrix
   product gives the local costs, and the recurrence runs across the candidates in SIMD lanes.
3. DTW in float64 from plain differences, for those whose bound is under the second best so far.

Only stage 3 gives a distance, so the cancellation in stage 2 never reaches a result.
"""

import hashlib
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from tggbench.arrays import AnyArray, Floats, Ints
from tggbench.compiled import kernel, map_in_threads

Singles: TypeAlias = NDArray[np.float32]

_LANES = 64
_ROWS_AT_ONCE = 32
_BOX_AXES = 4
_VARIANCE_KEPT = 0.999
_STATES_SAMPLED = 20_000
_DISTANCES_AT_ONCE = 1 << 22
_ROUNDING = 2.0**-22
"""Four times the relative error of one float32 operation."""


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
        self._distinct, group = _distinct(self._series)
        self._repeats = np.bincount(group)
        self._centre, self._axes = _principal_axes(self._series)
        self._sketches = np.stack([self._sketch(self._series[node]) for node in self._distinct])
        self._leading = self._sketches[:, :, : min(_BOX_AXES, self._axes.shape[1])].T.copy()
        self._lows, self._highs = self._leading.min(axis=1), self._leading.max(axis=1)

    def two_nearest(self, queries: AnyArray) -> Floats:
        """Q x 2 DTW distances to the nearest and second nearest candidate. T may differ."""
        queries = np.ascontiguousarray(queries, np.float32)
        distinct, group = _distinct(queries)
        with threadpool_limits(1):
            squares = map_in_threads(lambda node: self._search(queries[node]), distinct.tolist())
        return np.sqrt(np.array(squares))[group]

    def _search(self, query: Singles) -> tuple[float, float]:
        sketch = self._sketch(query)
        bounds = _box_bounds(sketch, self._leading, self._lows, self._highs)
        # Against a candidate's (c, |c|^2, 1), this gives |q - c|^2.
        left = np.column_stack([-2 * sketch[:, :-2], sketch[:, -1], sketch[:, -2]])
        order = np.argsort(bounds)
        candidates = self._series, self._distinct, self._repeats, self._sketches
        return _two_smallest(query, left, order, bounds, *candidates)

    def _sketch(self, series: Singles) -> Singles:
        """Each state's coordinates, their squared norm less what rounding could add, and 1."""
        points = (series - self._centre) @ self._axes
        norms = (points**2).sum(axis=1) * (1 - (points.shape[1] + 8) * _ROUNDING)
        return np.column_stack([points, norms, np.ones_like(norms)]).astype(np.float32)


def _distinct(series: Singles) -> tuple[Ints, Ints]:
    """The first of each group of identical series, and the group of each series."""
    digests = np.array([hashlib.sha256(one.data).hexdigest() for one in series])
    _, firsts, group = np.unique(digests, return_index=True, return_inverse=True)
    return firsts, group


def _principal_axes(series: Singles) -> tuple[Floats, Floats]:
    """A centre and orthonormal axes. Any would do, as projecting never lengthens a distance."""
    states = series.reshape(-1, series.shape[2])
    drawn = np.random.default_rng(0).permutation(len(states))[:_STATES_SAMPLED]
    sample = states[drawn].astype(np.float64)
    # In a sparse graph this is the idle state, round which small norms keep rounding small.
    centre = np.median(sample, axis=0)
    variances, axes = eigh((sample - centre).T @ (sample - centre))
    needed = np.cumsum(variances[::-1]) < _VARIANCE_KEPT * variances.sum()
    return centre, axes[:, ::-1][:, : np.count_nonzero(needed) + 1].copy()


@kernel
def _box_bounds(query: Singles, leading: Singles, lows: Singles, highs: Singles) -> Singles:
    """A path visits every state of both series, and no partner is nearer than its box."""
    axes, length, size = leading.shape
    outward, inward = np.zeros(size, np.float32), np.zeros(size, np.float32)
    zero = np.float32(0)
    for axis in range(axes):
        own_low, own_high = query[:, axis].min(), query[:, axis].max()
        # Widening every gap's other end covers the rounding of the coordinates.
        slack = np.float32(_ROUNDING) * max(abs(own_low), abs(own_high))
        for i in range(len(query)):
            above, below = query[i, axis] + slack, query[i, axis] - slack
            for n in range(size):
                gap = max(zero, lows[axis, n] - above, below - highs[axis, n])
                outward[n] += gap * gap
        above, below = own_high + slack, own_low - slack
        for j in range(length):
            for n in range(size):
                gap = max(zero, leading[axis, j, n] - above, below - leading[axis, j, n])
                inward[n] += gap * gap
    for n in range(size):
        outward[n] = max(outward[n], inward[n]) * (1 - axes * (len(query) + length) * _ROUNDING)
    return outward


@kernel
def _two_smallest(
    query: Singles,
    left: Singles,
    order: Ints,
    box_bounds: Singles,
    series: Singles,
    nodes: Ints,
    repeats: Ints,
    sketches: Singles,
) -> tuple[float, float]:
    """The two smallest squared distances. ``order`` sorts the candidates by ``box_bounds``."""
    _, length, terms = sketches.shape
    right = np.zeros((terms, length * _LANES), np.float32)
    costs = np.empty((min(len(left), _ROWS_AT_ONCE), length * _LANES), np.float32)
    shrink = 1 - (len(query) + length) * _ROUNDING
    first = second = np.inf
    for start in range(0, len(order), _LANES):
        block = order[start : start + _LANES]
        if box_bounds[block[0]] >= second:
            break
        for j in range(length):
            for lane in range(len(block)):
                for term in range(terms):
                    right[term, j * _LANES + lane] = sketches[block[lane], j, term]
        bounds = _warp_lanes(left, right, costs)[: len(block)]
        for _ in range(len(block)):
            lane = int(bounds.argmin())
            if max(bounds[lane] * shrink, 0.0) >= second:
                break
            bounds[lane] = np.inf
            distance = _warp_exactly(query, series[nodes[block[lane]]], second)
            for _ in range(min(repeats[block[lane]], 2)):
                first, second = min(first, distance), min(second, max(first, distance))
    return first, second


@kernel
def _warp_lanes(left: Singles, right: Singles, costs: Singles) -> Singles:
    """DTW over the costs ``left @ right``, whose column ``j * _LANES + lane`` is a lane's state j."""
    cells = right.shape[1]
    previous = np.full(cells + _LANES, np.inf, np.float32)
    current = previous.copy()
    previous[:_LANES] = 0
    for start in range(0, len(left), _ROWS_AT_ONCE):
        rows = left[start : start + _ROWS_AT_ONCE]
        np.dot(rows, right, costs[: len(rows)])
        for i in range(len(rows)):
            current[:_LANES] = np.inf
            for cell in range(cells):
                cheapest = min(previous[cell], previous[cell + _LANES], current[cell])
                current[cell + _LANES] = costs[i, cell] + cheapest
            previous, current = current, previous
    return previous[cells:]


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
