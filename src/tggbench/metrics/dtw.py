"""Dependent multivariate dynamic time warping, equal to tslearn's but compiled once."""

import numpy as np

from tggbench.arrays import Floats
from tggbench.compiled import kernel
from tggbench.errors import InputError

MAX_CELLS = 10**9


def dtw(first: Floats, second: Floats, *, band: int | None = None, cost: str = "l2") -> float:
    """The distance between two T x Q series along their best alignment.

    With ``l2`` it is the root of the summed squared Euclidean distances; with ``l1``, the sum of
    the absolute differences. ``band`` is a Sakoe-Chiba radius, widened by any gap in length.

    >>> round(dtw(np.zeros((2, 2)), np.array([[3.0, 4.0], [3.0, 4.0]])), 6)
    7.071068
    """
    require_affordable(len(first), len(second), band)
    short, long = sorted((np.ascontiguousarray(s, np.float64) for s in (first, second)), key=len)
    radius = len(long) if band is None else min(band, len(long))
    total = _cheapest_path(short, long, radius, cost == "l2")
    return float(np.sqrt(total) if cost == "l2" else total)


def require_affordable(first_length: int, second_length: int, band: int | None) -> None:
    short, long = sorted((first_length, second_length))
    width = long if band is None else min(long, long - short + 2 * band + 1)
    if short * width > MAX_CELLS:
        raise InputError(
            f"Aligning {first_length:,} snapshots with {second_length:,} is too much work. Make "
            "fewer with --bin or --snapshots, or limit the warping, as with --set band=100."
        )


@kernel
def _cheapest_path(short: Floats, long: Floats, radius: int, squared: bool) -> float:
    # Entry j + 1 of a row is the cheapest path that ends at long[j].
    previous, current = np.full(len(long) + 1, np.inf), np.full(len(long) + 1, np.inf)
    previous[0] = 0.0
    for i in range(len(short)):
        start, stop = max(0, i - radius), min(len(long), i + len(long) - len(short) + radius + 1)
        current[start] = np.inf
        for j in range(start, stop):
            local = 0.0
            for column in range(short.shape[1]):
                gap = short[i, column] - long[j, column]
                local += gap * gap if squared else abs(gap)
            current[j + 1] = local + min(previous[j], previous[j + 1], current[j])
        previous, current = current, previous
    return float(previous[-1])
