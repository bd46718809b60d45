"""The stretch of the data's own time that each snapshot covers."""

import re
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction
from math import ceil
from typing import Any, Self
from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from tggbench.arrays import AnyArray, BigInts, Ints, Mask
from tggbench.errors import InputError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
CALENDAR = (-62_000_000_000, 253_000_000_000)
"""In Unix seconds, within the years 1 to 9999."""
_START_DECIMALS = 30
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?", re.ASCII)
_MAX_OFFSET_HOURS = 20
_INSTANTS = 10**200  # in one tick: more than any width or time has decimals
_INT64 = np.iinfo(np.int64)


@dataclass(frozen=True)
class Bins:
    """Half-open bins ``[origin + k * width, origin + (k + 1) * width)`` for ``0 <= k < count``.

    All arithmetic is exact: in floating point, 0.3 would fall in the third bin of width 0.1.
    """

    origin: Fraction
    width: Fraction
    count: int
    dates: bool = False
    """The times were dates; they are held as Unix seconds."""
    months: bool = False
    """Origin and width count calendar months from January 1970."""
    per_second: int = 1
    """Units of the times in one second, which matters for months and local bins."""
    closed: bool = False
    """The last bin includes its end, as when a span is cut into equal parts."""
    kept: tuple[int, ...] | None = None
    """The bin of each snapshot, if empty bins were dropped."""
    zone: str | None = None
    """The time zone in which dates that name none are read and written. None is UTC."""
    local: bool = False
    """Origin and width count the time on the clocks of ``zone``, so a day may have 23 hours."""

    @classmethod
    def numbered(cls, count: int) -> Self:
        """For times that are snapshot numbers from 0."""
        return cls(Fraction(0), Fraction(1), count)

    @property
    def num_snapshots(self) -> int:
        return self.count if self.kept is None else len(self.kept)

    def locate(self, ticks: AnyArray, scale: int) -> AnyArray:
        """The bin of each time ``tick / scale``. It may lie outside ``range(count)``."""
        if self.local:
            # Local bins are over an hour wide, so the bin is near the one that UTC gives.
            in_utc = np.unique(replace(self, local=False).locate(ticks, scale))
            near = np.unique(in_utc[:, None] + np.arange(-_MAX_OFFSET_HOURS, _MAX_OFFSET_HOURS + 1))
            firsts = narrowed(self._first_ticks(near.astype(object), Fraction(1, scale)))
            return near[np.searchsorted(firsts, ticks, side="right") - 1]
        if self.months:
            ticks, scale = months_since_epoch(scaled(ticks, 1, 0, scale * self.per_second)), 1
        origin, width = self.origin * self.width.denominator, self.width.numerator
        elapsed = scaled(
            ticks, origin.denominator * self.width.denominator, -origin.numerator * scale
        )
        step = scale * origin.denominator * width
        numbers = scaled(elapsed, 1, 0, step)
        if self.closed:
            numbers[elapsed == step * self.count] = self.count - 1
        return numbers

    def begins_at(self, ticks: AnyArray, scale: int) -> Mask:
        """Whether each time is the very start of a bin."""
        just_before = scaled(ticks, _INSTANTS, -1)
        return np.asarray(self.locate(just_before, scale * _INSTANTS) != self.locate(ticks, scale))

    def snapshots_of(self, numbers: AnyArray) -> AnyArray:
        """The snapshot of each bin, or -1 if it was dropped. Bins past the last go on counting."""
        if self.kept is None:
            return numbers
        kept = narrowed(np.array(self.kept, dtype=object))
        places = np.minimum(np.searchsorted(kept, numbers), len(kept) - 1)
        later = scaled(numbers, 1, len(kept) - self.count)
        return np.where(numbers >= self.count, later, np.where(kept[places] == numbers, places, -1))

    def start(self, snapshot: int) -> int | Decimal | datetime:
        """When a snapshot begins, rounded up if need be so that it lies in its own bin."""
        number = snapshot if self.kept is None else self.kept[snapshot]
        starts, scale = self._starts(np.array([number], dtype=object))
        time = Fraction(starts[0], scale)
        if self.dates:
            moment = EPOCH + timedelta(microseconds=ceil(time * 10**6))
            return moment if self.zone is None else moment.astimezone(zone_named(self.zone))
        if time.denominator == 1:
            return time.numerator
        for decimals in range(1, _START_DECIMALS + 1):
            if (time * 10**decimals).denominator == 1 or self.width * 10**decimals >= 10**9:
                break
        return Decimal(f"{ceil(time * 10**decimals)}e-{decimals}")

    def tick_ranges(self, resolution: int | Fraction) -> tuple[Ints, Ints]:
        """Each snapshot's first tick and one past its last, where a time is ``tick * resolution``.

        The two are equal for a bin so narrow that it holds no tick.

        >>> [ticks.tolist() for ticks in Bins(Fraction(5), Fraction(10), 2).tick_ranges(2)]
        [[3, 8], [8, 13]]
        """
        numbers = np.array(range(self.count) if self.kept is None else self.kept, dtype=object)
        step = Fraction(resolution)
        firsts, stops = (self._first_ticks(n, step) for n in (numbers, numbers + 1))
        if self.closed and numbers[-1] == self.count - 1:
            stops[-1] = (self.origin + self.width * self.count) // step + 1
        firsts, stops = (np.clip(ticks, _INT64.min, _INT64.max) for ticks in (firsts, stops))
        return firsts.astype(np.int64), stops.astype(np.int64)

    def _first_ticks(self, numbers: BigInts, step: Fraction) -> BigInts:
        starts, scale = self._starts(numbers)
        return -scaled(starts, -step.denominator, 0, scale * step.numerator)

    def _starts(self, numbers: BigInts) -> tuple[BigInts, int]:
        """When each of these bins begins, as numerators, and their one denominator."""
        scale = self.origin.denominator * self.width.denominator
        starts = int(self.origin * scale) + numbers * int(self.width * scale)
        if self.months:
            months = starts.astype(np.int64).astype("datetime64[M]")
            seconds = months.astype("datetime64[s]").astype(np.int64)
            starts = seconds.astype(object) * self.per_second
        if self.local and self.zone is not None:
            second = scale * self.per_second
            offsets = utc_offsets(starts // second, zone_named(self.zone))
            starts = starts - offsets.astype(object) * second
        return starts, scale

    def first(self, snapshots: int) -> Self:
        """The bins of the earliest snapshots, which must not be all of them."""
        kept = self.kept and self.kept[:snapshots]
        return replace(self, count=kept[-1] + 1 if kept else snapshots, kept=kept, closed=False)

    def resized(self, snapshots: int) -> Self:
        """For a graph of another length, from the same start."""
        more = snapshots - self.num_snapshots
        if more <= 0:
            return self.first(snapshots) if more else self
        kept = self.kept and (*self.kept, *range(self.count, self.count + more))
        return replace(self, count=self.count + more, kept=kept, closed=False)

    def to_json(self) -> dict[str, Any]:
        fields = {**asdict(self), "origin": str(self.origin), "width": str(self.width)}
        if self.zone is None:  # as earlier releases read it
            del fields["zone"], fields["local"]
        return fields

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        exact: dict[str, Any] = {name: Fraction(fields[name]) for name in ("origin", "width")}
        exact["kept"] = None if fields["kept"] is None else tuple(fields["kept"])
        return cls(**{**fields, **exact})


def scaled(values: AnyArray, times: int, plus: int = 0, over: int = 1) -> AnyArray:
    """``(values * times + plus) // over``, exactly: in int64, which is faster, if it fits."""
    if values.dtype != object:
        extent = max(1, -int(values.min(initial=0)), int(values.max(initial=0)))
        if max(extent * abs(times) + abs(plus), over) > _INT64.max:
            values = values.astype(object)
    exact: AnyArray = (values * times + plus) // over
    return exact


def narrowed(values: BigInts) -> AnyArray:
    """As int64 if even their differences fit."""
    return values.astype(np.int64) if np.abs(values).max(initial=0) < 2**62 else values


def zone_named(name: str) -> tzinfo:
    """A zone of the IANA database, or a fixed offset such as +01:00."""
    if offset := _OFFSET.fullmatch(name):
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(shift if offset[1] == "+" else -shift)
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        nearest = get_close_matches(name, available_timezones(), n=1) or ["Europe/Berlin"]
        raise InputError(f"Unknown time zone {name!r}. Give one such as {nearest[0]}.") from None


def utc_offsets(seconds: AnyArray, zone: tzinfo, *, of_instants: bool = False) -> Ints:
    """How far the zone's clocks are ahead when they show these times, or at these instants.

    Where clocks show a time twice, it is taken as the first.
    """
    minutes, codes = np.unique(np.clip(seconds, *CALENDAR) // 60, return_inverse=True)
    moments = (EPOCH + timedelta(minutes=minute) for minute in minutes.tolist())
    zoned = (m.astimezone(zone) if of_instants else m.replace(tzinfo=zone) for m in moments)
    offsets = [(moment.utcoffset() or timedelta()).total_seconds() for moment in zoned]
    return np.array(offsets, dtype=np.int64)[codes]


def months_since_epoch(seconds: AnyArray) -> Ints:
    # Clipping keeps absurd times absurd, where the cast alone would overflow.
    clipped = np.clip(seconds, -(10**15), 10**15).astype(np.int64)
    return clipped.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
