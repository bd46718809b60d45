"""Times as written, turned into exact numbers."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from math import lcm

import numpy as np

from tggbench.arrays import AnyArray, Ints
from tggbench.bins import CALENDAR, EPOCH, narrowed, scaled, utc_offsets, zone_named
from tggbench.errors import InputError
from tggbench.io.parsing.bulk_times import dates_at_once, numbers_at_once
from tggbench.io.parsing.dates import ORDERS, date_order, parse_compact, parse_date
from tggbench.io.parsing.numbers import decimal_mark, is_number, parse_number
from tggbench.io.parsing.texts import Packed, busy, coded

DAY = 86_400
UNIX_UNITS = {"seconds": 1, "milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
TIME_FORMATS = (*ORDERS, "compact", "serial", *UNIX_UNITS, "number")
SERIAL_HINT = "If the times are spreadsheet dates, add --time-format serial."
_SERIAL_OF_EPOCH = 25_569
_LIKELY_SERIALS = (_SERIAL_OF_EPOCH, 54_789)  # 1970 to 2050
_A_NUMBER, _NO_ZONE, _ZONED = "a number", "a date without a zone", "a date with a zone"
_BELOW_MICROSECONDS = re.compile(r":\d\d[.,]\d{6}(\d{1,34})", re.ASCII)
_SHORT_DIGITS = re.compile(r"\d{1,40}", re.ASCII)
_NOTES = {
    "compact": "The times are read as dates like 20240131; --time-format number overrules that.",
    "serial": "The times are read as spreadsheet dates; --time-format number overrules that.",
    **{order: f"The dates only make sense {order}." for order in ORDERS},
}


@dataclass(frozen=True)
class Spelling:
    """What is known of how a column's times are written."""

    time_format: str | None = None
    decimal: str | None = None
    heading: str = ""
    semicolons: bool = False
    zone: str | None = None
    """Of dates that name none."""


@dataclass(frozen=True)
class Times:
    """Row ``i`` happened at ``ticks[codes[i]] / scale``. Dates are held as Unix seconds."""

    codes: Ints
    ticks: AnyArray
    """Python integers, unless they fit int64."""
    scale: int
    dates: bool
    note: str = ""
    """What was inferred from the values, for the user to check."""

    @property
    def first(self) -> Fraction:
        return Fraction(int(self.ticks.min()), self.scale)

    @property
    def last(self) -> Fraction:
        return Fraction(int(self.ticks.max()), self.scale)

    @property
    def are_integers(self) -> bool:
        return self.scale == 1 and not self.dates


def is_date(text: str) -> bool:
    return not is_number(text) and any(parse_date(text.strip(), order) for order in ORDERS)


def is_time(text: str) -> bool:
    return is_number(text) or is_date(text)


def parse_time(
    text: str, time_format: str | None = None, decimal: str = "point"
) -> tuple[int | Fraction, str] | None:
    """The value of a number or a date, and which kind it is. No zone means UTC."""
    text = text.strip()
    if time_format and "%" in time_format:
        return _seconds(_by_pattern(text, time_format))
    number = parse_number(text, decimal)
    if number is None:
        order = time_format if time_format in ORDERS else None
        parsed = None if is_number(text) else _seconds(parse_date(text, order))
        if parsed and (finer := _BELOW_MICROSECONDS.search(text)):
            return parsed[0] + Fraction(f"0.000000{finer[1]}"), parsed[1]
        return parsed
    if time_format == "compact":
        return _seconds(parse_compact(text))
    if time_format == "serial":
        # A fraction of a day is rounded where it is written, so 10:00 may be just short of it.
        number = round((number - _SERIAL_OF_EPOCH) * DAY)
    elif time_format in UNIX_UNITS:
        number = Fraction(number, UNIX_UNITS[time_format])
    else:
        return number, _A_NUMBER
    return (number, _NO_ZONE) if CALENDAR[0] < number < CALENDAR[1] else None


def parse_times(texts: Sequence[str], place: Callable[[int], str], spelling: Spelling) -> Times:
    """Parse a column of times, all of one kind. ``place`` names a row in an error."""
    with busy("Reading the times", len(texts)):
        found = _at_once(texts, spelling) if isinstance(texts, Packed) and texts else None
        times, kind = found or _one_by_one(texts, place, spelling)
    if spelling.zone is None or kind != _NO_ZONE or spelling.time_format in UNIX_UNITS:
        return times
    offsets = utc_offsets(scaled(times.ticks, 1, 0, times.scale), zone_named(spelling.zone))
    return replace(times, ticks=times.ticks - scaled(offsets, times.scale))


