"""Histograms on a fixed grid, whose cells each speak for many rows and several senders."""

from collections.abc import Iterator, Sequence
from math import isqrt, sqrt
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from tggbench.arrays import AnyArray, Ints
from tggbench.settings import Settings

MIN_ROWS, MIN_OWNERS = 20, 5
HALF_OCTAVES = (0, *sorted({isqrt(2**power - 1) + 1 for power in range(2000)}))
"""The grid lines 0, 1, 2, 3, 4, 6, 8, 12, 16, 23, ..., up to past the largest amount."""
_SMALL_LINES = np.array([line for line in HALF_OCTAVES if line < 2**63])


class Cell(Settings):
    """``count`` whole numbers from ``least`` to ``most``."""

    least: int = Field(ge=0)
    most: int = Field(lt=HALF_OCTAVES[-1])
    count: int = Field(ge=1, lt=2**53)

    @model_validator(mode="after")
    def _require_order(self) -> Self:
        if self.least > self.most:
            raise ValueError("least must not be above most.")
        return self


Histogram = tuple[Cell, ...]


def grid_cells(values: AnyArray) -> Ints:
    """The half octave of each whole number from 0. Exact at any size.

    >>> grid_cells(np.array([0, 3, 4, 5, 6])).tolist()
    [0, 3, 4, 4, 5]
    """
    lines = np.array(HALF_OCTAVES, object) if values.dtype == object else _SMALL_LINES
    return np.searchsorted(lines, values, side="right") - 1


def owners_in(cells: Ints, owners: Ints) -> list[set[int]]:
    """Some owners of each cell: all of them, or else enough."""
    found: list[set[int]] = [set() for _ in range(cells.max(initial=-1) + 1)]
    for _ in range(MIN_OWNERS):
        one = np.full(len(found), -1)
        one[cells] = owners
        for cell in np.flatnonzero(one >= 0):
            found[cell].add(one[cell])
        is_other = owners != one[cells]
        cells, owners = cells[is_other], owners[is_other]
    return found


def merged(cells: Ints, owners: Ints) -> Iterator[range]:
    """Runs of cells, each with enough rows and owners. If all together lack them, one run."""
    counts, owned = np.bincount(cells), owners_in(cells, owners)
    stop = below = len(counts)
    rows, starts = 0, []
    seen: set[int] = set()
    for cell in reversed(range(stop)):  # from the top, where the values are rare and matter most
        rows, seen = rows + counts[cell], seen | owned[cell]
        if rows >= MIN_ROWS and len(seen) >= MIN_OWNERS:
            starts.append(cell)
            rows, seen = 0, set()
    for start in [*starts[:-1], 0] if stop else []:
        yield range(start, below)
        below = start


def histogram_of(cells: Ints, owners: Ints, lines: Sequence[int] = HALF_OCTAVES) -> Histogram:
    """A merged cell has its rows' mean and spread on the grid, so no one row sets its ends."""
    counts, found = np.bincount(cells), []
    for run in merged(cells, owners):
        places, weights = np.array(run) + 0.5, counts[run]
        mean = np.average(places, weights=weights)
        half = sqrt(3 * np.average((places - mean) ** 2, weights=weights) + 0.25)
        low, high = max(round(mean - half), run.start), min(round(mean + half), run.stop)
        found.append(Cell(least=lines[low], most=lines[high] - 1, count=int(weights.sum())))
    return tuple(reversed(found))


def rising_draws(histogram: Histogram, count: int, rng: np.random.Generator) -> AnyArray:
    """Log-uniform within cells. Python integers if some may not fit in 64 bits; 0 with no cell."""
    if not histogram:
        return np.zeros(count, np.int64)
    ends = np.cumsum([0, *(cell.count for cell in histogram)], dtype=float)
    # One draw in each of so many equal parts, which steadies a thin tail.
    places = (np.arange(count) + rng.random(count)) / max(count, 1) * ends[-1]
    cell = np.searchsorted(ends[1:-1], places, side="right")
    least, most = np.array([(cell.least, cell.most) for cell in histogram], object).T
    low, high = (least + 1).astype(float)[cell], (most + 2).astype(float)[cell]
    values = low * (high / low) ** ((places - ends[cell]) / np.diff(ends)[cell]) - 1
    if max(most) < 2**62:
        least, most, whole = least.astype(np.int64), most.astype(np.int64), values.astype(np.int64)
    else:
        whole = np.array(list(map(int, values)), object)
    drawn: AnyArray = np.clip(whole, least[cell], most[cell])
    return drawn
