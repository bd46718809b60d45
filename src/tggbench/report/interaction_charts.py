"""The charts of interactions: amounts, waits, time of day and the motif grid."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from tggbench.arrays import Floats
from tggbench.metrics.interactions.groups import CELLS_PER_DECADE, SECOND, THIRD
from tggbench.report.canvas import GENERATED, REAL, Picture, new_axes, picture
from tggbench.report.records import Cells, Histograms, MotifGrids

_BY_SIZE = {
    "positive": "Amounts above 0",
    "negative": "Amounts below 0, by size",
    "gaps": "Waits between a sender's interactions",
    "reply": "Waits for a reply",
}
_DURATIONS = {
    "1 ns": 1e-9,
    "1 µs": 1e-6,
    "1 ms": 1e-3,
    "1 s": 1,
    "1 min": 60,
    "1 h": 3_600,
    "1 day": 86_400,
    "1 week": 604_800,
    "1 year": 31_557_600,
}
_Steps = tuple[Sequence[float], Floats]
"""Shares, and the edges of their cells."""


def distributions(real: Histograms, generated: Histograms) -> Iterator[Picture]:
    """Those that the original has."""
    for name, caption in _BY_SIZE.items():
        if ours := getattr(real, name):
            theirs = getattr(generated, name)
            axes = _overlaid(_by_decade(ours), theirs and _by_decade(theirs))
            _mark_decades(axes, in_seconds=real.in_seconds and name in ("gaps", "reply"))
            yield picture(axes, caption + ("" if theirs else " (too few generated ones to draw)"))
    if real.hours:
        edges = np.arange(25.0)
        axes = _overlaid((real.hours, edges), (generated.hours, edges) if generated.hours else None)
        axes.set_xticks(range(0, 25, 6))
        axes.set_xlabel("hour, UTC", labelpad=2)
        yield picture(axes, "Time of day")


def motif_grids(grids: MotifGrids) -> Iterator[Picture]:
    """Each motif's share of its graph's total, on one scale."""
    counts = np.array([grids.original, grids.generated], np.float64)
    shares = counts / np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)
    sides = [("Real", grids.original, REAL), ("Generated", grids.generated, GENERATED)]
    for (whose, grid, colour), own in zip(sides, shares, strict=True):
        caption = f"{whose} motifs, as % of {sum(map(sum, grid)):,}"
        yield picture(_grid(own, colour, float(shares.max()) or 1), caption)


def _by_decade(cells: Cells) -> _Steps:
    return cells.shares, (cells.first + np.arange(len(cells.shares) + 1)) / CELLS_PER_DECADE


def _overlaid(real: _Steps, generated: _Steps | None) -> Axes:
    axes = new_axes(260, 142, (40, 30, 12, 12))
    axes.stairs(*real, color=REAL, fill=True, alpha=0.16)
    axes.stairs(*real, color=REAL, linewidth=1.3)
    if generated:
        axes.stairs(*generated, color=GENERATED, linewidth=1.3, linestyle=(0, (4, 1)))
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    return axes


def _mark_decades(axes: Axes, in_seconds: bool) -> None:
    low, high = axes.get_xlim()
    low, high = min(low, np.floor(low + 0.5)), max(high, np.ceil(high - 0.5))
    marks: dict[float, str] = {}
    for label, seconds in _DURATIONS.items() if in_seconds else ():
        place = float(np.log10(seconds))
        if max([low, *(mark + (high - low) / 6 for mark in marks)]) <= place <= high:
            marks[place] = label
    if len(marks) < 2:
        powers = MaxNLocator(4, integer=True, min_n_ticks=1).tick_values(low, high)
        marks = {p: _power_of_ten(round(p)) + " s" * in_seconds for p in powers if low <= p <= high}
    axes.set_xticks(list(marks), list(marks.values()))
    axes.set_xlim(low, high)
    axes.set_xlabel("log scale", labelpad=2)


def _power_of_ten(power: int) -> str:
    """
    >>> [_power_of_ten(power) for power in (-2, 3, 18)]
    ['0.01', '1,000', '1e18']
    """
    return f"{10.0**power:,g}" if -3 <= power <= 5 else f"1e{power}"


def _grid(shares: Floats, colour: str, top: float) -> Axes:
    axes = new_axes(260, 142, (50, 30, 12, 4))
    shades = LinearSegmentedColormap.from_list("shares", ["white", colour])
    axes.pcolormesh(*[np.arange(7) - 0.5] * 2, shares, cmap=shades, vmin=0, vmax=top)
    for (row, column), share in np.ndenumerate(shares):
        ink = "white" if share > 0.65 * top else "black"
        axes.text(column, row, f"{100 * share:.1f}", ha="center", va="center", color=ink, size=8)
    axes.set_xticks(range(6), ["→".join(arc) for arc in THIRD])
    axes.set_yticks(range(6), ["→".join(arc) for arc in SECOND])
    axes.set_xlabel("third", labelpad=2)
    axes.set_ylabel("second")
    axes.invert_yaxis()
    axes.tick_params(length=0)
    return axes
