"""Dependent multivariate dynamic time warping, equal to tslearn's but compiled once."""

from importlib import import_module
from importlib.util import find_spec

import numpy as np

from tggbench.arrays import Floats
from tggbench.compiled import jit
from tggbench.errors import InputError

MAX_CELLS = 10**9
MAX_TSLEARN_CELLS = 10**8
"""tslearn holds a table of all pairs of snapshots, whatever the band."""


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


def tslearn_dtw(
    first: Floats, second: Floats, *, band: int | None = None, cost: str = "l2"
) -> float:
    """The same distance by tslearn, which takes seconds to import and compile in each process."""
    metrics = import_module("tslearn.metrics")
    limit = {} if band is None else {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": band}
    if cost == "l2":
        return float(metrics.dtw(first, second, **limit))
    return float(metrics.dtw_path_from_metric(first, second, metric="cityblock", **limit)[1])


def require_tslearn(first_length: int, second_length: int) -> None:
    if find_spec("tslearn") is None:
        raise InputError("dtw=tslearn needs `pip install tslearn`. The default gives equal scores.")
    if first_length * second_length > MAX_TSLEARN_CELLS:
        raise InputError(
            f"tslearn needs too much memory to align {first_length:,} snapshots with "
            f"{second_length:,}. Leave out dtw=tslearn; the default gives equal scores."
        )


def require_affordable(first_length: int, second_length: int, band: int | None) -> None:
    short, long = sorted((first_length, second_length))
    width = long if band is None else min(long, long - short + 2 * band + 1)
    if short * width > MAX_CELLS:
        raise InputError(
            f"Aligning {first_length:,} snapshots with {second_length:,} is too much work. Make "
            "fewer with --bin or --snapshots, or limit the warping, as with --set band=100."
        )


@jit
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
