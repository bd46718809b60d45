"""A drawing of one snapshot."""

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.report.canvas import Picture, new_axes, picture
from tggbench.report.records import Sketch
from tggbench.report.wording import counted

_STEPS = 80


def drawing(sketch: Sketch, colour: str) -> Picture:
    axes = new_axes(180, 180, (0, 0, 0, 0))
    axes.set(xlim=(-1.06, 1.06), ylim=(-1.06, 1.06))
    axes.set_axis_off()
    if shown := len(sketch.shown[0]):
        ends = np.unique(np.ravel(sketch.shown), return_inverse=True)[1].reshape(2, -1)
        places = _layout(ends)
        # A node is a stroke of no length with round ends: one path for all, not an element each.
        dot = min(5.0, 1.2 + 18 / np.sqrt(len(places)))
        for start, end, width, alpha in [(*places[ends], 0.6, 0.45), (places, places, dot, 1)]:
            strokes = np.stack([start, end + 1e-4, np.full_like(start, np.nan)], axis=1)
            x, y = strokes.reshape(-1, 2).T
            axes.plot(x, y, color=colour, linewidth=width, alpha=alpha, solid_capstyle="round")
    edges = counted(sketch.edges, "edge")
    size = f"{shown} of {edges}" if shown < sketch.edges else edges
    return picture(axes, f"Snapshot {sketch.time}: {size}")


def _layout(ends: Ints) -> Floats:
    """Fruchterman and Reingold's forces, in the unit square.

    NetworkX's flings small components to the rim, and a sparse snapshot has dozens. A pull
    towards the centre keeps them in view.
    """
    size = int(ends.max()) + 1
    places = np.random.default_rng(0).normal(0, np.sqrt(size), (size, 2))
    for step in np.geomspace(np.sqrt(size) / 2, 0.05, _STEPS):
        squares = (places**2).sum(axis=1)
        push = 1 / np.maximum(squares[:, None] + squares - 2 * places @ places.T, 1e-3)
        forces = places * (push.sum(axis=1, keepdims=True) - 0.6) - push @ places
        gaps = places[ends[1]] - places[ends[0]]
        pull = gaps * np.linalg.norm(gaps, axis=1, keepdims=True)
        np.add.at(forces, ends[0], pull)
        np.add.at(forces, ends[1], -pull)
        places += forces * step / np.maximum(np.linalg.norm(forces, axis=1, keepdims=True), step)
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return places / max(float(np.abs(places).max()), 1.0)
