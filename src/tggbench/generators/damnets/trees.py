"""The row trees of known changes, one depth at a time.

Row i covers the columns [0, i). An interval is opened if it holds a change and is wider than one
pair, and then splits in the middle.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tggbench.arrays import Ints, Mask


class Tier(NamedTuple):
    """The n intervals opened at one depth, each with its left and right half."""

    owners: Ints
    """n: the tree that each belongs to."""
    cuts: Ints
    """3 x n: the first column, the middle and the end."""
    changed: Mask
    """2 x n: whether each half holds a change."""

    @property
    def widths(self) -> Ints:
        return self.cuts[1:] - self.cuts[:-1]

    @property
    def opened(self) -> Mask:
        """2 x n. The next tier lists these halves: all the left ones, then all the right ones."""
        return self.changed & (self.widths > 1)

    @property
    def next_positions(self) -> Ints:
        """2 x n: where an opened half stands in the next tier."""
        return np.cumsum(self.opened).reshape(2, -1) - 1


def tiers(rows: Ints, owners: Ints, columns: Ints, num_nodes: int) -> Iterator[Tier]:
    """Descend one tree for each of ``rows``. Change k is at ``columns[k]`` of tree ``owners[k]``.

    The first tier has each whole row of the matrix, cut at the diagonal: its left half is the root.

    >>> for tier in tiers(np.array([5]), np.array([0]), np.array([3]), 9):
    ...     print(tier.cuts.ravel(), tier.changed.ravel())
    [0 5 9] [ True False]
    [0 2 5] [False  True]
    [2 3 5] [False  True]
    [3 4 5] [ True False]
    """
    trees, positions = np.arange(len(rows)), owners
    cuts = np.stack([np.zeros_like(rows), rows, np.full_like(rows, num_nodes)])
    while len(trees):
        halves = (columns >= cuts[1, positions]).astype(np.int64)
        changed = np.zeros((2, len(trees)), dtype=bool)
        changed[halves, positions] = True
        tier = Tier(trees, cuts, changed)
        yield tier
        opened = tier.opened
        deeper = opened[halves, positions]
        positions, columns = tier.next_positions[halves, positions][deeper], columns[deeper]
        first, end = cuts[:-1][opened], cuts[1:][opened]
        trees, cuts = trees[np.nonzero(opened)[1]], np.stack([first, (first + end) // 2, end])
