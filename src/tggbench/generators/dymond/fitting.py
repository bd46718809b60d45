"""Fitting DYMOND by counting, exactly, without visiting the many single-edge triples."""

from dataclasses import dataclass

import numpy as np

from tggbench.arrays import Floats, Ints, Mask, adjacency, offsets_of
from tggbench.compiled import kernel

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
    in_triangle = _have_common_neighbour(*adjacency(visits[0], visits[1], len(degrees))[:2], visits)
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
    pairs, starts = np.unique((u * size + v)[by_pair], return_index=True)
    starts = np.append(starts, len(events))
    triples, wedge_earnings, forfeited = _census(
        *adjacency(*np.divmod(pairs, size), size),
        starts,
        t[by_pair],
        wedge_share[by_pair],
        single_share[by_pair],
        arrivals,
    )
    # Every (pair, third node that arrived by the pair's last snapshot); the census took away
    # those that repeat a triple or belong to a richer one.
    triples[0] += other_nodes[by_pair[starts[1:] - 1]].sum()
    single_earnings = alone.sum() - forfeited
    # A true remainder is at least one share; anything less is rounding error.
    single_earnings *= single_earnings > 0.5 / size
    earnings = np.array([single_earnings, wedge_earnings, in_triangle.sum() / 3])
    return MotifModel(arrivals, triples, earnings / num_snapshots / np.maximum(triples, 1), roles)


@kernel
def _find(neighbours: Ints, start: int, stop: int, node: int) -> int:
    """The entry of ``node`` in a sorted row, or -1."""
    end = stop
    while start < stop:
        middle = (start + stop) // 2
        if neighbours[middle] < node:
            start = middle + 1
        else:
            stop = middle
    return start if start < end and neighbours[start] == node else -1


@kernel
def _have_common_neighbour(indptr: Ints, neighbours: Ints, ends: Ints) -> Mask:
    found = np.zeros(ends.shape[1], np.bool_)
    for edge in range(len(found)):
        few, many = ends[0, edge], ends[1, edge]
        if indptr[few + 1] - indptr[few] > indptr[many + 1] - indptr[many]:
            few, many = many, few
        for third in neighbours[indptr[few] : indptr[few + 1]]:
            if _find(neighbours, indptr[many], indptr[many + 1], third) >= 0:
                found[edge] = True
                break
    return found


@kernel
def _census(
    indptr: Ints,
    neighbours: Ints,
    pair_of: Ints,
    starts: Ints,
    times: Ints,
    wedge_share: Floats,
    single_share: Floats,
    arrivals: Ints,
) -> tuple[Ints, float, float]:
    """Follow each triple that is connected in the time-collapsed graph through its history.

    Pair p occurs at ``times[starts[p]:starts[p + 1]]``. Returns the correction to N_1 with N_2 and
    N_3, the earnings of wedges, and the single-edge shares that fell to richer triples.
    """
    never = times.max() + 1
    triples = np.zeros(3, np.int64)
    wedge_earnings = forfeited = 0.0
    entry_from_y = np.full(len(arrivals), -1, np.int64)
    for x in range(len(arrivals)):
        for xy in range(indptr[x], indptr[x + 1] - 1):
            y = neighbours[xy]
            for entry in range(indptr[y], indptr[y + 1]):
                entry_from_y[neighbours[entry]] = entry
            for xz in range(xy + 1, indptr[x + 1]):
                z = neighbours[xz]
                yz = entry_from_y[z]
                if yz >= 0 and y < x:
                    continue  # a closed triple is taken at its lowest node
                a, a_end = starts[pair_of[xy]], starts[pair_of[xy] + 1]
                b, b_end = starts[pair_of[xz]], starts[pair_of[xz] + 1]
                c, c_end = (starts[pair_of[yz]], starts[pair_of[yz] + 1]) if yz >= 0 else (0, 0)
                complete = max(arrivals[x], arrivals[y], arrivals[z])
                triples[0] -= int(times[a_end - 1] >= complete) + int(times[b_end - 1] >= complete)
                triples[0] -= int(yz >= 0 and times[c_end - 1] >= complete)

                richest, as_wedge, as_single = 0, 0.0, 0.0
                while a < a_end or b < b_end or c < c_end:
                    at_a = times[a] if a < a_end else never
                    at_b = times[b] if b < b_end else never
                    at_c = times[c] if c < c_end else never
                    now = min(at_a, at_b, at_c)
                    edges, wedge_pay, single_pay = 0, 0.0, 0.0
                    for event, time in ((a, at_a), (b, at_b), (c, at_c)):
                        if time == now:
                            edges += 1
                            wedge_pay += wedge_share[event]
                            single_pay += single_share[event]
                    a, b, c = a + (at_a == now), b + (at_b == now), c + (at_c == now)
                    if now >= complete:
                        richest = max(richest, edges)
                        as_wedge += wedge_pay / 2 if edges == 2 else 0.0
                        as_single += single_pay if edges == 1 else 0.0
                # The last of the three to arrive has an edge here then or later, so richest > 0.
                triples[richest - 1] += 1
                wedge_earnings += as_wedge if richest == 2 else 0.0
                forfeited += as_single if richest > 1 else 0.0
            for entry in range(indptr[y], indptr[y + 1]):
                entry_from_y[neighbours[entry]] = -1
    return triples, wedge_earnings, forfeited
