"""Dates without a time of day, read in a time zone.

As instants they lie on hours that move with summer time, so a model of instants would put some at
23:00 and some at 01:00. It works on the days' numbers instead.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from tggbench.arrays import Ints
from tggbench.bins import Bins, utc_offsets, zone_named
from tggbench.interactions import Interactions

_DAY, _QUARTER_HOUR = 86_400, 900


def day_bins(bins: Bins) -> Bins:
    """The same bins on the zone's clocks, if every one holds a midnight there."""
    holds_days = bins.local and bins.dates and (bins.months or bins.width >= _DAY)
    return replace(bins, local=False, zone=None) if holds_days else bins


def as_days(rows: Interactions, bins: Bins) -> Interactions | None:
    """The rows in ``day_bins``, if all are at a local midnight."""
    if bins.zone is None or day_bins(bins) == bins or rows.resolution % _QUARTER_HOUR:
        return None
    seconds = rows.ticks * int(rows.resolution)
    days = (seconds + utc_offsets(seconds, zone_named(bins.zone), of_instants=True)) // _DAY
    if not np.array_equal(_midnights(days, bins.zone), seconds):
        return None
    return rows.replace(ticks=days, resolution=_DAY)


def as_instants(days: Interactions, bins: Bins) -> Interactions:
    """Undo ``as_days``."""
    if bins.zone is None or day_bins(bins) == bins:
        return days
    seconds = _midnights(days.ticks, bins.zone)
    step = int(np.gcd.reduce(seconds, initial=_DAY))
    return days.replace(ticks=seconds // step, resolution=Fraction(step))


def _midnights(days: Ints, zone: str) -> Ints:
    return days * _DAY - utc_offsets(days * _DAY, zone_named(zone))
