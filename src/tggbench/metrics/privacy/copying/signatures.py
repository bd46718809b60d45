"""Descriptions of nodes and snapshots that no renaming changes, and first guesses from them."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from tggbench.arrays import AnyArray, Floats, Ints, offsets_of
from tggbench.compiled import jit
from tggbench.metrics.privacy.copying.search import greedy

_MAX_COLUMNS = 192
_CANDIDATES = 12
_ROUNDS = 6
_DISTANCES_AT_ONCE = 4_000_000
_LARGEST = 8
# Processors round differently, so what agrees to this many decimals counts as a tie.
_DECIMALS = 7
# A perturbed copy keeps its snapshots' sizes and its nodes' degrees best, so these count most.
_SIZE_WEIGHT = 16
_COMPANY_WEIGHT = 0.15


def activity_series(events: Ints, size: int, snapshots: int) -> Floats:
    """Each node's degree over time, and how busy its partners were. A long series wraps round."""
    width = min(snapshots, _MAX_COLUMNS)
    owners, partners, times = both_ways(events)
    cells = owners * width + times % width
    degrees = np.bincount(cells, minlength=size * width)
    company = np.bincount(cells, np.log1p(np.bincount(owners)[partners]), size * width)
    roots = np.sqrt(degrees).reshape(size, width)
    mean_company = (company / np.maximum(degrees, 1)).reshape(size, width)
    return np.hstack([roots, _COMPANY_WEIGHT * mean_company])


def timeless_profile(events: Ints, size: int) -> Floats:
    """Each node's counts of events, partners and snapshots, and its partners' means of these."""
    owners, partners, times = both_ways(events)
    pairs, repeats = np.unique(owners * size + partners, return_counts=True)
    active = sparse.csr_array((np.ones(len(times)), (owners, times))).tocoo().row
    owner, partner = np.divmod(pairs, size)
    counts = [np.bincount(nodes, minlength=size) for nodes in (owners, owner, active)]
    layers = [np.log1p([*counts, np.sqrt(np.bincount(owner, repeats**2.0, size))])]
    for _ in range(2):
        sums = [np.bincount(owner, repeats * column[partner], size) for column in layers[-1]]
        layers.append(np.array(sums) / np.maximum(counts[0], 1))
    return np.vstack(layers).T


def snapshot_profiles(events: Ints, snapshots: int) -> tuple[Floats, Floats]:
    """Each snapshot's size and degrees; and the same with how busy its nodes are overall.

    The second survives noise better, and the first the loss of other snapshots.
    """
    owners, _, times = both_ways(events)
    size = int(owners.max()) + 1
    cells, degrees = np.unique(times * size + owners, return_counts=True)
    time = cells // size
    ranked = degrees[np.lexsort((-degrees, time))]
    rank = np.arange(len(time)) - offsets_of(time, snapshots)[time]
    largest = np.zeros((snapshots, _LARGEST))
    largest[time[rank < _LARGEST], rank[rank < _LARGEST]] = ranked[rank < _LARGEST]
    edges, nodes = np.bincount(times, minlength=snapshots), np.bincount(time, minlength=snapshots)
    own = np.column_stack([_SIZE_WEIGHT * edges, nodes, largest])
    busy = np.log1p(np.bincount(owners)[owners])
    sums = [np.bincount(times, weights, snapshots) for weights in (busy, busy**2)]
    return np.sqrt(own), np.sqrt(np.column_stack([own, *sums]))


def nearest_snapshots(generated: Floats, real: Floats) -> Ints:
    distinct, first = np.unique(real.round(_DECIMALS), axis=0, return_index=True)
    return np.asarray(first[KDTree(distinct).query(generated.round(_DECIMALS))[1]])


def likeliest_delay(generated: Ints, real: Ints) -> int:
    """The shift in time under which the changes in the snapshots' sizes agree best."""
    if min(len(generated), len(real)) < 2:
        return 0
    ours, theirs = (np.sign(np.diff(sizes)).astype(float) for sizes in (generated, real))
    length = len(ours) + len(theirs)
    spectrum = np.fft.rfft(ours, length) * np.fft.rfft(theirs, length).conj()
    delay = int(np.argmax(np.rint(np.fft.irfft(spectrum, length))))
    return delay if delay < len(ours) else delay - length


def match_signatures(generated: Floats, real: Floats) -> Ints:
    """Pair the most alike nodes first. Those whose candidates were all taken try again."""
    matching = np.full(len(generated), -1)
    rng = np.random.default_rng(0)
    for _ in range(_ROUNDS):
        rows, columns = np.flatnonzero(matching < 0), np.setdiff1d(np.arange(len(real)), matching)
        if not len(rows) or not len(columns):
            break
        nearest, distances = _nearest(generated[rows], real[columns], rng)
        order = np.argsort(distances, axis=None, kind="stable")
        chosen = greedy(order // nearest.shape[1], nearest.ravel()[order], len(rows), len(columns))
        matching[rows[chosen >= 0]] = columns[chosen[chosen >= 0]]
    return matching


def _nearest(queries: Floats, points: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    count = min(_CANDIDATES, len(points))
    norms = np.square(points).sum(axis=1)
    step = max(1, _DISTANCES_AT_ONCE // len(points))
    found = []
    for start in range(0, len(queries), step):
        block = queries[start : start + step]
        # Nodes that look the same must not all choose the same candidates.
        lots = 1e-5 * rng.random((len(block), len(points)), dtype=np.float32)
        found.append(closest(np.square(block).sum(axis=1), norms, block @ points.T, lots, count))
    return np.vstack([columns for columns, _ in found]), np.vstack([gaps for _, gaps in found])


@jit
def closest(
    row_norms: Floats, column_norms: Floats, products: Floats, lots: AnyArray, count: int
) -> tuple[Ints, Floats]:
    """Each row's nearest columns and their squared distances. Ties go by lot, and then left."""
    columns = np.zeros((len(products), count), np.int64)
    distances = np.full((len(products), count), np.inf)
    for row in range(len(products)):
        best, chosen = distances[row], columns[row]
        for column in range(len(column_norms)):
            squared = row_norms[row] + column_norms[column] - 2 * products[row, column]
            squared = np.rint(squared * 10**_DECIMALS) / 10**_DECIMALS + lots[row, column]
            place = count
            while place and squared < best[place - 1]:
                place -= 1
                if place + 1 < count:
                    best[place + 1], chosen[place + 1] = best[place], chosen[place]
            if place < count:
                best[place], chosen[place] = squared, column
    return columns, distances


def both_ways(events: Ints) -> tuple[Ints, Ints, Ints]:
    u, v, t = events.T
    return np.concatenate([u, v]), np.concatenate([v, u]), np.concatenate([t, t])
