"""What a column's values show of whether they are nodes or times."""

from collections import Counter
from math import gcd

import numpy as np

from tggbench.arrays import Ints

Column = tuple[str, ...]
BEYOND_CHANCE = 10  # none of this many expected events happens once in 22,000 tries
_SPIKES = 2  # a first snapshot, or a stand-in for unknown times, may hold far more rows


def chance_meetings(one: Column, other: Column) -> float:
    """In how many rows two unrelated columns would be equal."""
    counts = Counter(other)
    return sum(counts[value] for value in one) / max(len(one), 1)


def ascends(column: Column) -> bool:
    return list(column) == sorted(column, key=_by_size)


def overlap(one: Column, other: Column) -> tuple[float, bool]:
    """The share of values in common, and then whether the ranges meet."""
    ones, others = set(one), set(other)
    spans = [(min(map(_by_size, c)), max(map(_by_size, c))) for c in (ones, others)]
    lows, highs = zip(*spans, strict=True)
    return len(ones & others) / len(ones | others), max(lows) <= min(highs)


def step(column: Column) -> int:
    if not _are_whole(column):
        return 0
    return gcd(*(int(cell) - int(column[0]) for cell in column))


def numbers_on(one: Column, other: Column) -> bool:
    """Whether one column's numbers start just where the other's end, as two sides' often do."""
    if not (_are_whole(one) and _are_whole(other)):
        return False
    low, high = sorted((list(map(int, {*one})), list(map(int, {*other}))), key=min)
    return min(high) - max(low) == 1


def has_gaps(column: Column) -> bool:
    """Whether these are less than half of the numbers in their range."""
    values = tuple({*column})
    return not _are_whole(values) or max(map(int, values)) - min(map(int, values)) > 2 * len(values)


def roughness(column: Column) -> float:
    """How much the numbers of rows of neighbouring values differ beyond chance: at most 1.

    One hour is about as busy as the next, while node 7 says nothing of node 8. For neighbours with
    a and b rows, this is the mean of ((a - b) / (a + b))^2, weighted by a + b, less its noise.

    >>> [round(roughness(tuple(c * 50)), 1) for c in ("123456", "1111112333333455555556")]
    [-0.0, 0.5]
    """
    counts = _counts(column)
    sums = counts[1:] + counts[:-1]
    return float((np.diff(counts) ** 2 / sums - 1).sum() / max(sums.sum(), 1))


def peak(column: Column) -> float:
    """How many times as many rows the busiest values have as a middling one."""
    counts = _counts(column)
    return float(counts.max() / np.median(counts))


def _counts(column: Column) -> Ints:
    """The rows of each value, in the values' order, with the few largest cut down to the next."""
    rows = Counter(column)
    counts = np.array([rows[value] for value in sorted(rows, key=_by_size)], np.int64)
    return np.minimum(counts, sorted(rows.values())[-_SPIKES - 1 :][0])


def _are_whole(column: Column) -> bool:
    return all(cell.isdecimal() and len(cell) < 20 for cell in column)


def _by_size(number: str) -> tuple[int, str]:
    return len(number.partition(".")[0]), number
