"""Times as written, turned into exact numbers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from math import lcm

import numpy as np

from tggbench.arrays import BigInts, Ints
from tggbench.bins import EPOCH
from tggbench.errors import InputError

_NUMBER = re.compile(r"[+-]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})([eE][+-]?\d{1,2})?", re.ASCII)
_A_NUMBER = "a number"


@dataclass(frozen=True)
class Times:
    """Row ``i`` happened at ``ticks[codes[i]] / scale``. Dates are held as Unix seconds."""

    codes: Ints
    ticks: BigInts
    scale: int
    dates: bool

    @property
    def first(self) -> Fraction:
        return Fraction(self.ticks.min(), self.scale)

    @property
    def last(self) -> Fraction:
        return Fraction(self.ticks.max(), self.scale)

    @property
    def are_integers(self) -> bool:
        return self.scale == 1 and not self.dates


def parse_number(text: str) -> int | Fraction | None:
    if not _NUMBER.fullmatch(text):
        return None
    return int(text) if text.isdigit() else Fraction(text)


def parse_time(text: str) -> tuple[int | Fraction, str] | None:
    """The value of a number or an ISO 8601 date, and which kind it is. No zone means UTC."""
    text = text.strip()
    if (number := parse_number(text)) is not None:
        return number, _A_NUMBER
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    kind = "a date with a zone" if moment.tzinfo else "a date without a zone"
    elapsed = moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH
    return Fraction(elapsed // timedelta(microseconds=1), 10**6), kind


def parse_times(texts: Sequence[str], place: Callable[[int], str]) -> Times:
    """Parse a column of times, all of one kind. ``place`` names a row in an error."""
    code_of: dict[str, int] = {}
    codes = np.array([code_of.setdefault(text, len(code_of)) for text in texts], dtype=np.int64)
    values, column_kind = [], None
    for text in code_of:
        parsed = parse_time(text)
        if parsed is None:
            raise InputError(
                f"{place(texts.index(text))}: the time {text!r} is neither a number nor an ISO "
                "date such as 2024-03-31T14:00. Mend it, or choose the columns with --columns."
            )
        value, kind = parsed
        column_kind = column_kind or kind
        if kind != column_kind:
            raise InputError(
                f"{place(texts.index(text))}: the time {text!r} is {kind}, but the first is "
                f"{column_kind}. Write all times in one way."
            )
        values.append(value)
    scale = lcm(*{value.denominator for value in values})
    ticks = np.array([int(value * scale) for value in values], dtype=object)
    return Times(codes, ticks, scale, dates=column_kind not in (None, _A_NUMBER))
