"""Exact eigenvalues of the normalised Laplacian, one connected component at a time."""

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.compiled import kernel

MAX_COMPONENT = 12_000
"""The most rows of a dense matrix (1.2 GB), counted after twins are merged."""


@kernel
def laplacian_spectrum(
    indptr: Ints, neighbours: Ints, component_starts: Ints, max_rows: int
) -> Floats:
    """As many eigenvalues as vertices, by component. NaN for a component beyond ``max_rows``.

    Twins are vertices with the same neighbours, such as the leaves of a hub. A class of m twins
    gives the eigenvalue 1, m - 1 times, and then acts as one vertex of weight m. That shrinks the
    dense problem several times over on social graphs.
    """
    size = len(indptr) - 1
    eigenvalues = np.ones(size)
    twin_class = _twin_classes(indptr, neighbours)
    members = np.zeros(size, np.int64)
    for vertex in range(size):
        members[twin_class[vertex]] += 1
    row_of = np.empty(size, np.int64)
    for component in range(len(component_starts) - 1):
        start, stop = component_starts[component], component_starts[component + 1]
        rows = 0
        for vertex in range(start, stop):
            if members[vertex]:
                row_of[vertex] = rows
                rows += 1
        if rows > max_rows:
            eigenvalues[start:stop] = np.nan
            continue
        if rows == 2:  # an edge, a star or any complete bipartite graph
            eigenvalues[start + 1] = 2.0
        else:
            quotient = np.eye(rows)
            for u in range(start, stop):
                if members[u]:
                    for v in neighbours[indptr[u] : indptr[u + 1]]:
                        if members[v]:
                            degrees = (indptr[u + 1] - indptr[u]) * (indptr[v + 1] - indptr[v])
                            weight = np.sqrt(members[u] * members[v] / degrees)
                            quotient[row_of[u], row_of[v]] = -weight
            solved = np.linalg.eigvalsh(quotient)
            for row in range(rows):
                eigenvalues[start + row] = solved[row]
        eigenvalues[start] = 0.0  # exactly, where LAPACK leaves rounding error
    return eigenvalues


@kernel
def _twin_classes(indptr: Ints, neighbours: Ints) -> Ints:
    """The lowest twin of each vertex, by splitting all vertices on each neighbourhood in turn."""
    size = len(indptr) - 1
    group = np.zeros(size, np.int64)
    split_by = np.full(len(neighbours) + 1, -1, np.int64)
    split_into = np.empty(len(neighbours) + 1, np.int64)
    groups = 1
    for pivot in range(size):
        for vertex in neighbours[indptr[pivot] : indptr[pivot + 1]]:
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
