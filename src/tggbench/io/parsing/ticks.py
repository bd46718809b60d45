"""The exact times of rows, as the 64-bit ticks of interactions."""

import logging
from fractions import Fraction
from math import gcd

import numpy as np

from tggbench.arrays import Ints
from tggbench.bins import Bins, scaled
from tggbench.errors import InputError
from tggbench.io.parsing.times import DAY, Times

log = logging.getLogger(__name__)

_MAX_TICK = 2**62


def ticks_of(
    name: str, times: Times, snapshots: Ints, bins: Bins, resolution: Fraction | None = None
) -> tuple[Ints, Fraction]:
    """A tick for each of the first rows, whose ``snapshots`` are given, and the ticks' resolution.

    Times are rounded down to a ``resolution`` that is asked for, or to the finest that fits in 64
    bits, but never out of their snapshot.
    """
    own = _finest_step(times)
    extent = max(abs(times.first), abs(times.last)) if len(snapshots) else 0
    fitting = own
    if extent >= _MAX_TICK * own:
        fitting = Fraction(10) ** (len(str(int(extent / _MAX_TICK * 10**200))) - 200)
    for step in filter(None, (resolution, fitting)):
        if extent >= _MAX_TICK * step:
            continue
        ratio = 1 / (step * times.scale)
        ticks = scaled(times.ticks, ratio.numerator, 0, ratio.denominator).astype(np.int64)
        ticks = ticks[times.codes[: len(snapshots)]]
        if own % step == 0:
            return ticks, step
        firsts, stops = (ends[snapshots] for ends in bins.tick_ranges(step))
        if (firsts < stops).all():
            log.warning("%s: the times are rounded down to steps of %g.", name, step)
            return np.clip(ticks, firsts, stops - 1), step
    raise InputError(f"{name}: these times do not fit in 64 bits. Round them, or widen --bin.")


def _finest_step(times: Times) -> Fraction:
    """The largest step that divides all times. A lone time shows none; dates, a day at most."""
    ticks = times.ticks
    common = gcd(*ticks) if ticks.dtype == object else abs(int(np.gcd.reduce(ticks)))
    if times.dates:
        common = gcd(common, DAY * times.scale)
    elif not len(ticks) or times.first == times.last:
        common = gcd(common, times.scale)
    return Fraction(common, times.scale)
