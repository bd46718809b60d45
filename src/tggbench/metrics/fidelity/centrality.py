"""Eigenvector and Katz centrality by sparse Krylov methods, converged to rounding error."""

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.compiled import jit

TIE = 1e-9
"""Eigenvalues this close to the largest belong to its eigenspace."""
MAX_BASIS = 50_000_000
"""The most entries (400 MB) of a Lanczos basis. Only chains of thousands of nodes need more."""
_TOLERANCE = 1e-14


@jit
def _multiply(indptr: Ints, neighbours: Ints, start: int, vector: Floats, out: Floats) -> None:
    """The adjacency matrix of the vertices from ``start``, times ``vector``."""
    for row in range(len(vector)):
        total = 0.0
        for entry in range(indptr[start + row], indptr[start + row + 1]):
            total += vector[neighbours[entry] - start]
        out[row] = total


@jit
def top_eigenspace(
    indptr: Ints, neighbours: Ints, component_starts: Ints, snapshot_starts: Ints, max_basis: int
) -> tuple[Floats, Floats]:
    """Each snapshot's largest eigenvalue, and the all-ones vector projected on its eigenspace.

    The projection holds NaN where it has not converged within ``max_basis``.
    """
    largest = np.zeros(len(snapshot_starts) - 1)
    projection = np.zeros(len(indptr) - 1)
    own_largest = np.zeros(len(component_starts) - 1)
    component = 0
    for snapshot in range(len(largest)):
        first = component
        best = 0.0
        for vertex in range(snapshot_starts[snapshot], snapshot_starts[snapshot + 1]):
            best = max(best, np.sqrt(indptr[vertex + 1] - indptr[vertex]))  # a lower bound
        while component_starts[component] < snapshot_starts[snapshot + 1]:
            start, stop = component_starts[component], component_starts[component + 1]
            if _upper_bound(indptr, neighbours, start, stop) >= best - TIE:
                own_largest[component] = _lanczos(
                    indptr, neighbours, start, projection[start:stop], max_basis
                )
                best = max(best, own_largest[component])
            component += 1
        for other in range(first, component):
            if own_largest[other] < best - TIE:
                projection[component_starts[other] : component_starts[other + 1]] = 0.0
        largest[snapshot] = best
    return largest, projection


@jit
def _upper_bound(indptr: Ints, neighbours: Ints, start: int, stop: int) -> float:
    """The root of the largest row sum of the squared adjacency matrix."""
    most = 0
    for u in range(start, stop):
        walks = 0
        for v in neighbours[indptr[u] : indptr[u + 1]]:
            walks += indptr[v + 1] - indptr[v]
        most = max(most, walks)
    return float(np.sqrt(most))


@jit
def _lanczos(
    indptr: Ints, neighbours: Ints, start: int, projection: Floats, max_basis: int
) -> float:
    """Fill in one component's projection, and return its largest eigenvalue.

    Power iteration would stall on the small gaps of long chains and of twin communities.
    """
    size = len(projection)
    diagonal, off_diagonal = np.zeros(size), np.zeros(size)
    basis = np.empty((min(size, 20), size))
    basis[0] = 1 / np.sqrt(size)
    residual = np.empty(size)
    steps = 0
    while True:
        _multiply(indptr, neighbours, start, basis[steps], residual)
        diagonal[steps] = np.dot(basis[steps], residual)
        # Twice is enough to keep the basis orthogonal. Only rounding error lies along all but
        # the last two vectors, so the first pass needs no others.
        for first in (max(steps - 1, 0), 0):
            earlier = basis[first : steps + 1]
            removed = np.dot(np.dot(earlier, residual), earlier)
            for row in range(size):
                residual[row] -= removed[row]
        norm = off_diagonal[steps] = np.sqrt(np.dot(residual, residual))
        steps += 1
        exhausted = steps == size or norm <= _TOLERANCE * diagonal[0]
        if exhausted or steps == len(basis):
            values, vectors = _tridiagonal_eigenpairs(diagonal[:steps], off_diagonal)
            weights = np.zeros(steps)
            for pair in range(steps):
                if values[pair] >= values[-1] - TIE:
                    for step in range(steps):
                        weights[step] += vectors[step, pair] * vectors[0, pair]
            if exhausted or norm * abs(weights[-1]) <= _TOLERANCE * values[-1] / np.sqrt(size):
                combined = np.dot(weights, basis[:steps])
                for row in range(size):
                    projection[row] = abs(combined[row]) * np.sqrt(size)
                return float(values[-1])
            # A check costs steps cubed, so it pays to check more often where steps are dear.
            more = steps // 5 if size > 20 * steps else steps * 3 // 5
            rows = min(size, steps + more, max_basis // size)
            if rows <= steps:
                projection[:] = np.nan
                return np.inf  # so that no other component passes for the top one
            basis = _with_rows(basis, rows)
        for row in range(size):
            basis[steps, row] = residual[row] / norm


@jit
def _tridiagonal_eigenpairs(diagonal: Floats, off_diagonal: Floats) -> tuple[Floats, Floats]:
    matrix = np.zeros((len(diagonal), len(diagonal)))
    for row in range(len(diagonal)):
        matrix[row, row] = diagonal[row]
        if row:
            matrix[row, row - 1] = matrix[row - 1, row] = off_diagonal[row - 1]
    return np.linalg.eigh(matrix)


@jit
def _with_rows(matrix: Floats, rows: int) -> Floats:
    grown = np.empty((rows, matrix.shape[1]))
    for row in range(len(matrix)):
        for column in range(matrix.shape[1]):
            grown[row, column] = matrix[row, column]
    return grown


@jit
def katz_solution(indptr: Ints, neighbours: Ints, snapshot_starts: Ints, alphas: Floats) -> Floats:
    """Solve (I - alpha A) x = 1 in each snapshot by conjugate gradients.

    With alpha at most 0.9 over the largest eigenvalue, the condition number is at most 19.
    """
    solution = np.zeros(len(indptr) - 1)
    for snapshot in range(len(alphas)):
        start = snapshot_starts[snapshot]
        size = snapshot_starts[snapshot + 1] - start
        residual, direction, image = np.ones(size), np.ones(size), np.empty(size)
        error = float(size)
        while error > size * _TOLERANCE**2:
            _multiply(indptr, neighbours, start, direction, image)
            for row in range(size):
                image[row] = direction[row] - alphas[snapshot] * image[row]
            step = error / np.dot(direction, image)
            for row in range(size):
                solution[start + row] += step * direction[row]
                residual[row] -= step * image[row]
            previous_error, error = error, np.dot(residual, residual)
            for row in range(size):
                direction[row] = residual[row] + error / previous_error * direction[row]
    return solution
