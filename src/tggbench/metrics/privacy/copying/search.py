"""Improving a one-to-one matching of nodes, so that more timed edges agree.

A matching gives each generated node's real node, or -1.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from tggbench.arrays import AnyArray, Ints, Mask, offsets_of
from tggbench.compiled import jit

_PASSES = 12
_FEW_EDGES = 3
# A hub's thousands of partners are all equally likely, so a few of them vote for the rest.
_MAX_VOTES = 512
_MAX_HASTY_VOTES = 64
_NEGLIGIBLE_GAIN = 0.002
_CELLS_PER_ARC = 4
# Marking this many keys costs about as much as searching for one.
_MARKS_PER_SEARCH = 8


class Arcs(NamedTuple):
    """Each node's contacts, as sorted keys ``time * size + partner``."""

    offsets: Ints
    keys: Ints
    size: int

    @classmethod
    def of(cls, events: Ints, size: int) -> "Arcs":
        u, v, t = events.T
        owners, keys = np.concatenate([u, v]), np.concatenate([t * size + v, t * size + u])
        shape = size, keys.max(initial=0) + 1
        # SciPy sorts within each row, which is several times faster than one sort of all.
        offsets, order = offsets_of(owners, size), np.argsort(owners)  # ties change nothing
        rows = sparse.csr_array((np.ones(len(keys), bool), keys[order], offsets), shape=shape)
        return cls(offsets, rows.sorted_indices().indices.astype(np.int64), size)


