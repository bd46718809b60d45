"""A drawing of one snapshot."""

import networkx as nx
import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.report.canvas import Picture, new_axes, picture
from tggbench.report.records import Sketch
from tggbench.report.wording import counted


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
    """Fruchterman and Reingold's forces, in the square from -1 to 1."""
    size = int(ends.max()) + 1
    graph: nx.Graph[int] = nx.Graph(ends.T.tolist())
    # A sparse snapshot has dozens of small components. A weak tie to an unseen hub keeps them
    # from being flung to the rim.
    graph.add_edges_from(((node, size) for node in range(size)), weight=size**-0.5)
    places = nx.spring_layout(graph, iterations=30, seed=0)
    return np.asarray(nx.rescale_layout(np.array([places[node] for node in range(size)])))
