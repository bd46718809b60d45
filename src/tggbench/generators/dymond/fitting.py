"""Fitting DYMOND by counting, exactly, without visiting the many single-edge triples."""

from dataclasses import dataclass

import numpy as np

from tggbench.arrays import Floats, Ints, adjacency, offsets_of
from tggbench.generators.dymond.census import Histories, have_common_neighbour, take_census

ROLES = EQUAL3, HUB, SPOKE, EQUAL2, OUTLIER = range(5)


@dataclass(frozen=True)
class MotifModel:
    """All that a fit keeps. Arrays by motif type hold type i at position i - 1."""

    arrivals: Ints
    """The first snapshot in which each of the n nodes has an edge."""
    triples: Ints
    """N_i: how many triples have type i as the richest shape that they ever show."""
    rates: Floats
    """mu_i: the mean rate at which a motif of type i appears."""
    roles: Floats
    """b: n x 5 role counts."""


def fit_motifs(events: Ints, num_snapshots: int) -> MotifModel:
    """``events`` are sorted rows (u, v, t), u < v, over nodes 0 to n - 1 that each have an edge.

    An edge pays 1, split evenly among its triangles if it has any, else among its wedges, else
    among the single-edge triples that it makes with every other arrived node.
    """
    u, v, t = events.T
    size = int(v.max()) + 1
    arrivals = np.full(size, num_snapshots)
    np.minimum.at(arrivals, events[:, :2], t[:, None])
    other_nodes = offsets_of(arrivals, num_snapshots)[1:][t] - 2

    _, visits, degrees = np.unique(
        t * size + np.stack([u, v]), return_inverse=True, return_counts=True
    )
    visits = visits.reshape(2, -1)
    in_triangle = have_common_neighbour(*adjacency(visits[0], visits[1], len(degrees))[:2], visits)
    wedges_at = degrees[visits] - 1
    wedges = wedges_at.sum(axis=0)
    in_wedge = ~in_triangle & (wedges > 0)
    alone = (wedges == 0) & (other_nodes > 0)
    wedge_share = in_wedge / np.maximum(wedges, 1)
    single_share = alone / np.maximum(other_nodes, 1)

    def per_node(at_ends: Floats) -> Floats:
        weights = np.broadcast_to(at_ends, (2, len(events))).ravel()
        return np.bincount(np.concatenate([u, v]), weights, size).astype(np.float64)

    def since_arrival(values: Floats) -> Floats:
        backwards = np.cumsum(np.bincount(t, values, num_snapshots)[::-1], dtype=np.float64)
        return np.take(backwards[::-1], arrivals)

    roles = np.empty((size, len(ROLES)))
    roles[:, EQUAL3] = per_node(in_triangle / 2)
    roles[:, HUB] = per_node(wedges_at * wedge_share / 2)
    roles[:, SPOKE] = per_node(wedges_at[::-1] * wedge_share)
    roles[:, EQUAL2] = per_node(alone.astype(np.float64))
    # Whole counts decide who is never an outlier, where the subtraction leaves rounding error.
    is_outlier = since_arrival(alone.astype(np.float64)) > roles[:, EQUAL2]
    roles[:, OUTLIER] = is_outlier * (since_arrival(single_share) - per_node(single_share))

    by_pair = np.argsort(u * size + v, kind="stable")
    keys, starts = np.unique((u * size + v)[by_pair], return_index=True)
    pairs = Histories(
        ends=np.stack(np.divmod(keys, size)),
        starts=np.append(starts, len(events)),
        times=t[by_pair],
        visits=visits.take(by_pair, axis=1),
        wedge_share=wedge_share[by_pair],
        single_share=single_share[by_pair],
    )
    triples, forfeited = take_census(pairs, arrivals, other_nodes[by_pair])
    # A motif earns the mean of its edges' shares.
    paid = np.array([alone.sum(), in_wedge.sum() / 2, in_triangle.sum() / 3])
    earnings = paid - np.append(forfeited, 0)
    # A true remainder is at least half of a share in 2 n wedges; anything less is rounding error.
    earnings *= earnings > 0.125 / size
    return MotifModel(arrivals, triples, earnings / num_snapshots / np.maximum(triples, 1), roles)
