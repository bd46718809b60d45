"""The four tests: by id and matched, each on the collapsed graphs and with times."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from tggbench.arrays import Ints
from tggbench.metrics.privacy.copying.alignment import Alignment, Side
from tggbench.metrics.privacy.copying.hidden.cells import Cells
from tggbench.metrics.privacy.copying.hidden.folds import Fold, folds_of
from tggbench.metrics.privacy.copying.hidden.guesses import likely_times
from tggbench.metrics.privacy.copying.hidden.matching import Matcher
from tggbench.metrics.privacy.copying.hidden.overlay import Overlay, Placement
from tggbench.metrics.privacy.copying.hidden.tally import Tally, tally

_LEAST_PAIRS = 20
# In standard deviations. A matching lays like on like more closely than the groups allow for.
_MARGIN_BY_ID, _MARGIN_MATCHED = 3, 4


class HiddenPairs:
    """``sides`` is for the linked nodes of a bipartite original."""

    def __init__(self, real: Side, sides: Ints | None, seed: int) -> None:
        self._real, self._sides, self._seed = real, sides, seed

    @cached_property
    def obstacle(self) -> str | None:
        """Why the original cannot be tested, if so. A 0 would then pass a gate on no evidence."""
        real = self._real
        if len(real.pairs) < _LEAST_PAIRS:
            return f"The original has fewer than {_LEAST_PAIRS} linked pairs to hide."
        itself = Alignment(real, real, np.arange(real.size))
        if not any(found.excess == 1 for found in self._by_id(itself)):
            return "The original is too small or too regular: even a copy would not stand out."
        return None

    def excess(self, given: Alignment) -> float:
        """The largest of the four tests. ``given`` is the matching by id."""
        largest = 0.0
        for found in self.tallies(given):
            largest = max(largest, found.excess)
            if largest == 1:
                break
        return largest

    def tallies(self, given: Alignment) -> Iterator[Tally]:
        """The cheaper come first, and each is computed only when asked for."""
        yield from self._by_id(given)
        sample, real = given.generated, self._real
        times = likely_times(sample, real)
        matchers = [Matcher(sample, fold.shown, given.matching, times) for fold in self._folds]
        timeless, timed = map(Matcher.collapsed, matchers), map(Matcher.with_times, matchers)
        yield self._tally(sample.collapsed, real.collapsed, timeless, _MARGIN_MATCHED)
        yield self._tally(sample, real, timed, _MARGIN_MATCHED)

    @cached_property
    def _folds(self) -> list[Fold]:
        return folds_of(self._real, self._seed)

    def _by_id(self, given: Alignment) -> Iterator[Tally]:
        sample, real, matching = given.generated, self._real, given.matching
        if not (given.real_pairs >= 0).any():
            return
        timeless = [Placement(matching, np.zeros(1, np.int64), matching >= 0)] * len(self._folds)
        yield self._tally(sample.collapsed, real.collapsed, timeless, _MARGIN_BY_ID)
        aligned = (Overlay.of(sample, fold.shown, matching).times for fold in self._folds)
        timed = (Placement(matching, times, matching >= 0) for times in aligned)
        yield self._tally(sample, real, timed, _MARGIN_BY_ID)

    def _tally(self, sample: Side, real: Side, placed: Iterable[Placement], margin: int) -> Tally:
        folds = zip(self._folds, placed, strict=True)
        return tally([Cells(sample, real, *fold).evidence(self._sides) for fold in folds], margin)
