"""For large graphs: sparse traits of nodes, and short lists of nodes that resemble each other."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tggbench.arrays import Floats, Ints
from tggbench.compiled import jit
from tggbench.metrics.privacy.copying.search import insertion_points
from tggbench.metrics.privacy.copying.signatures import both_ways

Codes: TypeAlias = NDArray[np.uint64]

_COLOUR_ROUNDS = 4
_ORDERS = 8
_HASHES_IN_A_KEY = 6
_WINDOW = 2
_TIE_BITS = 16


class Traits(NamedTuple):
    """The square roots of each node's degrees over time, in CSR form, and its colour."""

    offsets: Ints
    times: Ints
    roots: Floats
    lengths: Floats
    """The length of each node's row of roots."""
    colours: Codes
    """Equal for two nodes whose surroundings are the same, times included, for some steps."""

    @classmethod
    def of(cls, events: Ints, size: int) -> "Traits":
        owners, partners, times = both_ways(events)
        shape = size, times.max(initial=0) + 1
        degrees = sparse.csr_array((np.ones(len(owners)), (owners, times)), shape=shape)
        colours, moments = np.zeros(size, np.uint64), mixed(times.astype(np.uint64))
        for _ in range(_COLOUR_ROUNDS):
            np.add.at(colours, owners, mixed(colours[partners] + moments))
        offsets, active = degrees.indptr.astype(np.int64), degrees.indices.astype(np.int64)
        return cls(offsets, active, np.sqrt(degrees.data), np.sqrt(degrees.sum(axis=1)), colours)


def sort_keys(traits: Traits, rng: np.random.Generator) -> Codes:
    """Rows of keys, by each of which similar nodes tend to sort side by side.

    The first is the colour. The others are strings of min-hashes of a node's contacts, each of
    which is known by its time and by how many the node has had at that time.
    """
    degrees = np.rint(traits.roots**2).astype(np.int64)
    starts = np.concatenate([[0], np.cumsum(degrees)])
    ranks = np.arange(starts[-1]) - np.repeat(starts[:-1], degrees)
    names = (np.repeat(traits.times, degrees) << 32) + ranks
    contacts = mixed(names.astype(np.uint64)).astype(np.uint32)
    factors = mixed(np.arange(_ORDERS * _HASHES_IN_A_KEY, dtype=np.uint64)).astype(np.uint32)
    factors |= 1
    keys = np.vstack([traits.colours, _min_hashes(contacts, starts[traits.offsets], factors)])
    # Nodes that look the same must not all get the same candidates.
    ties = rng.integers(2**_TIE_BITS, size=keys.shape, dtype=np.uint64)
    return np.asarray(keys << _TIE_BITS | ties, np.uint64)


def neighbours(queries: Codes, points: Codes) -> Ints:
    """For each column of ``queries``, the columns of ``points`` that sort beside it in any row."""
    found = []
    for wanted, known in zip(queries, points, strict=True):
        order = np.argsort(known, kind="stable")
        places = insertion_points(known[order], wanted)
        found.append(order.take(places[:, None] + np.arange(_WINDOW) - _WINDOW // 2, mode="clip"))
    return np.hstack(found)


@jit
def _min_hashes(contacts: NDArray[np.uint32], offsets: Ints, factors: NDArray[np.uint32]) -> Codes:
    """For each factor, one byte of the least multiple of a node's contacts."""
    keys = np.zeros((_ORDERS, len(offsets) - 1), np.uint64)
    least = np.empty_like(factors)
    for node in range(len(offsets) - 1):
        least[:] = 2**32 - 1
        for contact in contacts[offsets[node] : offsets[node + 1]]:
            for i in range(len(factors)):
                least[i] = min(least[i], np.uint32(contact * factors[i]))
        for i in range(len(factors)):
            keys[i % _ORDERS, node] |= np.uint64((least[i] & 255) << 8 * (i // _ORDERS))
    return keys


def mixed(codes: Codes) -> Codes:
    """The SplitMix64 hash."""
    codes = codes + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        codes ^= codes >> shift
        codes *= np.uint64(factor)
    codes ^= codes >> 31
    return codes
