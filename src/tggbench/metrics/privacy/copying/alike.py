"""Pairing the nodes of two graphs by their signatures, comparing each with every other.

That is quadratic, so a comparison is kept cheap: products skip the times at which a node is idle,
a far run of nodes is dismissed at once, and only a near node gets a lot. The lots are NumPy's,
since other ones would move published scores.
"""

from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tggbench.arrays import Floats, Ints, offsets_of
from tggbench.compiled import jit
from tggbench.metrics.privacy.copying.search import greedy

Words: TypeAlias = NDArray[np.uint64]

DECIMALS = 7
"""Processors round differently, so what agrees to this many decimals counts as a tie."""
_LARGEST_LOT = np.float32(1e-5)
_CANDIDATES = 12
_ROUNDS = 6
_ROWS_AT_ONCE = 64
_RUN = 32
# In terms of a dense product: one term of a sparse one, and too little work to compile that for.
_SPARSE_COST, _NOT_WORTH_COMPILING = 16, 20_000_000
_PCG_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
_STRIDE = 2**14


def match_signatures(generated: Floats, real: Floats) -> Ints:
    """Pair the most alike nodes first. Those whose candidates were all taken try again."""
    matching, lots_used = np.full(len(generated), -1), 0
    for _ in range(_ROUNDS):
        rows, columns = np.flatnonzero(matching < 0), np.setdiff1d(np.arange(len(real)), matching)
        if not len(rows) or not len(columns):
            break
        found, distances = nearest(generated[rows], real[columns], lots_used)
        order = np.argsort(distances, axis=None, kind="stable")
        chosen = greedy(order // found.shape[1], found.ravel()[order], len(rows), len(columns))
        matching[rows[chosen >= 0]] = columns[chosen[chosen >= 0]]
        lots_used += len(rows) * len(columns)
    return matching


def nearest(queries: Floats, points: Floats, first_lot: int) -> tuple[Ints, Floats]:
    """Each query's nearest points and their squared distances, which include a lot each.

    Without lots, nodes that look the same would all choose the same candidates.
    """
    shape = len(queries), min(_CANDIDATES, len(points))
    found, distances = np.zeros(shape, np.int64), np.full(shape, np.inf)
    our_norms, their_norms = np.square(queries).sum(axis=1), np.square(points).sum(axis=1)
    products_with = _multiplier(queries, points)
    for start in range(0, len(queries), _ROWS_AT_ONCE):
        rows, lot = slice(start, start + _ROWS_AT_ONCE), first_lot + start * len(points)
        products = products_with(queries[rows])
        _keep(found[rows], distances[rows], our_norms[rows], their_norms, products, lot, _jumps())
    return found, distances


def _multiplier(queries: Floats, points: Floats) -> Callable[[Floats], Floats]:
    """``block @ points.T`` for blocks of the queries."""
    terms = np.count_nonzero(queries, axis=0) @ np.count_nonzero(points, axis=0)
    if queries.size * len(points) < _SPARSE_COST * terms + _NOT_WORTH_COMPILING:
        columns = points.T.copy()
        return lambda block: block @ columns
    times, nodes = np.nonzero(points.T)
    active = offsets_of(times, points.shape[1]), nodes.astype(np.uint32), points[nodes, times]
    products = np.empty((_ROWS_AT_ONCE, len(points)))
    return lambda block: _sparse_products(products, block, *active)


@jit
def _sparse_products(
    products: Floats, block: Floats, offsets: Ints, nodes: NDArray[np.uint32], values: Floats
) -> Floats:
    for row in range(len(block)):
        sums = products[row]
        sums.fill(0)
        for time in range(block.shape[1]):
            value = block[row, time]
            if value:
                # Unsigned, or Numba would test each index for being negative.
                for entry in range(np.uint64(offsets[time]), np.uint64(offsets[time + 1])):
                    sums[nodes[entry]] += value * values[entry]
    return products


@jit
def _keep(
    found: Ints,
    distances: Floats,
    row_norms: Floats,
    column_norms: Floats,
    products: Floats,
    first_lot: int,
    jumps: Words,
) -> None:
    """Insert each row's nearest columns, in order. Of two with equal lots, the left goes first."""
    count, width = found.shape[1], len(column_norms)
    for row in range(len(found)):
        best, chosen, own, sums = distances[row], found[row], row_norms[row], products[row]
        beyond = np.inf
        for start in range(0, width, _RUN):
            run, is_near = range(np.uint64(start), np.uint64(min(start + _RUN, width))), False
            for column in run:
                is_near |= own + column_norms[column] - 2 * sums[column] <= beyond
            if not is_near:
                continue
            for column in run:
                squared = own + column_norms[column] - 2 * sums[column]
                if squared > beyond:
                    continue
                squared = np.rint(squared * 10**DECIMALS) / 10**DECIMALS
                squared += _LARGEST_LOT * _lot(first_lot + row * width + int(column), jumps)
                if squared < best[-1]:
                    place = count - 1
                    while place and squared < best[place - 1]:
                        best[place], chosen[place] = best[place - 1], chosen[place - 1]
                        place -= 1
                    best[place], chosen[place] = squared, column
                    beyond = best[-1] + 1 / 10**DECIMALS


@jit
def _lot(place: int, jumps: Words) -> np.float32:
    """That entry of ``default_rng(0).random(n, np.float32)``, without drawing those before it."""
    half, mask = np.uint64(32), np.uint64(2**32 - 1)
    far, near = place // 2 // _STRIDE % _STRIDE, place // 2 % _STRIDE
    state, factor = jumps[0, far, 1], jumps[1, near, 1]
    # The new state, of 128 bits, is state * factor + offset.
    middle = (state >> half) * (factor & mask) + ((state & mask) * (factor & mask) >> half)
    other = (state & mask) * (factor >> half) + (middle & mask)
    high = (state >> half) * (factor >> half) + (middle >> half) + (other >> half)
    low = state * factor + jumps[2, near, 1]
    high += jumps[0, far, 0] * factor + state * jumps[1, near, 0] + jumps[2, near, 0]
    high += np.uint64(low < state * factor)
    turn = (high >> np.uint64(58)) + np.uint64(place % 2) * half & np.uint64(63)
    bits = (high ^ low) >> turn | (high ^ low) << (-turn & np.uint64(63))
    return np.float32((bits & mask) >> np.uint64(8)) * np.float32(2**-24)


@cache
def _jumps() -> Words:
    """PCG64's state at each stride, and the factors and offsets that lead on from one.

    Each is a high word and a low one.
    """

    def sequence(first: int, factor: int, offset: int) -> list[int]:
        steps = range(_STRIDE - 1)
        return [*accumulate(steps, lambda x, _: (x * factor + offset) % 2**128, initial=first)]

    seeded = np.random.PCG64(0).state["state"]
    factors = sequence(_PCG_MULTIPLIER, _PCG_MULTIPLIER, 0)
    offsets = sequence(seeded["inc"], _PCG_MULTIPLIER, seeded["inc"])
    tables = sequence(seeded["state"], factors[-1], offsets[-1]), factors, offsets
    return np.array([[divmod(number, 2**64) for number in table] for table in tables], np.uint64)
