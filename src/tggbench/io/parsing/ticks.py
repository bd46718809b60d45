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
    common = _common_step(times)
    own = _finest_step(times, common)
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
        if common % step == 0:
            return ticks, step
        firsts, stops = (ends[snapshots] for ends in bins.tick_ranges(step))
        if (firsts < stops).all():
            log.warning("%s: the times are rounded down to steps of %g.", name, step)
            return np.clip(ticks, firsts, stops - 1), step
    raise InputError(f"{name}: these times do not fit in 64 bits. Round them, or widen --bin.")


def _common_step(times: Times) -> Fraction:
    ticks = times.ticks
    return Fraction(
        gcd(*ticks) if ticks.dtype == object else int(np.gcd.reduce(ticks)), times.scale
    )


def _finest_step(times: Times, common: Fraction) -> Fraction:
    """The step that all times share, but a lone time shows none, and dates a day at most."""
    if not times.dates and len(times.ticks) and times.first < times.last:
        return abs(common)
    return Fraction(gcd(common.numerator, DAY if times.dates else 1), common.denominator)
