"""The rules that cut times into snapshots."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import count, pairwise
from math import floor, log10
from numbers import Integral

import numpy as np

from tggbench.arrays import AnyArray, Ints, Mask
from tggbench.bins import EPOCH, Bins, months_since_epoch
from tggbench.errors import InputError
from tggbench.graph import MAX_SNAPSHOTS
from tggbench.io.parsing.numbers import parse_number
from tggbench.io.parsing.times import DAY, SERIAL_HINT, UNIX_UNITS, Times

log = logging.getLogger(__name__)

MAX_NUMBERED_SPAN = 10_000
_MAX_AUTOMATIC_SNAPSHOTS = 200
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": DAY, "w": 7 * DAY}
_MONTHS = {"mo": 1, "y": 12}
_SHORTEST_SECONDS = {"mo": 28 * DAY, "y": 365 * DAY}
_DURATION = re.compile(r"([1-9]\d{0,8})(s|min|h|d|w|mo|y)", re.ASCII)
_ROUND_DURATIONS = (
    "1s 5s 15s 30s 1min 5min 15min 30min 1h 3h 6h 12h 1d 1w 1mo 3mo 1y 10y 100y 9999y"
)
# Read in the next coarser unit, a time of 10^11 would lie beyond the year 5000.
_MAX_UNIX_SECONDS = 10**11


@dataclass(frozen=True)
class Binning:
    """The user's choice: a width or a number of snapshots, and whether empty ones stay."""

    width: str | None = None
    snapshots: int | None = None
    drop_empty: bool = False
    keep_rows: bool = False
    """The graph holds the rows too, as interactions."""

    def __post_init__(self) -> None:
        if self.width is not None and self.snapshots is not None:
            raise InputError("Give --bin or --snapshots, not both.")
        parts: object = self.snapshots
        if parts is not None and not (isinstance(parts, Integral) and int(parts) >= 1):
            raise InputError(f"--snapshots must be a whole number of at least 1, not {parts!r}.")
        width = self.width
        if width is not None and not _DURATION.fullmatch(width) and not _is_positive(width):
            raise InputError(
                "--bin must be a positive number or a duration such as 30s, 15min, 1h, 1d, 1w, "
                f"1mo or 1y, not {width!r}."
            )

    @property
    def cuts_anew(self) -> bool:
        """Whether it says anything about the snapshots."""
        return self != Binning(keep_rows=self.keep_rows)

    @property
    def sets_width(self) -> bool:
        return self.width is not None or self.snapshots is not None


def _is_positive(width: str) -> bool:
    return not re.search(r"[,\s]", width) and (parse_number(width) or 0) > 0


def bin_times(times: Times, binning: Binning, is_edge: Mask) -> tuple[Ints, Bins]:
    """The snapshot of each row, and the bins that give it. A bin of self loops alone is empty."""
    if binning.snapshots is not None:
        bins = _equal_parts(times, int(binning.snapshots))
    elif binning.width is not None:
        bins = _of_width(times, binning.width)
    elif times.are_integers and times.last - times.first <= MAX_NUMBERED_SPAN:
        bins = _of_width(times, "1")
    else:
        bins = _of_round_width(times)

    numbers: AnyArray = bins.locate(times.ticks, times.scale)
    if binning.drop_empty:
        kept = np.unique(numbers[np.unique(times.codes[is_edge])] if is_edge.any() else numbers[:1])
        numbers = np.minimum(np.searchsorted(kept, numbers), len(kept) - 1)
        bins = replace(bins, kept=tuple(kept.tolist()))
    elif bins.count > MAX_SNAPSHOTS:
        raise InputError(
            f"These times would make {bins.count:,} snapshots, and the limit is "
            f"{MAX_SNAPSHOTS:,}. Choose a wider --bin, or add --drop-empty."
        )
    return numbers.astype(np.int64)[times.codes], bins


def binning_of_moments(times: Times) -> Binning:
    """A snapshot for each moment. Where they count in ones or days, a gap is an empty one."""
    gaps = np.diff(np.unique(times.ticks))
    step, width = (DAY, "1d") if times.dates else (1, "1")
    if min(gaps, default=step) == step and sum(gaps) <= MAX_NUMBERED_SPAN * step:
        return Binning(width)
    return Binning("1s" if times.dates else "1", drop_empty=True)


