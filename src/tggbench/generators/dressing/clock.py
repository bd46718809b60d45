"""When in the day and the week things happen, and the stretch of time that each snapshot has."""

from fractions import Fraction
from typing import Self

import numpy as np
from pydantic import model_validator

from tggbench.arrays import Floats, Ints
from tggbench.bins import Bins
from tggbench.generators.dressing.histogram import Histogram, histogram_of
from tggbench.settings import Settings

_HOUR, _WEEK = 3600, 168
_EPOCH_HOUR = 72
"""1970 began on a Thursday."""
_IDLE = 1e-9
"""Every hour has some weight, so that a snapshot in the dead of night has times too."""


class Rhythm(Settings):
    """Rows by UTC hour, and by weekday from Monday. Both are empty if the times are not dates."""

    hours: Histogram = ()
    weekdays: Histogram = ()

    @model_validator(mode="after")
    def _require_real_hours(self) -> Self:
        if any(c.most > 23 for c in self.hours) or any(c.most > 6 for c in self.weekdays):
            raise ValueError("Hours go up to 23, and weekdays up to 6.")
        return self

    @classmethod
    def fit(cls, ticks: Ints, resolution: Fraction, senders: Ints) -> Self:
        days, hours = np.divmod(_hours_of_week(ticks, resolution).astype(np.int64), 24)
        return cls(
            hours=histogram_of(hours, senders, range(25)),
            weekdays=histogram_of(days, senders, range(8)),
        )

    def weights(self) -> Floats:
        """Of each hour of the week."""
        return np.outer(_spread(self.weekdays, 7), _spread(self.hours, 24)).ravel() + _IDLE


class Clock:
    """Turns a share of a snapshot's activity into the tick by which that much has happened."""

    def __init__(self, bins: Bins, resolution: Fraction, rhythm: Rhythm) -> None:
        self.firsts, stops = bins.tick_ranges(resolution)
        self.spans = np.maximum(stops - self.firsts, 1)
        self.has_tick = stops > self.firsts
        self._tick_hours = float(resolution / _HOUR)
        self._passed = None
        self.long_wait = 2**63 - 1
        """A wait of so many ticks is long enough to be bent by the rhythm."""
        if bins.dates and rhythm.hours:
            self._passed = np.concatenate([[0], np.cumsum(rhythm.weights())])
            self._starts = _hours_of_week(self.firsts, resolution)
            self.long_wait = min(-(-_HOUR // resolution), self.long_wait)

    def offsets(self, snapshots: Ints, shares: Floats) -> Ints:
        """In ticks from the snapshot's first."""
        if self._passed is None:
            offsets = shares * self.spans[snapshots]
        else:
            low = self._activity(self._starts, self._passed)
            high = self._activity(self._starts + self.spans * self._tick_hours, self._passed)
            weeks, rest = np.divmod(
                low[snapshots] + shares * (high - low)[snapshots], self._passed[-1]
            )
            hours = weeks * _WEEK + np.interp(rest, self._passed, np.arange(_WEEK + 1))
            offsets = (hours - self._starts[snapshots]) / self._tick_hours
        within: Ints = np.clip(offsets.astype(np.int64), 0, self.spans[snapshots] - 1)
        return within

    @staticmethod
    def _activity(hours: Floats, passed: Floats) -> Floats:
        weeks, rest = np.divmod(hours, _WEEK)
        activity: Floats = weeks * passed[-1] + np.interp(rest, np.arange(_WEEK + 1), passed)
        return activity


def _hours_of_week(ticks: Ints, resolution: Fraction) -> Floats:
    seconds = ticks * float(resolution.numerator) / resolution.denominator
    hours: Floats = (seconds + _EPOCH_HOUR * _HOUR) % (_WEEK * _HOUR) / _HOUR
    return hours


def _spread(histogram: Histogram, size: int) -> Floats:
    weights = np.zeros(size) if histogram else np.ones(size)
    for cell in histogram:
        weights[cell.least : cell.most + 1] += cell.count / (cell.most + 1 - cell.least)
    shares: Floats = weights / weights.sum()
    return shares
