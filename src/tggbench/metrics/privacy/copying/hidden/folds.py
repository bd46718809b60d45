"""Hiding a fifth of all pairs of real nodes, linked or not."""

from functools import cached_property

import numpy as np

from tggbench.arrays import Ints, Mask
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.candidates import mixed

FIFTHS = 5
_ENOUGH_PAIRS = 100
_SPLITMIX_STEP = 0x9E3779B97F4A7C15


class Fold:
    """One of the five parts into which a seeded hash splits the pairs."""

    def __init__(self, real: Side, seed: int, number: int) -> None:
        self._real, self._number = real, number
        self._salt = np.uint64(int(seed) * _SPLITMIX_STEP % 2**64)

    def hides(self, first: Ints, second: Ints) -> Mask:
        """For real nodes in either order. A pair with an end of -1 is not hidden."""
        low, high = np.minimum(first, second), np.maximum(first, second)
        codes = mixed((low * self._real.size + high).astype(np.uint64) + self._salt)
        return np.asarray((codes % np.uint64(FIFTHS) == self._number) & (low >= 0))

    @cached_property
    def is_hidden(self) -> Mask:
        """For each linked pair of the original."""
        return self.hides(*self._real.pairs.T)

    @cached_property
    def shown(self) -> Side:
        real = self._real
        return real.with_events(real.events[~self.is_hidden[real.pair_of_event]], real.snapshots)


def folds_of(real: Side, seed: int) -> list[Fold]:
    """One fold, or as many as a small graph needs. Each leaves some edge to match on."""
    folds, hidden = [], 0
    for number in range(FIFTHS):
        fold = Fold(real, seed, number)
        if hidden < _ENOUGH_PAIRS and not fold.is_hidden.all():
            folds.append(fold)
            hidden += int(fold.is_hidden.sum())
    return folds
