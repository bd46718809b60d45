"""Eigenvalues of the normalised Laplacian, one connected component at a time."""

import numpy as np

from tggbench.arrays import Floats, Ints, Mask
from tggbench.compiled import jit
from tggbench.metrics.fidelity.snapshots import SnapshotBatch

MAX_EXACT = 4_000
"""The most vertices of a component, counting twins once, that are solved as a dense matrix."""
MAX_EXACT_IF_HUGE = 1_000
"""About where an estimate becomes the faster."""


def exact_limit(is_huge: bool) -> int:
    return MAX_EXACT_IF_HUGE if is_huge else MAX_EXACT


def laplacian_spectrum(
    batch: SnapshotBatch, seed: int, is_huge: bool = False
) -> tuple[Floats, bool]:
    """As many eigenvalues as vertices, by component, and whether any is an estimate.

    Twins have the same neighbours, apart from each other: the leaves of a hub, or the inner members
    of a clique. A class of m twins gives one known eigenvalue m - 1 times, and then acts as one
    vertex of weight m. That shrinks the problem several times over on social graphs.
    """
    csr, starts = (batch.indptr, batch.neighbours), batch.component_starts
    degree = np.diff(batch.indptr)
    apart, joined = _lowest_twins(*csr, False), _lowest_twins(*csr, True)
    members = np.bincount(np.minimum(apart, joined), minlength=len(degree))
    # The merged normalised adjacency matrix has scale[u] * scale[v] for an edge, and these loops.
    scale = np.sqrt(members / degree)
    loops = (np.bincount(joined, minlength=len(degree)) - 1) / degree
    eigenvalues = 1 + (joined < apart) / degree

    is_exact = np.add.reduceat(members > 0, starts[:-1]) <= exact_limit(is_huge)
    _solve_densely(*csr, starts, is_exact, scale, loops, eigenvalues)
    for component in np.flatnonzero(~is_exact):
        start, stop = starts[component : component + 2]
        kept = start + np.flatnonzero(members[start:stop])
        eigenvalues[kept] = _estimate(batch, kept, scale, loops, seed, is_huge)
    return eigenvalues, not is_exact.all()


def _estimate(
    batch: SnapshotBatch, kept: Ints, scale: Floats, loops: Floats, seed: int, is_huge: bool
) -> Floats:
    from scipy.sparse import csr_array, diags_array

    from tggbench.metrics.fidelity.density import estimate_eigenvalues

    edges = csr_array((scale[batch.neighbours], batch.neighbours, batch.indptr), (len(scale),) * 2)
    walk = diags_array(scale[kept]) @ edges[kept][:, kept] + diags_array(loops[kept])
    return 1 - estimate_eigenvalues(csr_array(walk), seed, is_huge)


@jit
def _solve_densely(
    indptr: Ints,
    neighbours: Ints,
    component_starts: Ints,
    is_chosen: Mask,
    scale: Floats,
    loops: Floats,
    eigenvalues: Floats,
) -> None:
    """Fill in the eigenvalues at the vertices that stand for their twins."""
    kept, row_of = np.empty(len(scale), np.int64), np.empty(len(scale), np.int64)
    for component in range(len(is_chosen)):
        if not is_chosen[component]:
            continue
        rows = 0
        for vertex in range(component_starts[component], component_starts[component + 1]):
            if scale[vertex]:
                kept[rows], row_of[vertex] = vertex, rows
                rows += 1
        if rows == 2:  # as in a star: the other eigenvalue is 0, so this one is the trace
            eigenvalues[kept[1]] = 2 - loops[kept[0]] - loops[kept[1]]
        elif rows > 2:
            laplacian = np.zeros((rows, rows))
            for u in kept[:rows]:
                laplacian[row_of[u], row_of[u]] = 1 - loops[u]
                for v in neighbours[indptr[u] : indptr[u + 1]]:
                    if scale[v]:
                        laplacian[row_of[u], row_of[v]] = -scale[u] * scale[v]
            solved = np.linalg.eigvalsh(laplacian)
            for row in range(rows):
                eigenvalues[kept[row]] = solved[row]
        eigenvalues[kept[0]] = 0.0  # exactly, where LAPACK leaves rounding error


@jit
def _lowest_twins(indptr: Ints, neighbours: Ints, joined: bool) -> Ints:
    """The lowest twin of each vertex, by splitting all vertices on each neighbourhood in turn.

    For twins that are ``joined`` by an edge, a vertex counts among its own neighbours.
    """
    size = len(indptr) - 1
    group = np.zeros(size, np.int64)
    split_by = np.full(len(neighbours) + size + 1, -1, np.int64)
    split_into = np.empty(len(split_by), np.int64)
    groups = 1
    for pivot in range(size):
        for entry in range(indptr[pivot], indptr[pivot + 1] + joined):
            vertex = neighbours[entry] if entry < indptr[pivot + 1] else pivot
            old = group[vertex]
            if split_by[old] != pivot:
                split_by[old], split_into[old] = pivot, groups
                groups += 1
            group[vertex] = split_into[old]
    lowest = np.full(groups, -1, np.int64)
    for vertex in range(size):
        if lowest[group[vertex]] < 0:
            lowest[group[vertex]] = vertex
        group[vertex] = lowest[group[vertex]]
    return group
