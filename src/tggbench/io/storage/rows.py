"""Times and amounts, as cells that lose no digit."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from tggbench.arrays import AnyArray
from tggbench.bins import EPOCH, Bins, scaled, utc_offsets, zone_named
from tggbench.interactions import Interactions

_DAY = 86_400
_MAX_PLACES = 40


class _Digits(Decimal):
    """Written with no exponent, and as a number, so with no quotes."""

    def __str__(self) -> str:
        return format(self, "f")


def exact_numbers(units: AnyArray, places: int) -> list[Any]:
    """
    >>> [str(number) for number in exact_numbers(np.array([-1250, 1]), 2)]
    ['-12.50', '0.01']
    """
    whole: list[Any] = units.tolist()
    return [_Digits(f"{number}e-{places}") for number in whole] if places else whole


def decimal_times(rows: Interactions) -> tuple[AnyArray, int]:
    """Each time in the unit ``10 ** -places``, rounded up if need be so that it keeps its tick."""
    step = rows.resolution
    exact = (n for n in range(_MAX_PLACES) if (step * 10**n).denominator == 1)
    places = next(exact, len(str(step.denominator)) + 3)
    unit = step * Fraction(10**places)
    return scaled(rows.ticks, unit.numerator, unit.denominator - 1, unit.denominator), places


def written_dates(units: AnyArray, places: int, bins: Bins) -> list[str]:
    """As spreadsheets read them: 2024-01-31 14:00:00, or the day alone if all are at midnight.

    ``units`` count ``10 ** -places`` seconds of Unix time. The dates are in the zone of ``bins``,
    and name their offsets only if a change of clocks needs it.
    """
    seconds = scaled(units, 1, 0, 10**places).astype(np.int64)
    offsets, is_plain = np.zeros_like(seconds), True
    if bins.zone is not None:
        offsets = utc_offsets(seconds, zone_named(bins.zone), of_instants=True)
        is_plain = bool((utc_offsets(seconds + offsets, zone_named(bins.zone)) == offsets).all())
    clocks = (seconds + offsets).astype("datetime64[s]")
    if is_plain and not places and not ((seconds + offsets) % _DAY).any():
        return list(np.datetime_as_string(clocks, "D").tolist())
    dates = [text.replace("T", " ") for text in np.datetime_as_string(clocks).tolist()]
    if places:
        parts = (unit % 10**places for unit in units.tolist())
        dates = [f"{date}.{part:0{places}}" for date, part in zip(dates, parts, strict=True)]
    if is_plain:
        return dates
    named = {offset: _offset_text(offset) for offset in set(offsets.tolist())}
    return [date + named[offset] for date, offset in zip(dates, offsets.tolist(), strict=True)]


def written_starts(moments: Iterable[datetime], bins: Bins) -> list[str]:
    """The same for the moments at which bins begin."""
    units = np.array([(m - EPOCH) // timedelta(microseconds=1) for m in moments], np.int64)
    places = 6 if (units % 10**6).any() else 0
    return written_dates(units // 10 ** (6 - places), places, bins) if len(units) else []


def _offset_text(seconds: int) -> str:
    hours, minutes, rest = abs(seconds) // 3600, abs(seconds) // 60 % 60, abs(seconds) % 60
    return f"{'-' if seconds < 0 else '+'}{hours:02}:{minutes:02}{f':{rest:02}' * bool(rest)}"
