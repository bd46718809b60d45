"""The rules that cut times into snapshots."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import count, pairwise
from math import floor, log10
from numbers import Integral
from typing import Self

import numpy as np

from tggbench.arrays import AnyArray, Ints, Mask
from tggbench.bins import EPOCH, Bins, months_since_epoch, utc_offsets, zone_named
from tggbench.errors import InputError
from tggbench.graph import MAX_SNAPSHOTS
from tggbench.io.parsing.numbers import parse_number
from tggbench.io.parsing.times import DAY, SERIAL_HINT, UNIX_UNITS, Times
from tggbench.io.reading_options import Original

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
    span: tuple[str, ...] | None = None
    """The first time, and the first that is too late, as the data would write them."""
    zone: str | None = None

    @classmethod
    def of(cls, given: Original) -> Self:
        width, span = None if given.bin is None else str(given.bin), None
        if given.span is not None:
            ends = given.span if np.iterable(given.span) else [given.span]
            ends = ends.split(",") if isinstance(ends, str) else ends
            span = tuple(t.isoformat() if isinstance(t, date) else str(t).strip() for t in ends)
        zone = None if given.time_zone is None else str(given.time_zone)
        return cls(width, given.snapshots, given.drop_empty, given.interactions, span, zone)

    def __post_init__(self) -> None:
        if self.span is not None and (len(self.span) != 2 or "" in self.span):
            raise InputError("--span takes FROM,TO: two times, with no comma inside either.")
        if self.span is not None and self.drop_empty:
            raise InputError("--drop-empty would let the rows decide the bins of --span. Omit one.")
        if self.zone is not None:
            zone_named(self.zone)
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


@dataclass(frozen=True)
class _Cut:
    zone: str | None
    is_open: bool
    """The last time is the first that the bins need not hold."""


def bin_times(
    times: Times, binning: Binning, is_edge: Mask, span: Times | None = None
) -> tuple[Ints, Bins]:
    """The snapshot of each row, and the bins that give it. A bin of self loops alone is empty.

    With a ``span`` and a width or a number of snapshots, the bins owe nothing to the rows.
    """
    extent, cut = span or times, _Cut(binning.zone, is_open=span is not None)
    are_integers = times.are_integers and extent.are_integers
    if binning.snapshots is not None:
        bins = _equal_parts(extent, int(binning.snapshots), cut)
    elif binning.width is not None:
        bins = _of_width(extent, binning.width, cut)
    elif are_integers and extent.last - extent.first <= MAX_NUMBERED_SPAN:
        bins = _of_width(extent, "1", cut)
    else:
        bins = _of_round_width(extent, times, cut)
    if binning.zone is not None:
        if not (extent.dates or _DURATION.fullmatch(binning.width or "")):
            raise InputError(
                "--time-zone is for dates, and these times are numbers. If they are Unix times, "
                "give --time-format seconds, or a --bin such as 1d."
            )
        bins = replace(bins, zone=binning.zone)

    numbers: AnyArray = bins.locate(times.ticks, times.scale)
    if binning.drop_empty:
        kept = np.unique(numbers[times.codes[is_edge]] if is_edge.any() else numbers[:1])
        numbers = np.minimum(np.searchsorted(kept, numbers), len(kept) - 1)
        bins = replace(bins, kept=tuple(kept.tolist()))
    elif bins.count > MAX_SNAPSHOTS:
        raise InputError(
            f"These times would make {bins.count:,} snapshots, and the limit is "
            f"{MAX_SNAPSHOTS:,}. Choose a wider --bin, or add --drop-empty."
        )
    return numbers.astype(np.int64)[times.codes], bins


def binning_of_moments(times: Times, given: Binning) -> Binning:
    """A snapshot for each moment. Where they count in ones or days, a gap is an empty one."""
    gaps = np.diff(np.unique(times.ticks))
    step, width = (DAY, "1d") if times.dates else (1, "1")
    change_of_clocks = _SECONDS["h"] * (times.dates and given.zone is not None)
    is_stepwise = abs(min(gaps, default=step) - step) <= change_of_clocks
    if is_stepwise and sum(gaps) <= MAX_NUMBERED_SPAN * step:
        return replace(given, width=width)
    return replace(given, width="1s" if times.dates else "1", drop_empty=True)


def without_empty_bins(events: Ints, bins: Bins) -> tuple[Ints, Bins]:
    is_edge = events[:, 0] != events[:, 1]
    kept = np.unique(events[is_edge, 2] if is_edge.any() else events[:1, 2])
    events[:, 2] = np.minimum(np.searchsorted(kept, events[:, 2]), len(kept) - 1)
    return events, replace(bins, kept=tuple(kept.tolist()))


def _equal_parts(times: Times, parts: int, cut: _Cut) -> Bins:
    span = times.last - times.first
    if span == 0 and parts > 1:
        raise InputError(f"All rows have the same time, so they cannot make {parts} snapshots.")
    closed = span > 0 and not cut.is_open
    return Bins(times.first, span / parts or Fraction(1), parts, times.dates, closed=closed)


def _of_width(times: Times, width: str, cut: _Cut) -> Bins:
    if duration := _DURATION.fullmatch(width):
        bins = _on_calendar(times, int(duration[1]), duration[2], cut.zone)
    elif times.dates:
        raise InputError(f"The times are dates, so --bin needs a unit, as in {width}d or {width}h.")
    else:
        bins = Bins(times.first, Fraction(width), 0)
    last = np.array([int(times.ticks.max())], dtype=object)
    is_needless = cut.is_open and bool(bins.begins_at(last, times.scale)[0])
    return replace(bins, count=int(bins.locate(last, times.scale)[0]) + 1 - is_needless)


def _on_calendar(times: Times, multiple: int, unit: str, zone: str | None) -> Bins:
    """Bins that start with a year, day or Monday of the zone. Their count is left to the caller."""
    if times.note == SERIAL_HINT and (_SECONDS | _SHORTEST_SECONDS)[unit] >= DAY:
        raise InputError(
            f"As Unix seconds, all times fall on 1 January 1970. {SERIAL_HINT} If they are "
            "seconds, add --time-format seconds."
        )
    per_second = 1 if times.dates else _units_per_second(times)
    first, offset = floor(times.first / per_second), 0
    if zone is not None:
        offset = int(utc_offsets(np.array([first]), zone_named(zone), of_instants=True)[0])
    first += offset
    local = Bins(Fraction(0), Fraction(1), 0, times.dates, False, per_second, zone=zone, local=True)
    if unit in _MONTHS:
        width = multiple * _MONTHS[unit]
        month = int(months_since_epoch(np.array([first], dtype=object))[0])
        origin = Fraction(month - month % 12 % width)
        return replace(local, origin=origin, width=Fraction(width), months=True, local=bool(zone))
    width = multiple * _SECONDS[unit]
    day = first // DAY
    if unit == "w":
        day -= (day + 3) % 7  # 1 January 1970 was a Thursday
    start = first - (first - day * DAY) % width
    length = Fraction(width * per_second)
    if zone is not None and width > _SECONDS["h"]:
        return replace(local, origin=Fraction(start * per_second), width=length)
    # Bins of an hour or less go by elapsed time, so the hour that clocks repeat has its own.
    return Bins(Fraction((start - offset) * per_second), length, 0, times.dates)


def _units_per_second(times: Times) -> int:
    for unit, per_second in UNIX_UNITS.items():
        if times.first > -_MAX_UNIX_SECONDS // 2 and times.last < _MAX_UNIX_SECONDS * per_second:
            start = EPOCH + timedelta(seconds=floor(times.first / per_second))
            log.warning("Reading the times as Unix %s, from %s.", unit, start.date())
            return per_second
    raise InputError("These numbers are not Unix times, so --bin must be a plain number.")


def _of_round_width(times: Times, rows: Times, cut: _Cut) -> Bins:
    widths = _ROUND_DURATIONS.split() if times.dates else _round_numbers(times.last - times.first)
    gaps = np.diff(np.sort(rows.ticks))  # tied ticks are equal
    smallest_gap = Fraction(int(gaps[gaps > 0].min()) if gaps.any() else 0, rows.scale)
    for width, wider in pairwise(widths):
        bins = _of_width(times, width, cut)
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
