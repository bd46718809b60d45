"""A first, rough snapshot with the right degrees: old pairs, then cliques, then random pairs."""

from itertools import combinations

import numpy as np

from tggbench.arrays import Floats, Ints, Mask, adjacency, pair_keys
from tggbench.compiled import jit
from tggbench.generators.likeness.casting import Cast
from tggbench.generators.likeness.summary import Snapshot

_CHOOSY = 64
"""The partners that a stub may turn down for being of the wrong community or label."""
_SPLITS, _FAILURES = 200, 20
"""Edges that are tried for two stubs left over, and how often that may fail in a snapshot."""


def wire(
    cast: Cast,
    row: Snapshot,
    kinds: Ints,
    mixing: Floats,
    bipartite: bool,
    rng: np.random.Generator,
) -> Ints:
    """A simple graph on positions in the cast. It lacks a few edges if the degrees allow none."""
    size, free = len(kinds), cast.degrees.copy()
    edges = cast.old[_fitting(cast.old, free, cast.invited)]
    if row.cliques and not bipartite:
        cliques = _cliques(row, cast.degrees, free.copy(), kinds[:, 0], rng)
        first, second = cliques[cliques[:, 0] != cliques[:, 1]].T
        keys = np.setdiff1d(
            pair_keys(first, second, size), pair_keys(edges[:, 0], edges[:, 1], size)
        )
        cliques = np.column_stack(np.divmod(keys, size))
        edges = np.vstack([edges, cliques[_fitting(cliques, free, len(cliques))]])

    starts, far, _ = adjacency(edges[:, 0], edges[:, 1], size)
    order = np.lexsort((rng.random(size), -free, kinds[:, 2]))
    pool = np.repeat(np.arange(size), free * (kinds[:, 2] == bipartite))
    liking = np.exp(mixing - mixing.max(axis=2, keepdims=True))
    choosers = order[kinds[order, 2] == 0]
    matched = _match(choosers, pool, free, starts, far, kinds, liking, rng)
    return _mended(np.vstack([edges, matched]), free, kinds[:, 2], bipartite, rng)


@jit
def _fitting(pairs: Ints, free: Ints, wanted: int) -> Mask:
    """Take pairs in order while both ends have a free stub."""
    is_taken = np.zeros(len(pairs), np.bool_)
    for i in range(len(pairs)):
        if wanted and free[pairs[i, 0]] and free[pairs[i, 1]]:
            free[pairs[i, 0]] -= 1
            free[pairs[i, 1]] -= 1
            is_taken[i], wanted = True, wanted - 1
    return is_taken


def _cliques(
    row: Snapshot, degrees: Ints, free: Ints, community: Ints, rng: np.random.Generator
) -> Ints:
    """Their edges, which may repeat. Members that have other edges too may be in several."""
    edges = [np.empty((0, 2), np.int64)]
    is_enclosed = np.zeros(len(free), bool)
    enclosed = {}
    for size, inside, count in row.cliques:
        able = np.flatnonzero((degrees == size - 1) & (free == degrees) & ~is_enclosed)
        enclosed[size, inside] = rng.permutation(able)[: inside * min(count, len(able) // inside)]
        is_enclosed[enclosed[size, inside]] = True
    for (size, inside), members in sorted(enclosed.items(), reverse=True):
        seats = np.repeat(
            np.arange(len(free)), free // (size - 1) * (degrees >= size) * ~is_enclosed
        )
        count = min(
            len(members) // inside, len(seats) // (size - inside) if size > inside else len(members)
        )
        parts = members[: count * inside], rng.permutation(seats)[: count * (size - inside)]
        sorted_parts = [part[np.argsort(community[part], kind="stable")] for part in parts]
        cliques = np.hstack(
            [sorted_parts[0].reshape(count, inside), sorted_parts[1].reshape(count, size - inside)]
        )
        np.subtract.at(free, cliques, size - 1)
        edges.append(cliques[:, list(combinations(range(size), 2))].reshape(-1, 2))
    return np.vstack(edges)


@jit
def _match(
    choosers: Ints,
    pool: Ints,
    free: Ints,
    starts: Ints,
    far: Ints,
    kinds: Ints,
    liking: Floats,
    rng: np.random.Generator,
) -> Ints:
    """Each chooser in turn draws its partners from the ``pool`` of stubs."""
    edges, made, left = np.empty((len(pool), 2), np.int64), 0, len(pool)
    linked_to = np.zeros(len(free), np.int64)
    for a in choosers:
        for stub in range(starts[a], starts[a + 1]):
            linked_to[far[stub]] = a + 1
        # Stubs of its partners are set aside behind `open`, so that a hub never draws them twice.
        open_, refusals = left, 0
        while free[a] and open_:
            i = int(rng.random() * open_)
            b = pool[i]
            is_spent = b == a or free[b] == 0 or linked_to[b] < 0
            if not is_spent and linked_to[b] != a + 1:
                chance = liking[0, kinds[a, 0], kinds[b, 0]] * liking[1, kinds[a, 1], kinds[b, 1]]
                if refusals < _CHOOSY and rng.random() > chance:
                    refusals += 1
                    continue
                edges[made, 0], edges[made, 1], linked_to[b] = a, b, a + 1
                free[a] -= 1
                free[b] -= 1
                made, refusals, is_spent = made + 1, 0, True
            open_ -= 1
            pool[i], pool[open_] = pool[open_], b
            if is_spent:
                left -= 1
                pool[open_] = pool[left]
        if free[a]:  # It is linked to all that are left, and none of those may draw it again.
            linked_to[a] = -1
    return edges[:made]


def _mended(edges: Ints, free: Ints, side: Ints, bipartite: bool, rng: np.random.Generator) -> Ints:
    """Two stubs left over at a and b split an edge x-y into a-y and x-b."""
    left = rng.permutation(np.repeat(np.arange(len(free)), free))
    firsts, seconds = (
        (left[side[left] == 0], left[side[left] == 1]) if bipartite else (left[::2], left[1::2])
    )
    if not (len(firsts) and len(seconds) and len(edges)):
        return edges
    turned = side[edges[:, 0]] == 1 if bipartite else rng.random(len(edges)) < 0.5
    rows = np.where(turned[:, None], edges[:, ::-1], edges).tolist()
    linked, failures = {frozenset(edge) for edge in rows}, 0
    for a, b in zip(firsts.tolist(), seconds.tolist(), strict=False):
        # The latest edges are the random ones, and so the first to give way.
        for back in (len(rows) * rng.random(_SPLITS) ** 3).astype(int).tolist():
            x, y = rows[-1 - back]
            made = {frozenset((a, y)), frozenset((x, b))}
            if a != y and x != b and len(made) == 2 and linked.isdisjoint(made):
                linked ^= {frozenset((x, y)), *made}
                rows[-1 - back] = [a, y]
                rows.append([x, b])
                break
        else:
            if (failures := failures + 1) == _FAILURES:
                break
    return np.array(rows)