def without_empty_bins(events: Ints, bins: Bins) -> tuple[Ints, Bins]:
    is_edge = events[:, 0] != events[:, 1]
    kept = np.unique(events[is_edge, 2] if is_edge.any() else events[:1, 2])
    events[:, 2] = np.minimum(np.searchsorted(kept, events[:, 2]), len(kept) - 1)
    return events, replace(bins, kept=tuple(kept.tolist()))


def _equal_parts(times: Times, parts: int) -> Bins:
    span = times.last - times.first
    if span == 0 and parts > 1:
        raise InputError(f"All rows have the same time, so they cannot make {parts} snapshots.")
    return Bins(times.first, span / parts or Fraction(1), parts, times.dates, closed=span > 0)


def _of_width(times: Times, width: str) -> Bins:
    if duration := _DURATION.fullmatch(width):
        bins = _on_calendar(times, int(duration[1]), duration[2])
    elif times.dates:
        raise InputError(f"The times are dates, so --bin needs a unit, as in {width}d or {width}h.")
    else:
        bins = Bins(times.first, Fraction(width), 0)
    last = np.array([times.ticks.max()], dtype=object)
    return replace(bins, count=int(bins.locate(last, times.scale)[0]) + 1)


def _on_calendar(times: Times, multiple: int, unit: str) -> Bins:
    """Bins that start with a UTC year, day or Monday. Their count is left to the caller."""
    if times.note == SERIAL_HINT and (_SECONDS | _SHORTEST_SECONDS)[unit] >= DAY:
        raise InputError(
            f"As Unix seconds, all times fall on 1 January 1970. {SERIAL_HINT} If they are "
            "seconds, add --time-format seconds."
        )
    per_second = 1 if times.dates else _units_per_second(times)
    first = floor(times.first / per_second)
    if unit in _MONTHS:
        width = multiple * _MONTHS[unit]
        month = int(months_since_epoch(np.array([first], dtype=object))[0])
        origin = Fraction(month - month % 12 % width)
        return Bins(origin, Fraction(width), 0, times.dates, months=True, per_second=per_second)
    width = multiple * _SECONDS[unit]
    day = first // DAY
    if unit == "w":
        day -= (day + 3) % 7  # 1 January 1970 was a Thursday
    start = first - (first - day * DAY) % width
    return Bins(Fraction(start * per_second), Fraction(width * per_second), 0, times.dates)


def _units_per_second(times: Times) -> int:
    for unit, per_second in UNIX_UNITS.items():
        if times.first > -_MAX_UNIX_SECONDS // 2 and times.last < _MAX_UNIX_SECONDS * per_second:
            start = EPOCH + timedelta(seconds=floor(times.first / per_second))
            log.warning("Reading the times as Unix %s, from %s.", unit, start.date())
            return per_second
    raise InputError("These numbers are not Unix times, so --bin must be a plain number.")


def _of_round_width(times: Times) -> Bins:
    widths = _ROUND_DURATIONS.split() if times.dates else _round_numbers(times.last - times.first)
    distinct = np.unique(times.ticks)
    smallest_gap = Fraction(min(np.diff(distinct), default=0), times.scale)
    for width, wider in pairwise(widths):
        bins = _of_width(times, width)
        # Bins finer than the data, such as 12h for daily rows, would leave every other one empty.
        if bins.count <= _MAX_AUTOMATIC_SNAPSHOTS and _shortest_length(wider) > smallest_gap:
            break
    log.warning(
        "Using --bin %s, which gives %d snapshots. Set --bin or --snapshots to choose.",
        width,
        bins.count,
    )
    return bins


def _shortest_length(width: str) -> Fraction:
    duration = _DURATION.fullmatch(width)
    if duration is None:
        return Fraction(width)
    return Fraction(int(duration[1]) * (_SECONDS | _SHORTEST_SECONDS)[duration[2]])


def _round_numbers(span: Fraction) -> Iterator[str]:
    """1, 2 and 5 times the powers of ten, from a width that is too fine for this span."""
    for exponent in count(floor(log10(span)) - 3 if span else 0):
        for digit in (1, 2, 5):
            yield f"{Decimal(digit).scaleb(exponent):f}"
