"""The waits between interactions, and the window of time that follows from them."""

import numpy as np

from tggbench.arrays import Ints

_WAITS_IN_A_WINDOW = 4
"""Chosen so that CollegeMsg gets the hour that Paranjape, Benson and Leskovec give it."""


def pooled_waits(owners: Ints, ticks: Ints) -> Ints:
    """The waits between each owner's successive distinct times.

    >>> pooled_waits(np.array([0, 1, 0, 0, 1]), np.array([5, 2, 5, 9, 3])).tolist()
    [4, 1]
    """
    order = np.lexsort((ticks, owners))
    steps = np.diff(ticks[order])
    waits: Ints = steps[(np.diff(owners[order]) == 0) & (steps != 0)]
    return waits


def default_delta(sources: Ints, targets: Ints, ticks: Ints) -> int:
    """The longest that a motif lasts, in ticks: four times the median wait at a node.

    Loops are left out. It is 0 if no node has two times.

    >>> default_delta(np.array([0, 1, 0]), np.array([1, 2, 1]), np.array([0, 2, 5]))
    12
    """
    is_link = sources != targets
    ends = np.concatenate([sources[is_link], targets[is_link]])
    waits = pooled_waits(ends, np.tile(ticks[is_link], 2))
    if not len(waits):
        return 0
    # In whole numbers, since a float cannot hold a long wait in nanoseconds.
    middle = [(len(waits) - 1) // 2, len(waits) // 2]
    return _WAITS_IN_A_WINDOW * sum(map(int, np.partition(waits, middle)[middle])) // 2
