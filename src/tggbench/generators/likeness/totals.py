"""Measuring one snapshot, whether it is real or generated."""

import numpy as np

from tggbench.arrays import Floats, Ints, offsets_of
from tggbench.compiled import jit
from tggbench.generators.likeness.kernels import Context, Stubs, local_totals

_FEW_PARTNERS = 8
_LINKED_BYTES = 2**25
_LEAST_SOURCES, _SEARCH_WORK = 32, 40_000


def stubs_of(edges: Ints, size: int) -> Stubs:
    """``edges`` link all of the nodes ``0..size-1``."""
    ends = edges.ravel()
    order = np.argsort(ends, kind="stable")
    stub_of_end = np.empty_like(order)
    stub_of_end[order] = np.arange(len(order))
    starts, far = offsets_of(ends, size), ends[order ^ 1]
    degrees = np.diff(starts)

    busy = np.argsort(-degrees, kind="stable")[: _LINKED_BYTES // size]
    busy = busy[degrees[busy] > _FEW_PARTNERS]
    row, linked = np.zeros(size, np.int64), np.zeros((len(busy) + 1, size), np.uint8)
    row[busy] = 1 + np.arange(len(busy))
    row_of_stub = np.repeat(row, degrees)
    linked[row_of_stub[row_of_stub > 0], far[row_of_stub > 0]] = 1

    closed = 2 / np.maximum(degrees - 1, 1)
    worth = np.column_stack([closed / degrees, closed])
    return Stubs(starts, far, stub_of_end[order ^ 1], row, linked, worth)


def edges_of(graph: Stubs) -> Ints:
    near = graph.far[graph.twin]
    return np.column_stack([near, graph.far])[near < graph.far]


def measure(graph: Stubs, at: Context, sources: Ints) -> tuple[Floats, Floats]:
    """The totals, in the order of ``summary.TOTALS``, and the triangles at each node."""
    triangles = np.zeros(len(at.ids))
    local = local_totals(graph, at, triangles)
    return np.r_[local, paths(graph.starts, graph.far, sources)], triangles


@jit
def paths(starts: Ints, far: Ints, sources: Ints) -> tuple[float, float, float]:
    """The mean and largest distance, and the share of pairs that are joined.

    ``sources`` are all nodes, in random order. Where searches are dear, only the first are used.
    """
    size = len(sources)
    depth, queue = np.zeros(size, np.int64), np.empty(size, np.int64)
    total = joined = longest = searches = work = 0
    while searches < size and (searches < _LEAST_SOURCES or work < _SEARCH_WORK):
        queue[0], depth[sources[searches]], head, tail = sources[searches], 1, 0, 1
        while head < tail < size:
            a = queue[head]
            head += 1
            work += starts[a + 1] - starts[a]
            for stub in range(starts[a], starts[a + 1]):
                if not depth[far[stub]]:
                    depth[far[stub]], queue[tail] = depth[a] + 1, far[stub]
                    total += depth[a]
                    tail += 1
        searches, joined = searches + 1, joined + tail - 1
        longest = max(longest, depth[queue[tail - 1]] - 1)
        for i in range(tail):
            depth[queue[i]] = 0
    return total / joined, float(longest), joined / (searches * (size - 1))
