"""Descriptions of nodes and snapshots that no renaming changes, and first guesses from them."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from tggbench.arrays import Floats, Ints, offsets_of
from tggbench.metrics.privacy.copying.alike import DECIMALS

_MAX_COLUMNS = 192
_LARGEST = 8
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
    distinct, first = np.unique(real.round(DECIMALS), axis=0, return_index=True)
    return np.asarray(first[KDTree(distinct).query(generated.round(DECIMALS))[1]])


def likeliest_delay(generated: Ints, real: Ints) -> int:
    """The shift in time under which the changes in the snapshots' sizes agree best."""
    if min(len(generated), len(real)) < 2:
        return 0
    ours, theirs = (np.sign(np.diff(sizes)).astype(float) for sizes in (generated, real))
    length = len(ours) + len(theirs)
    spectrum = np.fft.rfft(ours, length) * np.fft.rfft(theirs, length).conj()
    delay = int(np.argmax(np.rint(np.fft.irfft(spectrum, length))))
    return delay if delay < len(ours) else delay - length


def both_ways(events: Ints) -> tuple[Ints, Ints, Ints]:
    u, v, t = events.T
    return np.concatenate([u, v]), np.concatenate([v, u]), np.concatenate([t, t])