class _Tables(NamedTuple):
    """They save the binary searches, with the same result. For a sparse graph they are empty."""

    starts: Ints
    """Where the real arcs of each node at each time start."""
    marks: Mask
    """Scratch, with a place for each key."""

    @classmethod
    def of(cls, generated: Arcs, real: Arcs) -> "_Tables":
        times = 1 + max(int(arcs.keys.max(initial=0)) // arcs.size for arcs in (generated, real))
        if times * real.size > _CELLS_PER_ARC * len(real.keys):
            return cls(np.zeros(0, np.int64), np.zeros(0, bool))
        owners = np.repeat(np.arange(real.size), np.diff(real.offsets))
        starts = offsets_of(owners * times + real.keys // real.size, times * real.size)
        return cls(starts, np.zeros(times * real.size, bool))


def insertion_points(known: AnyArray, keys: AnyArray) -> Ints:
    """``searchsorted``, which on long arrays is far faster when the keys come in order."""
    order, places = np.argsort(keys), np.empty(len(keys), np.int64)  # ties change nothing
    places[order] = np.searchsorted(known, keys[order])
    return places


def positions(keys: Ints, known: Ints) -> Ints:
    """Where each key is in the sorted ``known``, or -1."""
    places = np.minimum(insertion_points(known, keys), len(known) - 1)
    return np.where(known[places] == keys, places, -1)


def improve(matching: Ints, generated: Arcs, real: Arcs, *, hasty: bool) -> Ints:
    """Move each node to where its matched partners point, while that gains agreeing edges.

    A ``hasty`` search counts fewer votes, lets no small node challenge a hub, and stops sooner.
    """
    too_few = _NEGLIGIBLE_GAIN * len(generated.keys) / 2 if hasty else 0
    matching = matching.copy()
    owners = np.full(real.size, -1)
    placed = np.flatnonzero(matching >= 0)
    owners[matching[placed]] = placed
    busiest_first = np.argsort(-np.diff(generated.offsets), kind="stable")
    tables = _Tables.of(generated, real)
    for turn in range(_PASSES):
        if _pass(matching, owners, busiest_first, generated, real, tables, turn, hasty) <= too_few:
            break
    return matching


@jit
def greedy(rows: Ints, columns: Ints, num_rows: int, num_columns: int) -> Ints:
    """Accept the candidate pairs in their order, unless either end is taken."""
    matching = np.full(num_rows, -1)
    taken = np.zeros(num_columns, np.bool_)
    for position in range(len(rows)):
        if matching[rows[position]] < 0 and not taken[columns[position]]:
            matching[rows[position]] = columns[position]
            taken[columns[position]] = True
    return matching


@jit
def _lower_bound(keys: Ints, low: int, high: int, key: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@jit
def _agreement(node: int, matching: Ints, generated: Arcs, real: Arcs, marks: Mask) -> int:
    """How many of the node's edges are real under the matching."""
    if node < 0 or matching[node] < 0:
        return 0
    start, end = real.offsets[matching[node]], real.offsets[matching[node] + 1]
    count, keys = 0, generated.keys[generated.offsets[node] : generated.offsets[node + 1]]
    if len(marks) and end - start <= _MARKS_PER_SEARCH * len(keys):
        for key in real.keys[start:end]:
            marks[key] = True
        for key in keys:
            time, partner = divmod(key, generated.size)
            if matching[partner] >= 0:
                count += marks[time * real.size + matching[partner]]
        for key in real.keys[start:end]:
            marks[key] = False
        return count
    for key in keys:
        partner = matching[key % generated.size]
        if partner >= 0:
            wanted = key // generated.size * real.size + partner
            found = _lower_bound(real.keys, start, end, wanted)
            count += found < end and real.keys[found] == wanted
    return count


@jit
def _vote(
    node: int,
    matching: Ints,
    generated: Arcs,
    real: Arcs,
    starts: Ints,
    votes: Ints,
    voted: Ints,
    turn: int,
    most: int,
) -> int:
    """Each contact votes for its real twin's partners at that time. Returns how many got any."""
    count, times = 0, len(starts) // real.size
    for key in generated.keys[generated.offsets[node] : generated.offsets[node + 1]]:
        partner = matching[key % generated.size]
        if partner < 0:
            continue
        time = key // generated.size
        base, stop = time * real.size, real.offsets[partner + 1]
        if times:
            start, end = starts[partner * times + time], starts[partner * times + time + 1]
        else:
            start = _lower_bound(real.keys, real.offsets[partner], stop, base)
            end = _lower_bound(real.keys, start, stop, base + real.size)
        if end - start > most:
            start += (node + turn) * most % (end - start)
            end = min(end, start + most)
        # Unsigned, or Numba would test each index for being negative.
        for position in range(np.uint64(start), np.uint64(end)):
            candidate = np.uint64(real.keys[position] - base)
            if votes[candidate] == 0:
                voted[count] = candidate
                count += 1
            votes[candidate] += 1
    return count


@jit
def _exchange(node: int, target: int, matching: Ints, owners: Ints) -> None:
    """Give the node the target, whose owner gets the node's old place. Either may be -1."""
    old, other = matching[node], owners[target]
    matching[node], owners[target] = target, node
    if other >= 0:
        matching[other] = old
    if old >= 0:
        owners[old] = other


@jit
def _pass(
    matching: Ints,
    owners: Ints,
    order: Ints,
    generated: Arcs,
    real: Arcs,
    tables: _Tables,
    turn: int,
    hasty: bool,
) -> int:
    """Offer each node its most promising move. Returns the number of edges gained."""
    starts, marks = tables
    held = np.zeros(generated.size + 1, np.int64)  # the last entry stands for "no owner"
    for node in order:
        held[node] = _agreement(node, matching, generated, real, marks)
    votes, voted = np.zeros(real.size, np.int64), np.empty(real.size, np.int64)
    gained, most = 0, _MAX_HASTY_VOTES if hasty else _MAX_VOTES
    for node in order:
        degree = generated.offsets[node + 1] - generated.offsets[node]
        if held[node] == degree:
            continue
        best, best_promise = -1, -degree if hasty else -np.inf
        count = _vote(node, matching, generated, real, starts, votes, voted, turn, most)
        for candidate in voted[:count]:
            gap = abs(real.offsets[candidate + 1] - real.offsets[candidate] - degree)
            promise = votes[candidate] - 0.5 * held[owners[candidate]] + 0.25 / (1 + gap)
            if candidate != matching[node] and promise > best_promise:
                best, best_promise = candidate, promise
            votes[candidate] = 0
        if best < 0:
            continue
        old, other = matching[node], owners[best]
        before = _agreement(node, matching, generated, real, marks)
        before += _agreement(other, matching, generated, real, marks)
        _exchange(node, best, matching, owners)
        ours = _agreement(node, matching, generated, real, marks)
        theirs = _agreement(other, matching, generated, real, marks)
        # One shared edge out of many is no evidence. Taking it would only fit noise, and so
        # raise the score of an unrelated graph.
        is_evidence = ours > 1 or degree <= _FEW_EDGES
        if is_evidence and ours + theirs > before:
            gained += ours + theirs - before
            held[node], held[other] = ours, theirs
        elif other >= 0:
            _exchange(other, best, matching, owners)
        else:
            matching[node], owners[best] = old, -1
            if old >= 0:
                owners[old] = node
    return gained
