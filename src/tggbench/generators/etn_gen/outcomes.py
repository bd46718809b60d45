"""Drawing what each node asks for, given its past."""

from math import log
from typing import NamedTuple

import numpy as np

from tggbench.arrays import Floats, Ints, Mask, offsets_of
from tggbench.compiled import jit
from tggbench.generators.etn_gen.signatures import CODE_HASH, CONTEXT_HASH, Signatures, context_of


class _Lookup(NamedTuple):
    """The signatures in the order of their pasts' hashes."""

    code_hash: Ints
    context_hash: int
    pasts: Ints
    egos_before: Ints
    stubs: Ints
    first_entry: Ints
    num_entries: Ints
    linked: Ints
    keep_rate: Floats
    """For each context and code."""
    stub_rate: Floats


class Outcomes:
    def __init__(self, fitted: Signatures, num_slots: int, k: int) -> None:
        self.num_slots, self.k = num_slots, k
        signature, code, neighbours, linked = fitted.entries.T
        offsets = offsets_of(signature, len(fitted.counts))
        pasts = fitted.contexts * CONTEXT_HASH
        np.add.at(pasts, signature, neighbours * CODE_HASH[code])
        order = np.argsort(pasts, kind="stable")
        size = context_of(k + 1, 0, num_slots)
        cells, weight = fitted.contexts[signature] << k | code, fitted.counts[signature]
        with_a_past = fitted.counts * (np.diff(offsets) > 0)
        self._lookup = _Lookup(
            CODE_HASH,
            int(CONTEXT_HASH[0]),
            pasts[order],
            np.concatenate([[0], np.cumsum(fitted.counts[order])]),
            fitted.stubs[order],
            offsets[:-1][order],
            np.diff(offsets)[order],
            linked.copy(),
            _means(cells, linked * weight, neighbours * weight, size << k),
            _means(fitted.contexts, fitted.stubs * with_a_past, with_a_past, size),
        )
        self._fitted_contexts = set(np.unique(fitted.contexts).tolist())
        self._waking: dict[int, tuple[Ints, Floats]] = {}

    def context(self, t: int, slot: int) -> int:
        order = min(t, self.k)
        own = context_of(order, slot, self.num_slots)
        pooled = context_of(order, self.num_slots, self.num_slots)
        return own if own in self._fitted_contexts else pooled

    def requests(
        self, keys: Ints, context: int, split: int, by_rates: bool, rng: np.random.Generator
    ) -> tuple[Mask, Ints, Ints, int]:
        """From ``ego << k | code`` for each neighbour of each ego. Side 1 starts at ``split``.

        Gives whether each is asked for, the sorted egos, their stubs, and the unseen pasts.
        """
        order = keys.argsort(kind="stable")
        return _requests(keys, order, self._lookup, self.k, context, split, by_rates, rng)

    def waking(self, context: int, silent: int, rng: np.random.Generator) -> Ints:
        """The stubs of each node that wakes up, among so many with an empty past."""
        if context not in self._waking:
            lookup, (past,) = self._lookup, context * CONTEXT_HASH
            low, high = lookup.pasts.searchsorted(past), lookup.pasts.searchsorted(past, "right")
            counts = np.diff(lookup.egos_before[low : high + 1])
            self._waking[context] = lookup.stubs[low:high], counts / max(counts.sum(), 1)
        stubs, shares = self._waking[context]
        return stubs.repeat(rng.multinomial(silent, shares) * (stubs > 0)) if len(stubs) else stubs


def _means(cells: Ints, sums: Ints, weights: Ints, size: int) -> Floats:
    return np.bincount(cells, sums, size) / np.maximum(np.bincount(cells, weights, size), 1)


@jit
def _count_up_to(values: Ints, bound: int) -> int:
    """A binary search that compiles far sooner than NumPy's."""
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] <= bound else (low, middle)
    return low


@jit
def _signature(lookup: _Lookup, past: int, lot: float) -> int:
    """One with this past, drawn by frequency, or -1."""
    low = lookup.egos_before[_count_up_to(lookup.pasts, past - 1)]
    span = lookup.egos_before[_count_up_to(lookup.pasts, past)] - low
    return _count_up_to(lookup.egos_before, low + int(lot * span)) - 1 if span else -1


@jit
def _requests(
    keys: Ints,
    order: Ints,
    lookup: _Lookup,
    k: int,
    first_context: int,
    split: int,
    by_rates: bool,
    rng: np.random.Generator,
) -> tuple[Mask, Ints, Ints, int]:
    size, mask = len(keys), (1 << k) - 1
    asked, egos, stubs = (
        np.empty(size, np.bool_),
        np.empty(size, np.int64),
        np.empty(size, np.int64),
    )
    start = count = unseen = 0
    while start < size:
        ego = keys[order[start]] >> k
        context = first_context + (ego >= split)
        past, stop = context * lookup.context_hash, start
        while stop < size and keys[order[stop]] >> k == ego:
            past += lookup.code_hash[keys[order[stop]] & mask]
            stop += 1
        signature = _signature(lookup, past, rng.random())
        unseen += signature < 0
        if signature < 0 and not by_rates:
            past -= lookup.code_hash[keys[order[stop - 1]] & mask]
            signature = _signature(lookup, past, rng.random())

        egos[count], stubs[count] = ego, lookup.stubs[signature] if signature >= 0 else 0
        if signature < 0 and by_rates:  # a Poisson count
            waited = -log(1 - rng.random())
            while waited < lookup.stub_rate[context]:
                stubs[count] += 1
                waited -= log(1 - rng.random())
        count += 1

        # A signature's entries are in the order of the codes of any ego with its past.
        entry = 0
        while start < stop:
            key, end, wanted = keys[order[start]], start, 0
            while end < stop and keys[order[end]] == key:
                end += 1
            if signature >= 0 and entry < lookup.num_entries[signature]:
                wanted = lookup.linked[lookup.first_entry[signature] + entry]
            for position in range(start, end):
                chance = wanted / (end - position)
                if signature < 0 and by_rates:
                    chance = lookup.keep_rate[context << k | key & mask]
                asked[order[position]] = rng.random() < chance
                wanted -= asked[order[position]]
            start, entry = end, entry + 1
    return asked, egos[:count], stubs[:count], unseen
