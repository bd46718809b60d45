"""The time that a graph's snapshots cover, laid end to end."""

from fractions import Fraction

import numpy as np

from tggbench.arrays import Ints
from tggbench.bins import Bins

_BITS = 60


class Timeline:
    """Moments count from 0 and skip dropped bins, so every moment lies in a snapshot.

    >>> timeline = Timeline(Bins(Fraction(5), Fraction(10), 4, kept=(0, 3)), Fraction(1))
    >>> timeline.length, timeline.moments(np.array([5, 14, 35])).tolist()
    (20, [0, 9, 10])
    """

    def __init__(self, bins: Bins, resolution: Fraction) -> None:
        self._firsts, stops = bins.tick_ranges(resolution)
        # Unsigned, since ticks may span all of 64 bits.
        spans = (stops - self._firsts).view(np.uint64)
        self._starts, ticks = np.cumsum(spans) - spans, int(spans.sum())
        self.ticks_per_moment = 1 << max(ticks.bit_length() - _BITS, 0)
        """1, unless a sum of moments could then overflow."""
        self.length = -(-ticks // self.ticks_per_moment)

    def moments(self, ticks: Ints) -> Ints:
        snapshots = self._firsts.searchsorted(ticks, "right") - 1
        passed = self._starts[snapshots] + (ticks - self._firsts[snapshots]).view(np.uint64)
        moments: Ints = (passed // np.uint64(self.ticks_per_moment)).view(np.int64)
        return moments

    def ticks(self, moments: Ints) -> Ints:
        passed = moments.astype(np.uint64) * np.uint64(self.ticks_per_moment)
        snapshots = self._starts.searchsorted(passed, "right") - 1
        ticks: Ints = self._firsts[snapshots] + (passed - self._starts[snapshots]).view(np.int64)
        return ticks
