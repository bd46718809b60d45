"""The stretch of the data's own time that each snapshot covers."""

from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from math import ceil
from typing import Any, Self

import numpy as np

from tggbench.arrays import AnyArray, BigInts, Ints

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_START_DECIMALS = 30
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
    """Units of the times in one second, which matters for months."""
    closed: bool = False
    """The last bin includes its end, as when a span is cut into equal parts."""
    kept: tuple[int, ...] | None = None
    """The bin of each snapshot, if empty bins were dropped."""

    @classmethod
    def numbered(cls, count: int) -> Self:
        """For times that are snapshot numbers from 0."""
        return cls(Fraction(0), Fraction(1), count)

    @property
    def num_snapshots(self) -> int:
        return self.count if self.kept is None else len(self.kept)

    def locate(self, ticks: BigInts, scale: int) -> BigInts:
        """The bin of each time ``tick / scale``. It may lie outside ``range(count)``."""
        if self.months:
            ticks, scale = months_since_epoch(ticks // (scale * self.per_second)), 1
        origin, width = self.origin, self.width
        elapsed = (ticks * origin.denominator - origin.numerator * scale) * width.denominator
        step = scale * origin.denominator * width.numerator
        numbers: BigInts = elapsed // step
        if self.closed:
            numbers[elapsed == step * self.count] = self.count - 1
        return numbers

    def snapshots_of(self, numbers: BigInts) -> BigInts:
        """The snapshot of each bin, or -1 if it was dropped. Bins past the last go on counting."""
        if self.kept is None:
            return numbers
        dropped = self.count - len(self.kept)
        snapshot_of = {number: snapshot for snapshot, number in enumerate(self.kept)}
        return np.array(
            [snapshot_of.get(n, -1) if n < self.count else n - dropped for n in numbers], object
        )

    def start(self, snapshot: int) -> int | Decimal | datetime:
        """When a snapshot begins, rounded up if need be so that it lies in its own bin."""
        time = self.origin + self.width * (snapshot if self.kept is None else self.kept[snapshot])
        if self.months:
            seconds = np.datetime64(int(time), "M").astype("datetime64[s]").astype(np.int64)
            time = Fraction(int(seconds) * self.per_second)
        if self.dates:
            return EPOCH + timedelta(microseconds=ceil(time * 10**6))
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
        scale = self.origin.denominator * self.width.denominator
        starts = int(self.origin * scale) + numbers * int(self.width * scale)
        if self.months:
            months = starts.astype(np.int64).astype("datetime64[M]")
            seconds = months.astype("datetime64[s]").astype(np.int64)
            starts = seconds.astype(object) * self.per_second
        ticks: BigInts = -(-starts * step.denominator // (scale * step.numerator))
        return ticks

    def first(self, snapshots: int) -> Self:
        """The bins of the earliest snapshots, which must not be all of them."""
        kept = self.kept and self.kept[:snapshots]
        return replace(self, count=kept[-1] + 1 if kept else snapshots, kept=kept, closed=False)

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "origin": str(self.origin), "width": str(self.width)}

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
    return (values * times + plus) // over


def months_since_epoch(seconds: BigInts) -> BigInts:
    # Clipping keeps absurd times absurd, where the cast alone would overflow.
    clipped = np.clip(seconds, -(10**15), 10**15).astype(np.int64)
    return clipped.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64).astype(object)
