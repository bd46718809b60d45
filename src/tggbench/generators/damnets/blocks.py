"""Cutting the rows of a large graph into blocks, so that the cost is linear in its nodes."""

from math import ceil
from typing import NamedTuple

import numpy as np

from tggbench.arrays import Ints

_CONTEXT_SHARE = 8


class Blocks(NamedTuple):
    """Block b reads ``length`` rows from ``starts[b]``, and decides those from ``firsts[b]`` on.

    The rows before that are its left context, and an earlier block decides them. Training and
    sampling cut at the same rows, so the likelihood stays exact.
    """

    starts: Ints
    firsts: Ints
    length: int


def row_blocks(num_nodes: int, window: int | None) -> Blocks:
    """The fewest equal blocks of at most ``window`` rows that overlap by an eighth of it.

    >>> row_blocks(30, 16)
    Blocks(starts=array([ 0, 14]), firsts=array([ 0, 16]), length=16)
    """
    if window is None or num_nodes <= window:
        return Blocks(np.zeros(1, np.int64), np.zeros(1, np.int64), num_nodes)
    context = window // _CONTEXT_SHARE
    count = ceil((num_nodes - context) / (window - context))
    stride = ceil((num_nodes - context) / count)
    length = stride + context
    starts = np.minimum(stride * np.arange(count), num_nodes - length)
    return Blocks(starts, np.concatenate([[0], starts[:-1] + length]), length)
