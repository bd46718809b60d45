"""Weighted sampling of triples without replacement, from a pool too large to list."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import comb, prod

import numpy as np

from tggbench.arrays import Floats, Ints, Mask

MAX_NODES = 2_000_000
"""Beyond this, a triple does not pack into one 64-bit key."""
_CHUNK = 2**19
_PROBES = 8192
_NO_KEYS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Taken:
    """The triples that richer motifs hold: some listed by key, and others known by a test."""

    keys: Ints = field(default_factory=lambda: _NO_KEYS)
    unlisted: tuple[Callable[[Ints], Mask], ...] = ()

    def plus(self, keys: Ints, *unlisted: Callable[[Ints], Mask]) -> "Taken":
        return Taken(np.concatenate([self.keys, keys]), self.unlisted + unlisted)

    def lacks(self, keys: Ints) -> Mask:
        free: Mask = self._ordered[np.searchsorted(self._ordered, keys)] != keys
        for holds in self.unlisted:
            free &= ~holds(keys)
        return free

    @cached_property
    def _ordered(self) -> Ints:
        """Not for ``np.isin``, which spends most of its time making the keys distinct."""
        return np.append(np.sort(self.keys), np.iinfo(np.int64).max)


@dataclass(frozen=True)
class TriplePool:
    """The triples of nodes 0 to n - 1 that hold a new node, one from ``first_new`` on.

    A triple's weight is S * (q_x + q_y + q_z), where S sums centre * side * side over its three
    choices of centre and q is ``activity``. Triples are passed around as packed keys.
    """

    centre: Floats
    side: Floats
    activity: Floats
    """Positive wherever ``centre`` or ``side`` is."""
    first_new: int

    @cached_property
    def num_positive(self) -> int:
        """How many triples of the pool have a positive weight."""

        def among_first(count: int) -> int:
            is_centre, is_side = self.centre[:count] > 0, self.side[:count] > 0
            sides, only_sides = int(is_side.sum()), int((is_side & ~is_centre).sum())
            only_centres = int((is_centre & ~is_side).sum())
            return comb(sides, 3) - comb(only_sides, 3) + only_centres * comb(sides, 2)

        return among_first(len(self.centre)) - among_first(self.first_new)

    def nodes(self, keys: Ints) -> Ints:
        """3 x k: the nodes of each triple, in rising order."""
        return np.stack(np.unravel_index(keys, (len(self.centre),) * 3))

    def weights(self, keys: Ints) -> Floats:
        nodes = self.nodes(keys)
        (cx, cy, cz), (sx, sy, sz) = self.centre[nodes], self.side[nodes]
        shape: Floats = cx * sy * sz + sx * cy * sz + sx * sy * cz
        return shape * self.activity[nodes].sum(axis=0)  # type: ignore[no-any-return]

    @cached_property
    def even(self) -> "TriplePool":
        """The same triples, each weighing as many as it has possible centres."""
        thirds = np.full(len(self.side), 1 / 3)
        return TriplePool(np.sign(self.centre), np.sign(self.side), thirds, self.first_new)

    def available(self, taken: Taken, rng: np.random.Generator) -> int:
        """Exact, but for the share that unlisted motifs hold."""
        count = self.num_positive - int((self.weights(taken.keys) > 0).sum())
        if not (count and taken.unlisted):
            return count
        probes = self.even.propose(_PROBES, rng)
        probes = probes[Taken(taken.keys).lacks(probes)]
        if not len(probes):
            return 0
        free = np.average(taken.lacks(probes), weights=1 / self.even.weights(probes))
        return min(count, round(count * float(free)))

    def weight_by_centre(self) -> Floats:
        """Each node's part of ``total_weight``, as the centre."""

        def among_first(count: int) -> Floats:
            sides, carried = self.side[:count].sum(), self.side[:count] @ self.activity[:count]
            weights: Floats = self.centre * sides * (self.activity * sides / 2 + carried)
            return weights * (np.arange(len(weights)) < count)

        return among_first(len(self.centre)) - among_first(self.first_new)

    def draw(self, count: int, taken: Taken, rng: np.random.Generator) -> Ints:
        """``count`` triples outside ``taken``, or all that there are. This is exact.

        The first distinct triples of a stream of weighted proposals are a sample without
        replacement. If the stream grows as costly as listing the pool, the rest is listed.
        """
        budget = self.num_positive if 2 * count < self.num_positive else 0
        drawn = first_distinct(self.propose, count, taken, rng, budget)
        if len(drawn) == count:
            return drawn
        rest = self.draw_by_listing(count - len(drawn), taken.plus(drawn), rng)
        return np.concatenate([drawn, rest])

    def draw_by_listing(self, count: int, taken: Taken, rng: np.random.Generator) -> Ints:
        """Give each triple an exponential clock at its weight, and take the first to ring."""
        keys, clocks, cutoff = [_NO_KEYS], [np.empty(0)], np.inf
        for x, y, z in self._centred_triples():
            weights = self.centre[x] * self.side[y] * self.side[z]
            weights *= self.activity[x] + self.activity[y] + self.activity[z]
            # A triple has a clock for each centre; the earliest has the summed rate.
            listed, rings = self._keys(x, y, z), rng.exponential(size=len(x)) / weights
            eligible = (rings < cutoff) & (listed >= 0)
            eligible[eligible] = taken.lacks(listed[eligible])
            keys.append(listed[eligible])
            clocks.append(rings[eligible])
            if sum(map(len, keys)) > 2 * count + _CHUNK:
                best, best_clocks = _earliest(keys, clocks, count)
                keys, clocks = [best], [best_clocks]
                cutoff = best_clocks.max(initial=0) if len(best) == count else np.inf
        return _earliest(keys, clocks, count)[0]

    def propose(self, count: int, rng: np.random.Generator) -> Ints:
        """Of ``count`` independent proposals by weight, those with three distinct nodes."""
        components, masses = self._mixture
        parts = []
        for slots, share in zip(
            components, rng.multinomial(count, masses / masses.sum()), strict=True
        ):
            x, y, z = (
                first + np.searchsorted(sums, rng.random(share) * sums[-1], side="right")
                for first, sums in slots
            )
            parts.append(self._keys(x, y, z))
        keys = rng.permutation(np.concatenate(parts))
        return keys[keys >= 0]

    @property
    def total_weight(self) -> float:
        """A proposal is a given triple with probability weight / total_weight."""
        return float(self._mixture[1].sum()) / 2  # each triple comes with its sides both ways

    @cached_property
    def _mixture(self) -> tuple[list[list[tuple[int, Floats]]], Floats]:
        """The weight of ordered triples as a sum of up to nine products of per-node vectors.

        They differ in which slot carries the activity, and in which is the first to be new.
        """
        centre, side, activity, new = self.centre, self.side, self.activity, self.first_new
        plain = _slots(centre, new), *[_slots(side, new)] * 2
        carrying = _slots(centre * activity, new), *[_slots(side * activity, new)] * 2
        components, masses = [], []
        for ranges, carrier in product(
            [("new", "any", "any"), ("old", "new", "any"), ("old", "old", "new")], range(3)
        ):
            slots = [(carrying if i == carrier else plain)[i][r] for i, r in enumerate(ranges)]
            if mass := prod(sums[-1] if len(sums) else 0.0 for _, sums in slots):
                components.append(slots)
                masses.append(mass)
        return components, np.array(masses)

    def _centred_triples(self) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Every (centre, side, later side) of the pool with a positive weight, in chunks."""
        centres, sides = np.flatnonzero(self.centre), np.flatnonzero(self.side)
        # Pairs of sides are numbered by their later node, so those of two old nodes come first.
        pair_starts = np.arange(len(sides) + 1) * np.arange(-1, len(sides)) // 2
        old_pairs, all_pairs = pair_starts[np.searchsorted(sides, self.first_new)], pair_starts[-1]
        for group, first_pair in (
            (centres[centres >= self.first_new], 0),
            (centres[centres < self.first_new], old_pairs),
        ):
            total = len(group) * (all_pairs - first_pair)
            for start in range(0, total, _CHUNK):
                pair, centre = np.divmod(np.arange(start, min(start + _CHUNK, total)), len(group))
                pair += first_pair
                later = np.searchsorted(pair_starts, pair, side="right") - 1
                yield group[centre], sides[pair - pair_starts[later]], sides[later]

    def _keys(self, x: Ints, y: Ints, z: Ints) -> Ints:
        """The key of each unordered triple, or -1 where a node repeats."""
        low, high = np.minimum(np.minimum(x, y), z), np.maximum(np.maximum(x, y), z)
        middle, size = x + y + z - low - high, len(self.centre)
        return np.where((low < middle) & (middle < high), (low * size + middle) * size + high, -1)


def _slots(weights: Floats, first_new: int) -> dict[str, tuple[int, Floats]]:
    """For each range of nodes: where it starts, and its running sum of the weights."""
    sums = np.cumsum(weights)
    return {
        "any": (0, sums),
        "old": (0, sums[:first_new]),
        "new": (first_new, np.cumsum(weights[first_new:])),
    }


def _earliest(keys: list[Ints], clocks: list[Floats], count: int) -> tuple[Ints, Floats]:
    all_keys, all_clocks = np.concatenate(keys), np.concatenate(clocks)
    order = np.argsort(all_clocks, kind="stable")
    order = order[_first_occurrences(all_keys[order])[:count]]
    return all_keys[order], all_clocks[order]


def _first_occurrences(keys: Ints) -> Ints:
    return np.sort(np.unique(keys, return_index=True)[1])


def first_distinct(
    propose: Callable[[int, np.random.Generator], Ints],
    count: int,
    taken: Taken,
    rng: np.random.Generator,
    budget: float,
) -> Ints:
    """The first ``count`` distinct proposals outside ``taken``; fewer if ``budget`` runs out."""
    drawn, spent = _NO_KEYS, 0
    while len(drawn) < count and spent < budget:
        acceptance = (len(drawn) + 1) / (spent + 1)
        proposals = int(min(1.3 * (count - len(drawn)) / acceptance + 32, 4 * _CHUNK))
        proposals = max(proposals, min(spent // 4, 4 * _CHUNK))
        keys = propose(proposals, rng)
        keys = np.concatenate([drawn, keys[taken.lacks(keys)]])
        drawn, spent = keys[_first_occurrences(keys)[:count]], spent + proposals
    return drawn
