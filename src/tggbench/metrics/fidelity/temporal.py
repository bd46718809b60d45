"""Measures of a whole series. Each counts only the N nodes that have an edge somewhere."""

from dataclasses import dataclass

import numpy as np

from tggbench.arrays import Floats, Ints, adjacency
from tggbench.graph import TemporalGraph
from tggbench.metrics.fidelity.paths import inverse_arrival_sum, spread_sample
from tggbench.metrics.fidelity.snapshots import is_huge
from tggbench.metrics.fidelity.triangles import weight_among_neighbours

MAX_EXACT = 200_000
"""The most nodes for which closeness follows the journeys from every one."""
SAMPLED_SOURCES = 32_768
SOURCES_IF_HUGE = 16_384
"""Both the limit and the sample."""


@dataclass(frozen=True)
class Undefined:
    """Stands in for a value that does not exist. ``reason`` follows the name of the graph."""

    reason: str


_NO_EDGES = Undefined("has no edges")


def correlation(graph: TemporalGraph) -> float | Undefined:
    """The mean overlap of a node's neighbours in consecutive snapshots, from 0 to 1.

    >>> correlation(TemporalGraph([(0, 1, 0), (0, 1, 2), (0, 1, 3)]))
    0.3333333333333333
    """
    if not graph.num_edges:
        return _NO_EDGES
    if graph.num_snapshots == 1:
        return Undefined("has a single snapshot")
    history = graph.events[np.argsort(_pair_keys(graph), kind="stable")]
    persisting = history[:-1][(history[1:] - history[:-1] == (0, 0, 1)).all(axis=1)]
    visits, degrees = np.unique(_visits(graph, graph.events), return_counts=True)
    # A persisting edge makes its ends active at t + 1, which is therefore their next visit.
    now = np.searchsorted(visits, _visits(graph, persisting))
    overlap = (1 / np.sqrt(degrees[now] * degrees[now + 1])).sum()
    return float(overlap / (len(graph.linked_nodes) * (graph.num_snapshots - 1)))


def closeness(graph: TemporalGraph, seed: int = 0) -> float | Undefined:
    """The mean over ordered pairs of 1 / (earliest arrival), crossing one edge a snapshot.

    >>> round(closeness(TemporalGraph([(0, 1, 0), (1, 2, 1)])) * 12, 9)
    7.0
    """
    if not graph.num_edges:
        return _NO_EDGES
    nodes, size = graph.linked_nodes, len(graph.linked_nodes)
    ends, firsts = graph.events[:, :2].ravel(), np.full(graph.num_nodes, 2 * graph.num_edges)
    np.minimum.at(firsts, ends, np.arange(len(ends)))
    # In order of first activity, so that a block of late sources has no work until late.
    sources = nodes[np.argsort(firsts[nodes])]  # no ties
    if closeness_is_estimated(graph):
        count = SOURCES_IF_HUGE if is_huge(graph) else SAMPLED_SOURCES
        sources = sources[spread_sample(size, count, seed)]
    total = inverse_arrival_sum(graph.events, graph.offsets, graph.num_nodes, sources)
    return total / (len(sources) * (size - 1))


def closeness_is_estimated(graph: TemporalGraph) -> bool:
    return len(graph.linked_nodes) > exact_limit(graph)


def exact_limit(graph: TemporalGraph) -> int:
    return SOURCES_IF_HUGE if is_huge(graph) else MAX_EXACT


def clustering(graph: TemporalGraph) -> float | Undefined:
    """The mean density, over all snapshots, among the nodes that a node ever meets.

    >>> clustering(TemporalGraph([(0, 1, 0), (0, 2, 0), (1, 2, 1)]))
    0.5
    """
    if not graph.num_edges:
        return _NO_EDGES
    pairs, repeats = np.unique(_pair_keys(graph), return_counts=True)
    indptr, neighbours, pair_of = adjacency(*np.divmod(pairs, graph.num_nodes), graph.num_nodes)
    among = weight_among_neighbours(indptr, neighbours, repeats[pair_of])
    met = np.diff(indptr)
    densities = among[met > 1] / (met * (met - 1) / 2)[met > 1] / graph.num_snapshots
    return float(densities.sum() / len(graph.linked_nodes))


def burstiness(graph: TemporalGraph) -> float | Undefined:
    """(s - m) / (s + m) for the gaps between a node's active snapshots; -1 is clockwork."""
    node, t = np.divmod(np.sort(_visits(graph, graph.events)), graph.num_snapshots)
    gaps = np.diff(t)[(node[1:] == node[:-1]) & (t[1:] > t[:-1])]
    if not len(gaps):
        return Undefined("has no node that is active in two snapshots")
    return float((gaps.std() - gaps.mean()) / (gaps.std() + gaps.mean()))


def recurrence(graph: TemporalGraph) -> Floats:
    """T x 1: the share of each snapshot's edges that occurred in an earlier one."""
    _, first_events = np.unique(_pair_keys(graph), return_index=True)
    new = np.bincount(graph.events[first_events, 2], minlength=graph.num_snapshots)
    edges = graph.edges_per_snapshot
    shares: Floats = (edges - new) / np.maximum(edges, 1)
    return shares[:, None]


def _pair_keys(graph: TemporalGraph) -> Ints:
    return graph.events[:, 0] * graph.num_nodes + graph.events[:, 1]


def _visits(graph: TemporalGraph, events: Ints) -> Ints:
    """A key for each end of each event, ordered by node and then by time."""
    return (events[:, :2] * graph.num_snapshots + events[:, 2:]).ravel()
