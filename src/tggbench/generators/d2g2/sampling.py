"""Exact draws of independent edges with P(edge ij) = 1 - exp(-rate_ij), where

    rate_ij = sum_k (phi_ki psi_kj + phi_kj psi_ki)

That is the chance that a Poisson process puts an event on the pair, so a sparse snapshot costs its
events and not its pairs.
"""

import math

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.training.memory import require_memory

BYTES_PER_DRAWN_EDGE = 150
"""The most that an edge takes on its way into a graph."""

_AT_ONCE = 2_000_000
"""Events or pairs."""


def draw_edges(phi: Floats, psi: Floats, rng: np.random.Generator) -> Ints:
    """Distinct rows ``(i, j)`` with ``i < j``, from two K x N factors."""
    nodes = phi.shape[1]
    pairs, mean_events = nodes * (nodes - 1) / 2, phi.sum(axis=1) @ psi.sum(axis=1)
    if (most_edges := min(pairs, mean_events)) > _AT_ONCE:
        remedy = "Its rates have run away: train d2g2 for more steps, or at a lower learning rate."
        require_memory(BYTES_PER_DRAWN_EDGE * most_edges, "One drawn snapshot", remedy)
    # An edge that is nearly always there has a huge rate, and would be drawn many times over.
    draw = draw_by_pairs if mean_events > pairs else draw_by_events
    return draw(phi, psi, rng)


def draw_by_events(phi: Floats, psi: Floats, rng: np.random.Generator) -> Ints:
    nodes = phi.shape[1]
    means = phi.sum(axis=1) * psi.sum(axis=1)
    rounds = math.ceil(means.sum() / _AT_ONCE)  # Poisson processes add up
    keys = np.empty(0, np.int64)
    for _ in range(rounds):
        counts = rng.poisson(means / rounds)
        first, second = _ends(phi, counts, rng), _ends(psi, counts, rng)
        drawn = np.minimum(first, second) * nodes + np.maximum(first, second)
        keys = np.union1d(keys, drawn[first != second])
    return np.column_stack(np.divmod(keys, nodes))


def _ends(weights: Floats, counts: Ints, rng: np.random.Generator) -> Ints:
    """For each component in turn, its count of nodes in proportion to their weights."""
    ends = [np.empty(0, np.int64)]
    for k in np.flatnonzero(counts):
        totals = weights[k].cumsum()
        ends.append(np.searchsorted(totals / totals[-1], rng.random(counts[k]), side="right"))
    return np.concatenate(ends)


def draw_by_pairs(phi: Floats, psi: Floats, rng: np.random.Generator) -> Ints:
    nodes = phi.shape[1]
    height = max(1, _AT_ONCE // nodes)
    blocks = []
    for start in range(0, nodes, height):
        rows = slice(start, start + height)
        rates = phi[:, rows].T @ psi[:, start:] + psi[:, rows].T @ phi[:, start:]
        is_edge = rng.standard_exponential(rates.shape) < rates
        blocks.append(start + np.argwhere(np.triu(is_edge, 1)))
    return np.concatenate(blocks)
