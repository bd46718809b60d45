"""What the report draws of a graph's interactions. No single amount or time can be read from it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tggbench.arrays import AnyArray
from tggbench.metrics.interactions.groups import CELLS_PER_DECADE
from tggbench.metrics.interactions.quantities import Quantity

LEAST_IN_A_CELL = 5
"""A cell with fewer is shown as empty."""


def histograms(quantities: Mapping[str, Quantity], are_dates: bool) -> dict[str, Any]:
    """Shares in the cells of a fixed logarithmic grid, and in the hours of the day."""
    arrays = {name: q for name, q in quantities.items() if isinstance(q, np.ndarray)}
    samples = {name: arrays.get(f"timing/{name}") for name in ("gaps", "reply")}
    if (amounts := arrays.get("amounts/values")) is not None:
        samples |= {"positive": amounts, "negative": -amounts}
    found: dict[str, Any] = {name: _by_size(s) for name, s in samples.items() if s is not None}
    if (hours := arrays.get("timing/time_of_day")) is not None:
        found["hours"] = _shares(hours, hours.sum())
    return {"in_seconds": are_dates} | {name: drawn for name, drawn in found.items() if drawn}


def _by_size(sample: AnyArray) -> dict[str, Any] | None:
    """Of the positive values, as shares of all. Cell k starts at 10 ** (k / CELLS_PER_DECADE).

    >>> _by_size(np.array([10] * 5 + [-1] * 4 + [9000]))
    {'first': 3, 'shares': [0.5]}
    """
    cells = np.floor(CELLS_PER_DECADE * np.log10(sample[sample > 0]) + 1e-9).astype(np.int64)
    lowest = int(cells.min(initial=0))
    counts = np.bincount(cells - lowest)
    if not len(shown := np.flatnonzero(counts >= LEAST_IN_A_CELL)):
        return None
    shares = _shares(counts[shown[0] : shown[-1] + 1], len(sample))
    return {"first": lowest + int(shown[0]), "shares": shares}


def _shares(counts: AnyArray, total: int) -> list[float]:
    return [float(f"{count / total:.3g}") * (count >= LEAST_IN_A_CELL) for count in counts.tolist()]
