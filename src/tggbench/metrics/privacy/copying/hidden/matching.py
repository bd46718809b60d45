"""Which matchings to the shown edges are tried, which are kept, and for which nodes."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter

from tggbench.arrays import Ints
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.hidden import guesses
from tggbench.metrics.privacy.copying.hidden.overlay import Overlay, Placement, own_times
from tggbench.metrics.privacy.copying.hidden.voting import anchored, rematch

# Growth is the dearest start, so only the likeliest times get it.
_GROWN = 2
_POLISHES = 4
_WORTH_POLISHING = 1.02


class Matcher:
    """It is never given a hidden edge, so it cannot fit one.

    ``given`` is the matching by id, and ``likely_times`` are guesses at the snapshots' order.
    """

    def __init__(self, sample: Side, shown: Side, given: Ints, likely_times: list[Ints]) -> None:
        self._sides, self._given, self._likely_times = (sample, shown), given, likely_times
        repeats = guesses.unpadded_repeats(sample, shown)
        self._layers = guesses.layered(sample, repeats), guesses.layered(shown, shown.repeats)
        self._layer_times = own_times(*self._layers)

    def with_times(self) -> Placement:
        matching, times, _ = self._best_timed
        return Placement(matching, times, anchored(*self._sides, matching, times))

    def collapsed(self) -> Placement:
        sample, shown = (side.collapsed for side in self._sides)
        timed = self._best_timed.matching
        matching, times, _ = _best(sample, shown, [self._timeless, timed, self._on_layers(timed)])
        # How often a pair recurs tells apart nodes that have the same partners.
        by_repeats = anchored(*self._layers, matching, self._layer_times)
        return Placement(matching, times, anchored(sample, shown, matching, times) | by_repeats)

    @cached_property
    def _timeless(self) -> Ints:
        layers, times = self._layers, self._layer_times
        starts = [
            self._given,
            guesses.by_profile(*layers),
            guesses.by_rhythm(*layers, times),
            guesses.by_growth(*layers, times),
        ]
        found = [rematch(*layers, start, times, by_timing=True) for start in starts]
        return self._on_layers(_best(*layers, found).matching)

    @cached_property
    def _best_timed(self) -> Overlay:
        """A fair matching tells which snapshots correspond, and that improves the matching."""
        sides = self._sides
        best = _best(*sides, [self._given, self._timeless, *self._at_likely_times()])
        for _ in range(_POLISHES):
            rough = rematch(*sides, best.matching, best.times, by_timing=True)
            fine = rematch(*sides, rough, best.times)
            before, best = best, _best(*sides, [best.matching, rough, fine])
            if best.agreement <= _WORTH_POLISHING * before.agreement:
                break
        return best

    def _at_likely_times(self) -> Iterator[Ints]:
        sides = self._sides
        for times in self._likely_times:
            yield rematch(*sides, guesses.by_rhythm(*sides, times), times, by_timing=True)
        for times in self._likely_times[:_GROWN]:
            yield rematch(*sides, guesses.by_growth(*sides, times), times, by_timing=True)

    def _on_layers(self, start: Ints) -> Ints:
        return rematch(*self._layers, start, self._layer_times)


def _best(sample: Side, shown: Side, matchings: Iterable[Ints]) -> Overlay:
    overlays = (Overlay.of(sample, shown, matching) for matching in matchings)
    return max(overlays, key=attrgetter("agreement"))
