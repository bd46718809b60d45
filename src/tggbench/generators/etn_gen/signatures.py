"""Counting signatures, by sorting edges: no ego's graph is ever built."""

from dataclasses import dataclass

import numpy as np

from tggbench.arrays import Ints

# A multiset of codes is hashed as the sum of its members' numbers, which wraps round at 64 bits.
_NUMBERS = np.random.PCG64(0).random_raw(513).view(np.int64)
CODE_HASH, _LINKED_HASH = _NUMBERS[:256], _NUMBERS[256:512]
CONTEXT_HASH = _NUMBERS[512:]


@dataclass(frozen=True)
class Signatures:
    """Every distinct signature, without a node or a time.

    A context is ``((order - 1) * (slots + 1) + slot) * 2 + side``, where the order is the length of
    the past, and the slot after the last pools all the others.
    """

    contexts: Ints
    counts: Ints
    """How many egos had each."""
    stubs: Ints
    entries: Ints
    """Sorted rows ``(signature, code, neighbours, linked)``. An empty past has none."""
    side_sizes: Ints
    """The linked nodes of each side. Without sides, all are on side 0."""
    first_degrees: Ints
    """Sorted rows ``(side, degree)`` for the nodes that the first snapshot links."""


def context_of(order: int, slot: int, num_slots: int) -> int:
    """That of side 0."""
    return ((order - 1) * (num_slots + 1) + slot) * 2


def count_signatures(events: Ints, sides: Ints, slots: Ints, num_slots: int, k: int) -> Signatures:
    """Count pasts of every length up to ``k``. The shorter ones grow the first snapshots."""
    side_sizes = np.bincount(sides, minlength=2)
    parts = []
    for order in range(1, k + 1):
        groups = _neighbour_groups(events, len(sides), len(slots), order)
        models = [slots]
        if len(np.unique(slots[order:])) < num_slots:
            models.append(np.full_like(slots, num_slots))
        for slot in models:
            parts.append(
                _distinct(groups, sides, context_of(order, 0, num_slots) + 2 * slot, order)
            )
    total = 0
    for contexts, _, _, entries in parts:
        entries[:, 0] += total
        total += len(contexts)
    contexts, counts, stubs, entries = map(np.concatenate, zip(*parts, strict=True))
    first, degrees = np.unique(events[events[:, 2] == 0, :2], return_counts=True)
    first_degrees = np.column_stack([sides[first], degrees])[np.lexsort((degrees, sides[first]))]
    return Signatures(contexts, counts, stubs, entries, side_sizes, first_degrees)


def _neighbour_groups(events: Ints, size: int, snapshots: int, order: int) -> Ints:
    """Sorted rows ``(window * size + ego, code, neighbours, linked)``. Code 0 is for new ones."""
    pairs, pair = np.unique(events[:, 0] * size + events[:, 1], return_inverse=True)
    # An edge sets one bit in each of the windows that end from 0 to `order` snapshots after it.
    ages = np.arange(order + 1)[:, None]
    windows = events[:, 2] + ages
    whole = (order <= windows) & (windows < snapshots)
    seen, which = np.unique((windows * len(pairs) + pair)[whole], return_inverse=True)
    bits = np.bincount(which, np.broadcast_to(1 << ages, whole.shape)[whole]).astype(np.int64)
    window, pair = np.divmod(seen, len(pairs))
    egos = window * size + np.stack(np.divmod(pairs[pair], size))
    keys, which, neighbours = np.unique(
        (egos << order | bits >> 1).ravel(), return_inverse=True, return_counts=True
    )
    linked = np.bincount(which, np.tile(bits & 1, 2)).astype(np.int64)
    return np.column_stack([keys >> order, keys % (1 << order), neighbours, linked])


def _distinct(groups: Ints, sides: Ints, contexts: Ints, order: int) -> tuple[Ints, ...]:
    """The contexts, counts, stubs and entries of one order, given each snapshot's context."""
    egos, codes, neighbours, linked = groups.T
    active, starts, row = np.unique(egos, return_index=True, return_inverse=True)
    context = contexts[active // len(sides)] + sides[active % len(sides)]
    terms = neighbours * CODE_HASH[codes] + linked * _LINKED_HASH[codes]
    hashes = np.add.reduceat(terms, starts) + context * CONTEXT_HASH
    _, example, signature, counts = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    stubs = (linked * (codes == 0))[starts[example]]
    is_entry = (example[signature[row]] == row) & (codes > 0)
    entries = np.column_stack([signature[row], groups[:, 1:]])[is_entry]
    entries = entries[np.argsort(entries[:, 0], kind="stable")]

    # The egos with no neighbour at all are too many to list, and are whatever is left over.
    windows = np.bincount(contexts[order:] // 2)
    everyone = np.outer(windows, np.bincount(sides, minlength=2)).ravel()
    silent = everyone - np.bincount(context, minlength=len(everyone))
    with_silent = np.flatnonzero(silent)
    return (
        np.concatenate([context[example], with_silent]),
        np.concatenate([counts, silent[with_silent]]),
        np.concatenate([stubs, np.zeros_like(with_silent)]),
        entries,
    )
