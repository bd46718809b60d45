"""Shortest and time-respecting paths, searched from 64 sources in each machine word."""

from functools import partial

import numpy as np

from tggbench.arrays import Floats, Ints, Mask
from tggbench.compiled import jit
from tggbench.metrics.fidelity.snapshots import SnapshotBatch
from tggbench.metrics.steps import map_in_steps

MAX_EXACT = 8_000
"""The most vertices of a component that is searched from every one."""
SAMPLED_SOURCES = 1_024
_WORD = 64
_WORDS_PER_BLOCK = 8


def distance_sums(batch: SnapshotBatch, seed: int) -> tuple[Floats, Ints, bool]:
    """Each vertex's summed distance, each component's diameter, and whether any is an estimate."""
    starts, sizes = batch.component_starts, np.diff(batch.component_starts)
    search = partial(_search, batch.indptr, batch.neighbours, starts)
    large = [slice(*starts[c : c + 2]) for c in np.flatnonzero(sizes > MAX_EXACT)]
    is_source = np.repeat(sizes <= MAX_EXACT, sizes)
    for span in large:
        is_source[span][spread_sample(span.stop - span.start, SAMPLED_SOURCES, seed)] = True
    sums, farthest = search(is_source)
    if large:
        is_remote = np.zeros_like(is_source)
        for span in large:
            sums[span] *= (span.stop - span.start - 1) / (SAMPLED_SOURCES - is_source[span])
            is_remote[span][np.argsort(farthest[span], kind="stable")[-_WORD:]] = True
        # A longest path nearly always ends at a vertex that is far from some source.
        farthest = np.maximum(farthest, search(is_remote)[1])
    return sums, np.maximum.reduceat(farthest, starts[:-1]), bool(large)


def inverse_arrival_sum(events: Ints, offsets: Ints, size: int, sources: Ints) -> float:
    """The sum over sources and targets of 1 / (first snapshot, from 1, by which it is reached).

    A journey crosses at most one edge in each snapshot, and may wait.
    """
    width = _WORD * _WORDS_PER_BLOCK
    blocks = [sources[first : first + width] for first in range(0, len(sources), width)]
    most_edges = int(np.diff(offsets).max())
    spread = partial(_spread, events, offsets, size, most_edges)
    return sum(map_in_steps(spread, blocks, "Following journeys", len(events)))


def spread_sample(size: int, count: int, seed: int) -> Ints:
    """One position from each of ``count`` equal runs, which errs less than a plain sample."""
    bounds = np.arange(count + 1) * size // count
    return np.random.default_rng(seed).integers(bounds[:-1], bounds[1:])


@jit
def _bit_count(word: np.uint64) -> int:
    # LLVM turns this sequence into one instruction.
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))  # type: ignore[return-value]


@jit
def _search(
    indptr: Ints, neighbours: Ints, component_starts: Ints, is_source: Mask
) -> tuple[Floats, Ints]:
    """Each vertex's summed and greatest distance to the sources in its component."""
    size = len(indptr) - 1
    sums, farthest = np.zeros(size), np.zeros(size, np.int64)
    seen = np.zeros(size, np.uint64)
    frontier = np.zeros(size, np.uint64)
    arriving = np.zeros(size, np.uint64)
    # Lists of the vertices with any bit set keep a long chain from costing a sweep per step.
    active = np.empty(size, np.int64)
    touched = np.empty(size + 1, np.int64)
    for component in range(len(component_starts) - 1):
        start, stop = component_starts[component], component_starts[component + 1]
        vertex = start
        while vertex < stop:
            seen[start:stop] = 0
            num_active = distance = 0
            while vertex < stop and num_active < _WORD:
                if is_source[vertex]:
                    seen[vertex] = frontier[vertex] = np.uint64(1) << np.uint64(num_active)
                    active[num_active] = vertex
                    num_active += 1
                vertex += 1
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
                        farthest[v] = max(farthest[v], distance)
                        active[num_active] = v
                        num_active += 1
    return sums, farthest


@jit
def _spread(events: Ints, offsets: Ints, size: int, most_edges: int, sources: Ints) -> float:
    """``inverse_arrival_sum`` for one block. A node gets its row of bits when first reached."""
    known = np.empty((size, _WORDS_PER_BLOCK), np.uint64)
    row_of = np.full(size, -1, np.int32)
    rows = len(sources)
    known[:rows] = 0
    for bit in range(rows):
        row_of[sources[bit]] = bit
        known[bit, bit // _WORD] = np.uint64(1) << np.uint64(bit % _WORD)
    # All is sent before anything is received, or a journey could cross two edges in a snapshot.
    messages = np.empty((2 * most_edges, _WORDS_PER_BLOCK), np.uint64)
    receivers = np.empty(2 * most_edges, np.int64)
    total = 0.0
    for t in range(len(offsets) - 1):
        sent = arrivals = 0
        for edge in range(offsets[t], offsets[t + 1]):
            for end in range(2):
                row = row_of[events[edge, end]]
                if row >= 0:
                    for word in range(_WORDS_PER_BLOCK):
                        messages[sent, word] = known[row, word]
                    receivers[sent] = events[edge, 1 - end]
                    sent += 1
        for message in range(sent):
            row = row_of[receivers[message]]
            if row < 0:
                row = row_of[receivers[message]] = rows
                rows += 1
                for word in range(_WORDS_PER_BLOCK):
                    known[row, word] = 0
            for word in range(_WORDS_PER_BLOCK):
                arrivals += _bit_count(messages[message, word] & ~known[row, word])
                known[row, word] |= messages[message, word]
        total += arrivals / (t + 1)
    return total
