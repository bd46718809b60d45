"""Shortest and time-respecting paths, searched from 64 sources in each machine word."""

import numpy as np

from tggbench.arrays import Ints
from tggbench.compiled import kernel

_WORD = 64
_WORDS_PER_BLOCK = 8
SOURCES_PER_BLOCK = _WORD * _WORDS_PER_BLOCK


@kernel
def _bit_count(word: np.uint64) -> int:
    # LLVM turns this sequence into one instruction.
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))  # type: ignore[return-value]


@kernel
def distance_sums(indptr: Ints, neighbours: Ints, component_starts: Ints) -> tuple[Ints, Ints]:
    """Each vertex's summed distance to its component, and each component's diameter."""
    size = len(indptr) - 1
    sums = np.zeros(size, np.int64)
    diameters = np.zeros(len(component_starts) - 1, np.int64)
    seen = np.zeros(size, np.uint64)
    frontier = np.zeros(size, np.uint64)
    arriving = np.zeros(size, np.uint64)
    # Lists of the vertices with any bit set keep a long chain from costing a sweep per step.
    active = np.empty(size, np.int64)
    touched = np.empty(size + 1, np.int64)
    for component in range(len(diameters)):
        start, stop = component_starts[component], component_starts[component + 1]
        for first_source in range(start, stop, _WORD):
            seen[start:stop] = 0
            num_active = min(_WORD, stop - first_source)
            for bit in range(num_active):
                source = first_source + bit
                seen[source] = frontier[source] = np.uint64(1) << np.uint64(bit)
                active[bit] = source
            distance = 0
            while num_active:
                distance += 1
                num_touched = 0
                for u in active[:num_active]:
                    for entry in range(indptr[u], indptr[u + 1]):
                        v = neighbours[entry]
                        touched[num_touched] = v
                        num_touched += arriving[v] == 0
                        arriving[v] |= frontier[u]
                num_active = 0
                for v in touched[:num_touched]:
                    fresh = arriving[v] & ~seen[v]
                    arriving[v] = 0
                    if fresh:
                        seen[v] |= fresh
                        frontier[v] = fresh
                        sums[v] += distance * _bit_count(fresh)
                        active[num_active] = v
                        num_active += 1
            diameters[component] = max(diameters[component], distance - 1)
    return sums, diameters


@kernel
def inverse_arrival_sum(events: Ints, offsets: Ints, size: int, first_source: int) -> float:
    """The sum of 1 / (first snapshot, from 1, by which a target is reached) for a block of sources.

    A journey crosses at most one edge in each snapshot, and may wait.
    """
    known = np.zeros((size, _WORDS_PER_BLOCK), np.uint64)
    for bit in range(min(SOURCES_PER_BLOCK, size - first_source)):
        known[first_source + bit, bit // _WORD] = np.uint64(1) << np.uint64(bit % _WORD)
    learning = known.copy()
    total = 0.0
    for t in range(len(offsets) - 1):
        for edge in range(offsets[t], offsets[t + 1]):
            u, v = events[edge, 0], events[edge, 1]
            for word in range(_WORDS_PER_BLOCK):
                learning[u, word] |= known[v, word]
                learning[v, word] |= known[u, word]
        arrivals = 0
        for edge in range(offsets[t], offsets[t + 1]):
            for end in range(2):
                node = events[edge, end]
                for word in range(_WORDS_PER_BLOCK):
                    arrivals += _bit_count(learning[node, word] ^ known[node, word])
                    known[node, word] = learning[node, word]
        total += arrivals / (t + 1)
    return total
