"""Array types, and the few array idioms that several packages share."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
# Python integers in an object array: times need exact arithmetic beyond 64 bits.
BigInts: TypeAlias = NDArray[np.object_]
AnyArray: TypeAlias = NDArray[Any]


def offsets_of(groups: Ints, count: int) -> Ints:
    """Where each of ``count`` groups starts once the items are sorted by group, then the end.

    >>> offsets_of(np.array([0, 0, 2]), 3).tolist()
    [0, 2, 2, 3]
    """
    return np.concatenate([[0], np.cumsum(np.bincount(groups, minlength=count))])


def apportion(total: int, shares: Floats) -> Ints:
    """Whole numbers that add up to ``total``, each within 1 of its share.

    >>> apportion(10, np.array([1.0, 1.0, 1.0])).tolist()
    [3, 4, 3]
    """
    reached = np.cumsum(shares)
    return np.diff(np.rint(total * reached / (reached[-1] or 1)), prepend=0).astype(np.int64)


def pair_keys(one: Ints, other: Ints, size: int) -> Ints:
    """One number for each unordered pair of the nodes ``0..size-1``."""
    keys: Ints = np.minimum(one, other) * size + np.maximum(one, other)
    return keys


def timed(snapshots: Sequence[Ints]) -> Ints:
    """Events from the edges of each snapshot in turn."""
    times = np.repeat(np.arange(len(snapshots)), [len(edges) for edges in snapshots])
    return np.column_stack([np.concatenate(snapshots), times])


def adjacency(first: Ints, second: Ints, size: int) -> tuple[Ints, Ints, Ints]:
    """The CSR form of undirected edges: row offsets, sorted neighbours and each entry's edge."""
    rows, columns = np.concatenate([first, second]), np.concatenate([second, first])
    order = np.argsort(rows * size + columns)  # no ties
    return offsets_of(rows, size), columns[order], order % max(len(first), 1)
