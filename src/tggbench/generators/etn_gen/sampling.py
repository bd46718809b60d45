"""Growing a series: each node asks for neighbours, and the requests are reconciled."""

import numpy as np

from tggbench.arrays import Ints, Mask, timed
from tggbench.generators.etn_gen.outcomes import Outcomes
from tggbench.generators.etn_gen.settings import EtnGenSettings

_NONE = np.empty(0, np.int64)


class Sampler:
    """Keeps only the pairs linked in the last k snapshots. Side 0 has the lower node numbers."""

    def __init__(
        self, outcomes: Outcomes, side_sizes: Ints, settings: EtnGenSettings, seed: int
    ) -> None:
        self._outcomes, self._settings = outcomes, settings
        self._rng = np.random.default_rng(seed)
        self._split, self._size = int(side_sizes[0]), int(side_sizes.sum())
        self._sides = [(0, self._split), (self._split, self._size)][: 1 + bool(side_sizes[1])]
        self.pasts = self.unseen_pasts = 0

    def events(self, first_degrees: list[Ints], slots: Ints) -> Ints:
        """``first_degrees`` has an array for each side, to be given to random nodes."""
        stubs = [
            self._among_silent(degrees, _NONE, *side)
            for degrees, side in zip(first_degrees, self._sides, strict=False)
        ]
        pairs = np.unique(self._paired(np.concatenate(stubs)))
        codes, snapshots = np.ones_like(pairs), [pairs]
        for t, slot in enumerate(slots[1:].tolist(), 1):
            pairs, codes = self._step(pairs, codes, self._outcomes.context(t, slot))
            snapshots.append(pairs[codes & 1 == 1])
        pairs, times = timed(snapshots).T
        return np.column_stack([*np.divmod(pairs, self._size), times])

    def _step(self, pairs: Ints, codes: Ints, context: int) -> tuple[Ints, Ints]:
        egos, stubs, kept = _NONE, [], np.empty(0, bool)
        if len(pairs):
            asked, egos, offered = self.requests(pairs, codes, context)
            kept, stubs = self.validated(asked), [egos.repeat(offered)]
        for side, (low, high) in enumerate(self._sides):
            active = egos[egos.searchsorted(low) : egos.searchsorted(high)]
            woken = self._outcomes.waking(context + side, high - low - len(active), self._rng)
            stubs.append(self._among_silent(woken, active, low, high))
        new = self._paired(np.concatenate(stubs))
        codes = (codes << 1 | kept) & ((1 << self._outcomes.k) - 1)
        if len(new):
            joined = np.concatenate([pairs, new])
            joined.sort()
            joined = joined[np.concatenate([[True], joined[1:] != joined[:-1]])]
            old, codes = codes, np.zeros(len(joined), np.int64)
            codes[joined.searchsorted(pairs)] = old
            codes[joined.searchsorted(new)] |= 1
            pairs = joined
        return pairs[codes > 0], codes[codes > 0]

    def requests(self, pairs: Ints, codes: Ints, context: int) -> tuple[Mask, Ints, Ints]:
        """Whether each end (2 x pairs) asks for the other; the active egos; and their stubs."""
        keys = (np.array(np.divmod(pairs, self._size)) << self._outcomes.k | codes).ravel()
        asked, egos, stubs, unseen = self._outcomes.requests(
            keys, context, self._split, self._settings.unseen == "rates", self._rng
        )
        self.pasts, self.unseen_pasts = self.pasts + len(egos), self.unseen_pasts + unseen
        return asked.reshape(2, -1), egos, stubs

    def validated(self, asked: Mask) -> Mask:
        lucky = self._rng.random(asked.shape[1]) < self._settings.alpha
        kept: Mask = np.where(lucky, asked[0] | asked[1], asked[0] & asked[1])
        return kept

    def _among_silent(self, stubs: Ints, active: Ints, low: int, high: int) -> Ints:
        """Give each number of stubs to a random node of that side that is not active."""
        if not len(stubs):
            return _NONE
        ranks = low + self._rng.choice(high - low - len(active), len(stubs), replace=False)
        nodes: Ints = ranks + (active - np.arange(len(active))).searchsorted(ranks, "right")
        return nodes.repeat(stubs)

    def _paired(self, stubs: Ints) -> Ints:
        """Random pairs, across the sides if there are two. Loops and spare stubs are dropped."""
        if len(stubs) < 2:
            return _NONE
        self._rng.shuffle(stubs)
        if len(self._sides) == 2:
            left, right = stubs[stubs < self._split], stubs[stubs >= self._split]
        else:
            left, right = stubs[::2], stubs[1::2]
        left, right = left[: len(right)], right[: len(left)]
        pairs: Ints = (np.minimum(left, right) * self._size + np.maximum(left, right))[
            left != right
        ]
        return pairs