def _one_by_one(
    texts: Sequence[str], place: Callable[[int], str], spelling: Spelling
) -> tuple[Times, str | None]:
    [column] = coded(texts)
    codes, distinct = column.codes, column.distinct

    def where(text: str) -> str:
        return place(int(np.argmax(codes == distinct.index(text))))

    decimal = spelling.decimal or decimal_mark(distinct, where, semicolons=spelling.semicolons)
    time_format, note = spelling.time_format, ""
    if time_format is None and distinct:
        time_format, note = _recognised(distinct, where, spelling.heading, decimal)
    if time_format in (None, "number") and all(map(_SHORT_DIGITS.fullmatch, distinct)):
        ticks = narrowed(np.array(list(map(int, distinct)), dtype=object))
        return Times(codes, ticks, 1, False, note), _A_NUMBER

    values, kind = _values(distinct, where, time_format, decimal)
    scale = lcm(*{value.denominator for value in values})
    ticks = narrowed(np.array([int(value * scale) for value in values], dtype=object))
    return Times(codes, ticks, scale, kind != _A_NUMBER, note), kind


def _at_once(texts: Packed, spelling: Spelling) -> tuple[Times, str] | None:
    """What ``_one_by_one`` gives, for the spellings that leave nothing to infer or refuse."""
    time_format, first, codes = spelling.time_format, texts[0], np.arange(len(texts))
    if not is_number(first):
        is_usual = time_format in (None, "number", *ORDERS)
        dates = is_usual and dates_at_once(texts, time_format if time_format in ORDERS else None)
        if not dates or (time_format == "number" and dates[3]):
            return None
        ticks, scale, has_zone, order = dates
        note = _NOTES.get(order or "", "")
        return Times(codes, ticks, scale, True, note), _ZONED if has_zone else _NO_ZONE
    may_be_date = parse_compact(first) or _is_likely_serial(parse_number(first))
    if time_format not in ("number", *UNIX_UNITS) and (time_format or may_be_date):
        return None
    if (spelling.semicolons or spelling.decimal == "comma") and not texts.fits(r"\d+"):
        return None
    numbers = numbers_at_once(texts, UNIX_UNITS.get(time_format or "", 1))
    if numbers is None:
        return None
    times = Times(codes, *numbers, time_format in UNIX_UNITS)
    if not times.dates:
        return times, _A_NUMBER
    return (times, _NO_ZONE) if CALENDAR[0] < times.first <= times.last < CALENDAR[1] else None


def _recognised(
    texts: Collection[str], where: Callable[[str], str], heading: str, decimal: str
) -> tuple[str | None, str]:
    """The format that the values show, and a note of it."""
    time_format = date_order(texts, where)
    if all(map(parse_compact, texts)) and _beyond_one_years_months(texts):
        time_format = "compact"
    elif all(_is_likely_serial(parse_number(text, decimal)) for text in texts):
        if "date" not in heading.casefold():
            return None, SERIAL_HINT
        time_format = "serial"
    return time_format, _NOTES.get(time_format or "", "")


def _beyond_one_years_months(texts: Collection[str]) -> bool:
    """The months 202401 to 202412 make the same snapshots as numbers, so they may stay so."""
    lengths = {len(text.strip().removesuffix(".0")) for text in texts}
    return len(lengths) == 1 and (lengths != {6} or len({text[:4] for text in texts}) > 1)


def _is_likely_serial(number: int | Fraction | None) -> bool:
    return number is not None and _LIKELY_SERIALS[0] <= number <= _LIKELY_SERIALS[1]


def _values(
    texts: Collection[str], where: Callable[[str], str], time_format: str | None, decimal: str
) -> tuple[list[int | Fraction], str | None]:
    values, column_kind = [], None
    for text in texts:
        parsed = parse_time(text, time_format, decimal)
        if parsed is None:
            fault = (
                f"does not fit the format {time_format!r}"
                if time_format
                else f"is neither a number with a decimal {decimal} nor a date like 2024-03-31"
            )
            raise InputError(
                f"{where(text)}: the time {text!r} {fault}. Mend it, or give --time-format, "
                "--decimal or --columns."
            )
        value, kind = parsed
        column_kind = column_kind or kind
        if kind != column_kind:
            raise InputError(
                f"{where(text)}: the time {text!r} is {kind}, but the first is {column_kind}. "
                "Write all times in one way."
            )
        values.append(value)
    return values, column_kind


def _by_pattern(text: str, pattern: str) -> datetime | None:
    try:
        return datetime.strptime(text, pattern)
    except (ValueError, re.error):
        return None


def _seconds(moment: datetime | None) -> tuple[Fraction, str] | None:
    if moment is None:
        return None
    elapsed = moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH
    seconds = Fraction(elapsed // timedelta(microseconds=1), 10**6)
    return seconds, _ZONED if moment.tzinfo else _NO_ZONE
