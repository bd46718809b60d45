"""Dates as ISO 8601 and spreadsheets write them. Month names are English in every locale."""

import re
from collections.abc import Callable, Collection
from datetime import datetime
from unicodedata import normalize

from tggbench.errors import InputError

ORDERS = {"day-first": "dmy", "month-first": "mdy", "year-first": "ymd"}
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: str(number)
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, 9)
}
_DATE_AND_CLOCK = re.compile(
    r"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?[ ])?
    (?P<day>[a-z\d][-/.,a-z\d ]{4,19}?)
    (?:(?:t|,?[ ]+)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)
       [ ]?(?P<half>[ap]m)?[ ]?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?""",
    re.VERBOSE | re.ASCII,
)
_NUMERIC_DAY = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d{4}[-/]\d\d?", re.ASCII)
_NEEDS_ORDER = re.compile(r"\s*(?:[A-Za-z]+,? )?(\d\d?)[-/.]\d\d?[-/.](\d+)", re.ASCII)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)" + r"(\d\d)?" * 4, re.ASCII)
_CLOCK = re.compile(r"([01]?\d|2[0-3])(:\d\d){1,2}([.,]\d+)? ?([ap]m)?", re.ASCII | re.IGNORECASE)
_FIRST_SHORT_YEAR = 1969  # as in POSIX: 69 is 1969, and 68 is 2068


def parse_date(text: str, order: str | None = None) -> datetime | None:
    """A date such as 01/02/2024 needs an ``order``.

    >>> [str(parse_date(text, "month-first")) for text in ("4/15/04 2:56 PM", "3-Feb-2024")]
    ['2004-04-15 14:56:00', '2024-02-03 00:00:00']
    """
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        written = _DATE_AND_CLOCK.fullmatch(normalize("NFKC", text).lower())
    try:
        return written and datetime.fromisoformat(_day(written["day"], order) + _clock(written))
    except (ValueError, LookupError):
        return None


def is_time_of_day(text: str) -> bool:
    return bool(_CLOCK.fullmatch(text.strip()))


def parse_compact(text: str) -> datetime | None:
    """Digits alone, from 202401 to 20240131140000."""
    digits = _COMPACT.fullmatch(text.strip().removesuffix(".0"))
    if digits is None:
        return None
    year, month, day, hour, minute, second = map(int, digits.groups("0"))
    try:
        return datetime(year, month, day if digits[3] else 1, hour, minute, second)
    except ValueError:
        return None


def date_order(texts: Collection[str], where: Callable[[str], str]) -> str | None:
    """The one order that makes dates of all the texts, or None if the first needs no order."""
    first = next(iter(texts))
    if not _NEEDS_ORDER.match(first):
        return None
    ends = [match.groups() for text in texts if (match := _NEEDS_ORDER.match(text))]
    # Years vary less than days, so 31/01/24 and 30/01/24 are not taken for 2031 and 2030.
    may_start_with_year = len({start for start, _ in ends}) < len({end for _, end in ends})
    orders = [order for order in ORDERS if order != "year-first" or may_start_with_year]
    differs = None
    for text in texts:
        dates = {order: date for order in orders if (date := parse_date(text.strip(), order))}
        if not dates or not _NEEDS_ORDER.match(text):
            raise InputError(
                f"{where(text)}: the time {text!r} is not a {' or '.join(orders)} date like the "
                "others. Mend it, or say how dates are written with --time-format."
            )
        orders = list(dates)
        if differs is None and len(set(dates.values())) > 1:
            differs = text
    if len(orders) > 1 and differs:
        raise InputError(
            f"{where(differs)}: {differs!r} could be {' or '.join(orders)}, and no other row "
            f"settles it. Choose with --time-format {'|'.join(orders)}."
        )
    return orders[0]


def _day(text: str, order: str | None) -> str:
    fields = re.findall(r"\d+|[a-z]+", text)
    if all(field.isdigit() for field in fields) and not _NUMERIC_DAY.fullmatch(text):
        raise ValueError(text)
    if len(fields[0]) == 4 and fields[0].isdigit():
        roles = "ymd"
    elif fields[0].isalpha():
        # A spreadsheet's "Jan-24" may be a day or a month.
        roles = "my" if len(fields[-1]) == 4 and len(fields) == 2 else "mdy"
    else:
        roles = "dmy" if fields[1].isalpha() and order != "year-first" else ORDERS[order or ""]
    if len(fields) > len(roles):
        raise ValueError(text)
    parts = {"d": "1", **dict(zip(roles, fields, strict=False))}
    year, month = parts["y"], _MONTHS.get(parts["m"], parts["m"])
    if len(year) == 2:
        year = str(_FIRST_SHORT_YEAR + (int(year) - _FIRST_SHORT_YEAR) % 100)
    return f"{year}-{month:0>2}-{parts['d']:0>2}"


def _clock(written: re.Match[str]) -> str:
    if written["hour"] is None:
        return ""
    hour, zone = int(written["hour"]), written["zone"] or ""
    if written["half"]:
        if hour > 12:
            raise ValueError(hour)
        hour = hour % 12 + 12 * (written["half"] == "pm")
    return f"T{hour:02}{written['rest']}{'Z' if zone.isalpha() else zone}"
