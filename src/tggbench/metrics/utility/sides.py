"""The sides of a generated graph that does not state them."""

import numpy as np

from tggbench.graph import TemporalGraph


def with_sides_of(original: TemporalGraph, graph: TemporalGraph) -> TemporalGraph:
    """A file may have lost its sides. It takes the original's if its ids and edges fit them.

    Every node of ``graph`` must have an edge.
    """
    if graph.sides is not None or original.sides is None:
        return graph
    side_of = dict(zip(original.node_ids, original.sides.tolist(), strict=True))
    sides = np.array([side_of.get(node, -1) for node in graph.node_ids])
    if (sides[graph.events[:, :2]].sum(axis=1) != 1).any():
        return graph
    return graph.with_events(graph.events, features=graph.features, sides=sides)
