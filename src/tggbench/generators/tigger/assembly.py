"""From the crossings of generated walks to snapshots."""

from typing import NamedTuple

import numpy as np

from tggbench.arrays import Ints, offsets_of
from tggbench.generators.tigger.settings import EdgeChoice


class Crossings(NamedTuple):
    events: Ints
    """Rows ``(u, v, t)`` in either direction, which may repeat or be loops."""
    counts: Ints
    """How many walks each row stands for."""


def assemble(
    crossings: Crossings, quotas: Ints, choice: EdgeChoice, rng: np.random.Generator
) -> Ints:
    """``quotas[t]`` of the pairs crossed in snapshot ``t``, or all of them if they are fewer."""
    events, counts = _merged(crossings)
    if choice == "top":
        keys = rng.random(len(counts)) - counts  # the fraction only breaks ties
    else:
        # The first of these clocks to ring are a weighted draw without replacement.
        keys = rng.exponential(size=len(counts)) / counts
    events = events[np.lexsort((keys, events[:, 2]))]
    times = events[:, 2]
    ranks = np.arange(len(events)) - offsets_of(times, len(quotas))[times]
    kept: Ints = events[ranks < quotas[times]]
    return kept


def scaled_quotas(quotas: Ints, scale: float) -> Ints:
    """Rounds the running total, so that many small snapshots do not all round one way.

    >>> scaled_quotas(np.array([1, 1, 0, 1, 1, 8]), 0.25).tolist()
    [0, 0, 0, 1, 0, 2]
    """
    totals: Ints = np.rint(scale * np.cumsum(quotas)).astype(np.int64)
    return np.diff(totals, prepend=0)


def _merged(crossings: Crossings) -> Crossings:
    is_link = crossings.events[:, 0] != crossings.events[:, 1]
    u, v, times = crossings.events[is_link].T
    base = int(crossings.events.max(initial=0)) + 1
    # Pairs are numbered first, because one key for (u, v, t) could overflow.
    pairs, numbers = np.unique(np.minimum(u, v) * base + np.maximum(u, v), return_inverse=True)
    keys, merged = np.unique(numbers * base + times, return_inverse=True)
    counts = np.bincount(merged, crossings.counts[is_link]).astype(np.int64)
    numbers, times = np.divmod(keys, base)
    return Crossings(np.column_stack([*np.divmod(pairs[numbers], base), times]), counts)
