"""Estimated eigenvalues of a large sparse matrix, by the kernel polynomial method."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh

from tggbench.arrays import Floats

_MOMENTS = 1024
_BLUR = np.pi / _MOMENTS
"""The deviation of the bump that each eigenvalue is smoothed into."""
_PROBE_ENTRIES = 400_000
"""Rows times probes. The noise in a quantile's level is at most the root of half its inverse."""
_FEWER_IF_HUGE = 4
_FEWEST_PROBES = 8
_GRID = 8 * _MOMENTS


def estimate_eigenvalues(walk: csr_array, seed: int, is_huge: bool) -> Floats:
    """All of them, falling from 1, for the normalised adjacency matrix of a connected graph."""
    rng = np.random.default_rng(seed)
    size = walk.shape[0]
    probes = max(_FEWEST_PROBES, _PROBE_ENTRIES // size // (_FEWER_IF_HUGE if is_huge else 1))
    angles, counts = _cumulative_counts(_chebyshev_traces(walk, probes, rng))
    values: Floats = np.cos(np.interp(np.arange(size) + 0.5, counts, angles))
    # Tree-like graphs have the eigenvalue 0 thousands of times, so that quantiles often lie on it.
    values[np.abs(values) < 3 * _BLUR] = 0.0
    # Smoothing misplaces the two ends, which are quantiles too.
    (lowest,), _ = eigsh(walk, 1, which="SA", v0=rng.normal(size=size), tol=1e-4)
    values[0], values[-1] = 1.0, lowest
    return values.clip(min=float(lowest))


def _chebyshev_traces(walk: csr_array, probes: int, rng: np.random.Generator) -> Floats:
    """The trace of each Chebyshev polynomial of the matrix, averaged over random sign vectors."""
    size = walk.shape[0]
    doubled = (2 * walk).astype(np.float32)
    previous = rng.choice(np.array([-1, 1], np.float32), (size, probes))
    current = doubled @ previous / 2
    products = np.empty((_MOMENTS // 2, 2))
    for step in range(len(products)):
        products[step] = np.vdot(previous, previous), np.vdot(previous, current)
        following = doubled @ current
        following -= previous
        previous, current = current, following
    # T(2k) = 2 T(k) T(k) - T(0), and T(2k + 1) = 2 T(k) T(k + 1) - T(1).
    traces: Floats = (2 * products - products[0]).ravel() / probes
    return traces


def _cumulative_counts(traces: Floats) -> tuple[Floats, Floats]:
    """Angles from 0 to pi, and how many eigenvalues lie above the cosine of each."""
    orders, step = np.arange(1, _MOMENTS), np.pi / (_MOMENTS + 1)
    # Jackson's damping, without which the density would ring below zero.
    damping = (_MOMENTS + 1 - orders) * np.cos(orders * step) + np.sin(orders * step) / np.tan(step)
    amplitudes = np.append(0, 2 * damping / (_MOMENTS + 1) * traces[1:] / orders)
    angles = np.linspace(0, np.pi, _GRID + 1)
    counts = (traces[0] * angles - np.fft.rfft(amplitudes, 2 * _GRID).imag) / np.pi
    return angles, np.maximum.accumulate(counts)
