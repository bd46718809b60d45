"""The commonest spellings of times, parsed a column at a time. Others are left to ``times``."""

from math import gcd

import numpy as np

from tggbench.arrays import Ints
from tggbench.bins import EPOCH
from tggbench.errors import InputError
from tggbench.io.parsing.amounts import units_at_once
from tggbench.io.parsing.dates import date_order, parse_date
from tggbench.io.parsing.texts import Packed, coded

_DAY_LENGTH = 10
_DAY = r"\d{4}-\d\d-\d\d|\d\d[-./]\d\d[-./]\d{4}"
_CLOCK = r"[T ]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,6})?)?"
_ZONE = r"Z| UTC|[+-]([01]\d|2[0-3]):[0-5]\d"
_MICROSECONDS = 10**6


def numbers_at_once(texts: Packed, per_unit: int) -> tuple[Ints, int] | None:
    """Ticks, and how many of them make ``per_unit`` of the written numbers."""
    found = units_at_once(texts)
    return found and _reduced(found[0], 10 ** found[1] * per_unit)


def dates_at_once(texts: Packed, order: str | None) -> tuple[Ints, int, bool, str | None] | None:
    """Ticks, how many make a second, whether the dates have zones, and the order that they show.

    The days are few, so each is parsed on its own. None if anything is unusual or wrong.
    """
    from pyarrow import compute, timestamp

    has_zone = not texts.fits(f"({_DAY}){_CLOCK}")
    if has_zone and not texts.fits(f"({_DAY}){_CLOCK}({_ZONE})"):
        return None
    [days] = coded(Packed(compute.utf8_slice_codeunits(texts.array, 0, _DAY_LENGTH)))
    try:
        shown = None if order else date_order(days.distinct, str)
    except InputError:
        return None
    midnights = [day for text in days.distinct if (day := parse_date(text, order or shown))]
    if len(midnights) < len(days.distinct):
        return None
    seconds = np.array([(day.date() - EPOCH.date()).total_seconds() for day in midnights], np.int64)
    clocks = compute.binary_replace_slice(texts.array, 0, _DAY_LENGTH, "1970-01-01")
    if has_zone:
        clocks = compute.replace_substring(clocks, " UTC", "Z")
    elapsed = np.asarray(clocks.cast(timestamp("us", "UTC" if has_zone else None)).cast("int64"))
    return *_reduced(seconds[days.codes] * _MICROSECONDS + elapsed, _MICROSECONDS), has_zone, shown


def _reduced(ticks: Ints, scale: int) -> tuple[Ints, int]:
    common = gcd(scale, int(np.gcd.reduce(ticks))) if scale > 1 and ticks.any() else scale
    return ticks // common if ticks.any() else ticks, scale // common
