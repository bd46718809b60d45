"""Sorting the original's nodes into communities and labels, and counting how those mix."""

from collections import Counter

import numpy as np
from scipy.sparse import coo_array, csr_array

from tggbench.arrays import Floats, Ints
from tggbench.compiled import jit
from tggbench.generators.likeness.summary import rounded

SMALLEST = 5
"""A community or a label with fewer nodes would say too much of each."""
MOST_LABELS = 100
LEAST_MODULARITY = 0.15
"""On pairs that the search did not see. Communities that are found in noise have about 0."""
_SWEEPS = 8


def numbered_labels(labels: list[str | None]) -> tuple[Ints, list[str | None]]:
    """Each node's label as a number, and their names. Rare ones count as None."""
    sizes = Counter(label for label in labels if label is not None)
    common = sorted(sizes, key=lambda name: (-sizes[name], name))[:MOST_LABELS]
    names: list[str | None] = [*sorted(name for name in common if sizes[name] >= SMALLEST)]
    if not names:
        return np.zeros(len(labels), np.int64), []
    number = {name: place for place, name in enumerate(names)}
    numbers = np.array([number.get(label, len(names)) for label in labels])
    return numbers, names + [None] * bool(numbers.max() == len(names))


def communities(edges: Ints, size: int, most: int, rng: np.random.Generator) -> Ints:
    """Each node's community, by the Louvain method. All share one if there are no real ones."""
    alone = np.zeros(size, np.int64)
    keys, repeats = np.unique(edges[:, 0] * size + edges[:, 1], return_counts=True)
    pairs = np.column_stack(np.divmod(keys, size))
    is_seen = rng.random(len(pairs)) < 0.8
    if most < 2 or is_seen.all() or not is_seen.any():
        return alone
    trial = _louvain(pairs[is_seen], repeats[is_seen], size, rng)
    if _modularity(trial[pairs[~is_seen]], repeats[~is_seen]) < LEAST_MODULARITY:
        return alone
    found = _louvain(pairs, repeats, size, rng)
    sizes = np.bincount(found)
    rank = np.argsort(np.argsort(-sizes, kind="stable"), kind="stable")
    # The small ones, and any beyond the limit, are dealt out among the large.
    return np.asarray(rank[found] % np.clip(np.sum(sizes >= SMALLEST), 1, most))


def mixing(kinds_of_ends: Ints, count: int, bipartite: bool) -> list[list[float]]:
    """The log of the edges between two kinds, over what their stubs alone would give.

    With two sides, the end on side 0 comes first in each row.
    """
    cells = kinds_of_ends[:, 0] * count + kinds_of_ends[:, 1]
    seen = np.bincount(cells, minlength=count**2).reshape(count, count).astype(float)
    if not bipartite:
        seen = (seen + seen.T) / 2
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
    lift = np.log((seen + seen.T + 1) / (expected + expected.T + 1))
    return [[rounded(round(value, 2)) for value in row] for row in lift.tolist()]


def _modularity(communities_of_ends: Ints, weights: Ints) -> float:
    first, second = communities_of_ends.T
    shares = np.bincount(communities_of_ends.ravel(), np.repeat(weights, 2)) / (2 * weights.sum())
    return float(weights[first == second].sum() / weights.sum() - shares @ shares)


def _louvain(pairs: Ints, weights: Ints, size: int, rng: np.random.Generator) -> Ints:
    links = coo_array((weights.astype(float), tuple(pairs.T)), shape=(size, size))
    links, found = csr_array(links + links.T), np.arange(size)
    while True:
        arrays = links.indptr.astype(np.int64), links.indices.astype(np.int64), links.data
        moved = _move(*arrays, links.sum(axis=1), rng.permutation(size))
        kept, merged = np.unique(moved, return_inverse=True)
        if len(kept) == size:
            return found
        members = csr_array((np.ones(size), (np.arange(size), merged)))
        links, found, size = csr_array(members.T @ links @ members), merged[found], len(kept)


@jit
def _move(starts: Ints, far: Ints, weights: Floats, strengths: Floats, order: Ints) -> Ints:
    """Each node in turn joins the neighbouring community that raises modularity most."""
    size, total = len(order), 0.0
    home, mass, pull = np.empty(size, np.int64), np.empty(size), np.zeros(size)
    for a in range(size):
        home[a], mass[a] = a, strengths[a]
        total += strengths[a]
    for _ in range(_SWEEPS):
        for a in order:
            for link in range(starts[a], starts[a + 1]):
                pull[home[far[link]]] += weights[link] * (far[link] != a)
            mass[home[a]] -= strengths[a]
            best, gain = home[a], pull[home[a]] - strengths[a] * mass[home[a]] / total
            for link in range(starts[a], starts[a + 1]):
                other = home[far[link]]
                offer = pull[other] - strengths[a] * mass[other] / total
                if pull[other] and offer > gain + 1e-9:
                    best, gain = other, offer
                pull[other] = 0
            home[a] = best
            mass[best] += strengths[a]
    return home
