"""A run of snapshots laid out as one CSR graph, so that a kernel handles them in one call."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tggbench.arrays import Ints, adjacency, offsets_of
from tggbench.compiled import jit
from tggbench.graph import TemporalGraph

_EDGES_PER_BATCH = 4096
HUGE = 2_000_000
"""A graph with more edges gets estimates sooner, or what is cubic or quadratic would take hours."""


def is_huge(graph: TemporalGraph) -> bool:
    return graph.num_edges > HUGE


@dataclass(frozen=True)
class SnapshotBatch:
    """The disjoint union of some snapshots. A *vertex* is a node in a snapshot that links it.

    Vertices are numbered by snapshot and then by connected component, so that each of those is a
    range, and within a component in breadth-first order.
    """

    indptr: Ints
    neighbours: Ints
    component_starts: Ints
    """The first vertex of each component, then the end."""
    snapshot_starts: Ints
    """The first vertex of each snapshot, then the end."""
    snapshot: Ints
    """The snapshot of each vertex, counted from the batch's first."""

    @property
    def num_snapshots(self) -> int:
        return len(self.snapshot_starts) - 1

    @property
    def component_snapshot(self) -> Ints:
        return self.snapshot[self.component_starts[:-1]]


def batch_ranges(graph: TemporalGraph) -> list[range]:
    """Cut the time line into runs of similar work. The cuts do not depend on the thread count."""
    cuts = np.searchsorted(graph.offsets, np.arange(0, graph.num_edges, _EDGES_PER_BATCH))
    bounds = sorted({0, *cuts.tolist(), graph.num_snapshots})
    return [range(start, stop) for start, stop in pairwise(bounds)]


def build_batch(graph: TemporalGraph, times: range) -> SnapshotBatch:
    u, v, t = graph.events[graph.offsets[times.start] : graph.offsets[times.stop]].T
    stride = max(graph.num_nodes, 1)
    base = (t - times.start) * stride
    keys, vertex = np.unique(np.concatenate([base + u, base + v]), return_inverse=True)
    indptr, neighbours, _ = adjacency(vertex[: len(u)], vertex[len(u) :], len(keys))
    order, indptr, neighbours, component_starts = _group_by_component(indptr, neighbours)
    snapshot = keys[order] // stride
    starts = offsets_of(snapshot, len(times))
    return SnapshotBatch(indptr, neighbours, component_starts, starts, snapshot)


@jit
def _group_by_component(indptr: Ints, neighbours: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Renumber by breadth-first search: the old number of each vertex, the new CSR, the starts."""
    size = len(indptr) - 1
    order = np.empty(size, np.int64)
    renumbered = np.full(size, -1, np.int64)
    new_indptr = np.zeros(size + 1, np.int64)
    new_neighbours = np.empty_like(neighbours)
    starts = np.zeros(size + 1, np.int64)
    found = visited = components = filled = 0
    for root in range(size):
        if renumbered[root] >= 0:
            continue
        order[found], renumbered[root] = root, found
        found += 1
        while visited < found:
            vertex = order[visited]
            for entry in range(indptr[vertex], indptr[vertex + 1]):
                other = neighbours[entry]
                if renumbered[other] < 0:
                    order[found], renumbered[other] = other, found
                    found += 1
                new_neighbours[filled] = renumbered[other]
                filled += 1
            visited += 1
            new_indptr[visited] = filled
        components += 1
        starts[components] = found
    return order, new_indptr, new_neighbours, starts[: components + 1]
