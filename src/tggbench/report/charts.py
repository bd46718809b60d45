"""The charts: a statistic over time, error against copying, and the NNDR distribution."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from tggbench.arrays import Ints
from tggbench.metrics.fidelity.portrait import MAX_POINTS, window_means
from tggbench.report.canvas import CONTROL, GENERATED, REAL, Picture, new_axes, picture
from tggbench.report.comparisons import Estimate
from tggbench.report.pareto import unbeaten
from tggbench.report.records import Portrait

_LONGEST_NAME = 22
_LETTER = 5.4, 10.0
"""The room that a letter of a label takes, in points."""


@dataclass(frozen=True)
class Point:
    name: str
    is_control: bool
    copying: Estimate
    error: Estimate

    @property
    def place(self) -> tuple[float, float]:
        return self.copying.mean, self.error.mean


def over_time(statistic: str, caption: str, real: Portrait, generated: Portrait) -> Picture:
    axes = new_axes(260, 142, (40, 30, 12, 12))
    step, unit = (real.bin.size, real.bin.unit) if real.bin and real.bin.evenly else (1, "snapshot")
    axes.set_xlabel(f"{unit}s from the start", labelpad=2)
    for portrait, colour, dashes in [(real, REAL, "-"), (generated, GENERATED, (0, (4, 1)))]:
        lines = portrait.lines[statistic]
        starts = np.arange(0, portrait.length, portrait.window)
        times = step * (starts + np.minimum(starts + portrait.window, portrait.length) - 1) / 2
        marker = "o" if len(times) == 1 else ""
        axes.plot(times, lines[len(lines) // 2], color=colour, linestyle=dashes, marker=marker)
        if len(lines) == 3:
            axes.fill_between(times, lines[0], lines[2], color=colour, alpha=0.16, linewidth=0)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=step >= 1, min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="y", scilimits=(-3, 5))
    return picture(axes, caption)


def activity(edges: Ints, caption: str) -> Picture:
    axes = new_axes(260, 160, (44, 30, 12, 12))
    window = -(-len(edges) // MAX_POINTS)
    bounds = np.r_[0 : len(edges) : window, len(edges)]
    axes.stairs(window_means(edges, window), bounds, color=GENERATED, fill=True)
    axes.set(xlabel="time step", ylabel="pairs")
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    return picture(axes, caption)


def spread(counts: Ints, names: tuple[str, str], caption: str) -> Picture:
    """A histogram of the counts above 0, in at most about six classes, each wider than the last."""
    axes, top = new_axes(260, 160, (44, 42, 12, 12)), int(counts.max())
    factor = 2 if top <= 32 else 4 if top <= 1024 else 16
    cuts = factor ** np.arange(int(np.ceil(np.log(top) / np.log(factor) - 1e-9)) + 1)
    heights = np.bincount(np.searchsorted(cuts, counts[counts > 0]), minlength=len(cuts))
    axes.bar(
        ["1", *(f"{low + 1}\nto {high}" if high > 2 else "2" for low, high in pairwise(cuts))],
        heights,
        color=GENERATED,
    )
    axes.set(xlabel=names[0], ylabel=names[1])
    return picture(axes, caption)


def pareto_front(points: Sequence[Point]) -> list[Point]:
    """The models that no other model beats on one axis while matching on the other."""
    models = [point for point in points if not point.is_control]
    front = unbeaten([model.place for model in models])
    return sorted((model for model in models if model.place in front), key=lambda m: m.place)


def trade_off(points: Sequence[Point], names: tuple[str, str], caption: str) -> Picture:
    axes = new_axes(400, 270, (46, 36, 10, 8))
    front = pareto_front(points)
    for point in points:
        colour = CONTROL if point.is_control else GENERATED
        axes.errorbar(
            *point.place,
            xerr=point.copying.spread,
            yerr=point.error.spread,
            marker="s" if point.is_control else "o",
            markersize=5 if point.is_control else 7,
            color=colour,
            markerfacecolor=colour if point.is_control or point in front else "white",
            zorder=2 if point.is_control else 3,
        )
    if front:
        x, y = zip(*(point.place for point in front), strict=True)
        axes.step(x, y, where="post", color=GENERATED, linewidth=1, linestyle=":")
    top = max(0.01, *(point.error.mean + (point.error.spread or 0) for point in points))
    axes.set(xlim=(-0.05, 1.05), ylim=(-0.07 * top, 1.12 * top), xlabel=names[0], ylabel=names[1])
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    _label(axes, points)
    return picture(axes, caption)


def histograms(counts: Mapping[str, tuple[bool, Sequence[int]]], caption: str) -> Picture:
    """One strip for each name, given whether it is a control and its counts over 0 to 1."""
    axes = new_axes(400, 42 + 26 * len(counts), (130, 36, 10, 6))
    for index, (is_control, bins) in enumerate(counts.values()):
        heights = 0.85 * np.array(bins, np.float64) / max(1, *bins)
        colour = CONTROL if is_control else GENERATED
        edges = np.linspace(0, 1, len(bins) + 1)
        axes.stairs(heights - index, edges, baseline=-index, fill=True, color=colour)
        axes.axhline(-index, color=CONTROL, linewidth=0.4)
    axes.set_yticks(0.3 - np.arange(len(counts)), [_short(name) for name in counts])
    axes.set(xlim=(0, 1), ylim=(1 - len(counts), 1), xlabel="nearest / second nearest real node")
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return picture(axes, caption)


def _short(name: str) -> str:
    """Paths differ at their ends."""
    return name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :]


def _label(axes: Axes, points: Sequence[Point]) -> None:
    """Put each name in the nearest free place. Controls pile up, as copies all have one score."""
    spots = axes.transData.transform([point.place for point in points])
    taken = [Bbox.from_bounds(x - 4, y - 4, 8, 8) for x, y in spots]
    for point, (x, y) in zip(points, spots, strict=True):
        name = _short(point.name)
        width, height = len(name) * _LETTER[0], _LETTER[1]
        boxes = [
            Bbox.from_bounds(left, y + (rise - 0.5) * height + rise, width, height)
            for rise in sorted(range(-8, 9), key=lambda rise: (abs(rise), -rise))
            for left in (x + 8 + 3 * abs(rise), x - 8 - 3 * abs(rise) - width)
        ]
        inside = (b for b in boxes if axes.bbox.contains(*b.p0) and axes.bbox.contains(*b.p1))
        box = next((b for b in inside if not b.count_overlaps(taken)), boxes[0])
        taken.append(box)
        to_right, rise = box.x0 > x, box.y0 + height / 2 - y
        near = box.x0 if to_right else box.x1
        if abs(rise) > 1:
            leader = axes.transData.inverted().transform([(x, y), (near, y + rise)])
            axes.plot(*leader.T, color=CONTROL, linewidth=0.4, zorder=1)
        axes.annotate(
            name,
            point.place,
            (near - x + (1 if to_right else -1), rise),
            textcoords="offset points",
            ha="left" if to_right else "right",
            va="center",
            bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0},
            zorder=2.5,
            color=REAL if point.is_control else GENERATED,
        )
