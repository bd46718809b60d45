"""Awkward graphs for property-based tests."""

from itertools import combinations

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from tggbench import TemporalGraph

OWN_SCORES = """
import tggbench

class Sizes:
    scores = [tggbench.Score("privacy/volume", "Edges <kept>", better="higher")]

    def __init__(self, original):
        self.edges = original.num_edges

    def score(self, generated):
        return {"privacy/volume": generated.num_edges / self.edges}
"""
"""A user's module with a score, whose name begins as some of ours do."""
_SHAPES = (
    nx.star_graph,
    nx.path_graph,
    nx.cycle_graph,
    nx.complete_graph,
    lambda size: nx.complete_bipartite_graph(2, size - 1),
)


@st.composite
def _snapshots(draw, nodes):
    kind = draw(st.sampled_from(["empty", "random", "random", "shapes"]))
    if kind == "empty":
        return []
    if kind == "random":
        return draw(st.lists(st.sampled_from(list(combinations(range(nodes), 2))), max_size=25))
    # Disconnected parts, often equal, so that top eigenvalues tie.
    parts = st.tuples(st.sampled_from(_SHAPES), st.integers(2, 5), st.integers(1, 2))
    union = nx.disjoint_union_all(
        shape(size)
        for shape, size, copies in draw(st.lists(parts, min_size=1, max_size=3))
        for _ in range(copies)
    )
    names = draw(st.permutations(range(nodes)))
    return [(names[u], names[v]) for u, v in union.edges if max(u, v) < nodes]


@st.composite
def graphs(draw, max_nodes=15, max_snapshots=5):
    """At least one edge; may have empty snapshots, stars, ties and nodes that are never linked."""
    nodes = draw(st.integers(2, max_nodes))
    snapshots = draw(st.lists(_snapshots(nodes), min_size=1, max_size=max_snapshots))
    events = [(u, v, t) for t, edges in enumerate(snapshots) for u, v in edges]
    ids = [str(node) for node in range(nodes)]
    return TemporalGraph(events or [(0, 1, 0)], node_ids=ids, num_snapshots=len(snapshots))


def random_graph(nodes, snapshots, events, seed=0, **fields):
    rng = np.random.default_rng(seed)
    rows = rng.integers([nodes, nodes, snapshots], size=(events, 3))
    ids = [str(node) for node in range(nodes)]
    return TemporalGraph(rows, node_ids=ids, num_snapshots=snapshots, **fields)


def named_events(graph):
    ids = graph.node_ids
    return {(*sorted((ids[u], ids[v])), t) for u, v, t in graph.events.tolist()}
