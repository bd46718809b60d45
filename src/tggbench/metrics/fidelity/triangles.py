"""Triangle counts, for the clustering of snapshots and of the whole series."""

import numpy as np

from tggbench.arrays import Ints
from tggbench.compiled import jit


@jit
def weight_among_neighbours(indptr: Ints, neighbours: Ints, weights: Ints) -> Ints:
    """For each vertex, the summed weight of the edges that join two of its neighbours.

    ``weights`` is positive and follows ``neighbours``. With ones, the result counts triangles.
    """
    size = len(indptr) - 1
    # Each edge is followed only towards its higher degree, which keeps hubs cheap.
    up_indptr = np.zeros(size + 1, np.int64)
    up = np.empty(len(neighbours) // 2, np.int64)
    up_weights = np.empty(len(neighbours) // 2, np.int64)
    filled = 0
    for u in range(size):
        degree = indptr[u + 1] - indptr[u]
        for entry in range(indptr[u], indptr[u + 1]):
            v = neighbours[entry]
            other_degree = indptr[v + 1] - indptr[v]
            if other_degree > degree or (other_degree == degree and v > u):
                up[filled], up_weights[filled] = v, weights[entry]
                filled += 1
        up_indptr[u + 1] = filled

    totals = np.zeros(size, np.int64)
    weight_from_u = np.zeros(size, np.int64)
    for u in range(size):
        for uv in range(up_indptr[u], up_indptr[u + 1]):
            weight_from_u[up[uv]] = up_weights[uv]
        for uv in range(up_indptr[u], up_indptr[u + 1]):
            v = up[uv]
            for vw in range(up_indptr[v], up_indptr[v + 1]):
                w = up[vw]
                if weight_from_u[w]:
                    totals[u] += up_weights[vw]
                    totals[v] += weight_from_u[w]
                    totals[w] += up_weights[uv]
        for uv in range(up_indptr[u], up_indptr[u + 1]):
            weight_from_u[up[uv]] = 0
    return totals
