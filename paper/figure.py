"""The headline figure: fidelity against copying, for every model and control."""

import io
import json
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from xml.sax.saxutils import escape

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.transforms import Bbox
from study import CONTROLS, MODELS, Study, coverage, title

from tggbench.report.canvas import CONTROL, GENERATED, REAL, house_style, new_axes
from tggbench.report.ranking import COPIED, FIDELITY

_KINDS = {
    "our generator, likeness": ("#d1600a", "D"),
    "published generators, as we built them": (GENERATED, "o"),
    "controls": (CONTROL, "s"),
}
_MARKER_POINTS = 4


class Point(NamedTuple):
    label: str
    kind: str
    copied: float
    error: float


def points_of(study: Study) -> list[Point]:
    """Means over the study's datasets. A model that lacks some says so in its label."""
    points = []
    ours, published, controls = _KINDS
    for name in [*MODELS, *CONTROLS]:
        held = study.scored_on(name)
        means = (fmean(study.mean(d, name, score) for d in held) for score in (COPIED, FIDELITY))
        label = title(name).strip("`") + coverage(held)
        kind = controls if name in CONTROLS else ours if name.startswith("likeness") else published
        points.append(Point(label, kind, *(round(mean, 4) for mean in means)))
    return points


def is_current(path: Path, points: list[Point]) -> bool:
    """By the data that it carries, since its bytes vary with Matplotlib's version."""
    return path.exists() and escape(json.dumps(points)) in path.read_text(encoding="utf-8")


def as_svg(points: list[Point]) -> str:
    with house_style():
        axes = new_axes(760, 400, (52, 40, 12, 30))
        for kind, (colour, marker) in _KINDS.items():
            places = np.array([(p.copied, p.error) for p in points if p.kind == kind])
            axes.scatter(*places.T, s=34, color=colour, marker=marker, label=kind, clip_on=False)
        axes.set(xlim=(-0.12, 1.1), ylim=(-0.015, 1.1 * max(point.error for point in points)))
        axes.set_xlabel("copied: 0 is none found, 1 is a copy")
        axes.set_ylabel("fidelity error: 0 is like the original")
        axes.set_title("Lower left is better. Means over five datasets and three fits", color=REAL)
        axes.legend(frameon=False, loc="upper right", labelcolor=REAL)
        _label(axes, points)
        text = io.StringIO()
        metadata = {"Date": None, "Creator": None, "Description": json.dumps(points)}
        axes.figure.savefig(text, format="svg", facecolor="white", metadata=metadata)
    return text.getvalue()


def _label(axes: Axes, points: list[Point]) -> None:
    """Each label takes the nearest place that is clear of the markers and the other labels."""
    renderer = FigureCanvasAgg(axes.figure).get_renderer()
    centres = axes.transData.transform([(point.copied, point.error) for point in points])
    taken = [Bbox([centre, centre]).padded(_MARKER_POINTS) for centre in centres]
    offsets = product((7, -7, 20, -20, 40, -40), (0, 6, -6, 12, -12, 20, -20, 30, -30))
    offsets = sorted(offsets, key=lambda offset: np.hypot(*offset))
    for point in sorted(points, key=lambda point: -point.copied):
        colour = REAL if point.kind == "controls" else _KINDS[point.kind][0]
        place, style = (point.copied, point.error), {"textcoords": "offset points", "va": "center"}
        for offset in offsets:
            side = "left" if offset[0] > 0 else "right"
            trial = axes.annotate(point.label, place, offset, ha=side, **style)
            box = trial.get_window_extent(renderer)
            trial.remove()
            if not box.count_overlaps(taken) and axes.bbox.count_contains(box.corners()) == 4:
                break
        taken.append(box.padded(1))
        line = {"arrowstyle": "-", "color": colour, "lw": 0.5} if np.hypot(*offset) > 14 else None
        axes.annotate(point.label, place, offset, ha=side, color=colour, arrowprops=line, **style)
