"""The figures' common style, and their way into the page."""

import base64
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# As in style.css, where the legends take them from.
REAL = "#4b5563"
GENERATED = "#0b6fb8"
CONTROL = "#8a93a0"

_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "tggbench",  # equal results give equal bytes
    "text.parse_math": False,  # a name may hold dollar signs
    "path.simplify": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#c3c9d1",
    "axes.labelcolor": REAL,
    "axes.formatter.useoffset": False,
    "xtick.color": "#c3c9d1",
    "ytick.color": "#c3c9d1",
    "xtick.labelcolor": REAL,
    "ytick.labelcolor": REAL,
    "lines.linewidth": 1.3,
}


@dataclass(frozen=True)
class Picture:
    caption: str
    source: str
    """A ``data:`` address. As an image, an SVG can run nothing and load nothing."""


@contextmanager
def house_style() -> Iterator[None]:
    """Ours alone, whatever the user's matplotlibrc says, and theirs again afterwards."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def new_axes(width: float, height: float, margins: tuple[float, float, float, float]) -> Axes:
    """Sizes in points; margins left, bottom, right, top. A layout engine would double the time."""
    left, bottom, right, top = margins
    figure = Figure((width / 72, height / 72), dpi=72)
    inside = (width - left - right) / width, (height - bottom - top) / height
    return figure.add_axes((left / width, bottom / height, *inside))


def picture(axes: Axes, caption: str) -> Picture:
    text = io.StringIO()
    figure = axes.get_figure(root=True)
    assert figure is not None
    no_metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
    figure.savefig(text, format="svg", transparent=True, metadata=no_metadata)
    svg = re.sub(r' d="[^"]*"', _shorter_path, text.getvalue())
    svg = re.sub(r">\s+<", "><", svg[svg.index("<svg") :])
    return Picture(caption, "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode())


def _shorter_path(path: re.Match[str]) -> str:
    """A tenth of a point is finer than a screen shows, and halves the size."""
    return re.sub(r"(\.\d)\d+|\s*([MLCz])\s*", r"\1\2", path[0])
