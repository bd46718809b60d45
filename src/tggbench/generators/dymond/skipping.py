"""Drawing only the motifs that appear, where nearly all never do.

A large sample without replacement holds a triple of weight w with probability 1 - exp(-tau * w),
where tau makes these sum to its size. Taking that for the sample's law, and estimating tau, is the
one approximation in our DYMOND. A sample of the whole pool, as of a lone star, needs neither.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tggbench.arrays import Floats, Ints, Mask
from tggbench.generators.dymond.triples import Taken, TriplePool, first_distinct

_PILOT = 2048
_LONGEST_PILOT = 2**18
_REFINEMENTS = 2
_MOST_PROPOSALS_EACH = 10_000


@dataclass(frozen=True)
class _Proposals:
    """Triples from several pools, by the sum of their weights there, each times its factor."""

    parts: Sequence[tuple[TriplePool, float]]

    @property
    def total_weight(self) -> float:
        return sum(factor * pool.total_weight for pool, factor in self.parts)

    def weights(self, keys: Ints) -> Floats:
        return np.asarray(sum(factor * pool.weights(keys) for pool, factor in self.parts))

    def propose(self, count: int, rng: np.random.Generator) -> Ints:
        if len(self.parts) == 1:
            return self.parts[0][0].propose(count, rng)
        masses = np.array([factor * pool.total_weight for pool, factor in self.parts])
        shares = zip(self.parts, rng.multinomial(count, masses / masses.sum()), strict=True)
        return rng.permutation(np.concatenate([pool.propose(n, rng) for (pool, _), n in shares]))


class LargeSample:
    """A sample of ``many`` from a pool, outside ``taken``, that is never listed.

    ``by_centre`` takes more care, for pools in which a few hubs outweigh all other centres.
    """

    def __init__(
        self,
        pool: TriplePool,
        many: int,
        few: int,
        taken: Taken,
        rng: np.random.Generator,
        *,
        is_whole_pool: bool,
        by_centre: bool,
    ) -> None:
        self._pool, self._many, self._taken, self._rng = pool, many, taken, rng
        self._by_centre = by_centre
        self._tau = np.inf if is_whole_pool else self._estimated_tau(few)
        self.visible = self._uniform(few)
        """``few`` of the sample, chosen uniformly."""

    def hidden_rest(self) -> "Unlisted":
        factor, offset = self._rng.integers(2**64, size=2, dtype=np.uint64)
        return Unlisted(self._pool, self._tau, len(self.visible) / self._many, factor, offset)

    def _uniform(self, few: int) -> Ints:
        source = self._cover(self._tau)

        def propose(count: int, rng: np.random.Generator) -> Ints:
            keys = source.propose(count, rng)
            chances = _inclusion(self._tau, self._pool.weights(keys))
            return keys[rng.random(len(keys)) * source.weights(keys) < chances]

        # Where what is available was estimated, there may be fewer than were promised.
        budget = _MOST_PROPOSALS_EACH * (few + 100) if self._taken.unlisted else np.inf
        return first_distinct(propose, few, self._taken, self._rng, budget)

    def _cover(self, tau: float) -> _Proposals:
        """Proposals whose weight is at least each triple's chance, which is below 1 and tau * w.

        Weighted ones suit a thin sample, and even ones a sample that saturates the pool.
        """
        pool, even = self._pool, self._pool.even
        if not self._by_centre or tau == np.inf:
            is_thin = tau * pool.total_weight < even.total_weight
            return _Proposals([(pool, tau) if is_thin else (even, 1.0)])
        has_few = tau * pool.weight_by_centre() < even.weight_by_centre()
        parts = [
            (replace(pool, centre=pool.centre * has_few), tau),
            (replace(even, centre=even.centre * ~has_few), 1.0),
        ]
        return _Proposals([(part, factor) for part, factor in parts if part.num_positive])

    def _estimated_tau(self, few: int) -> float:
        """Solve for it on pilot proposals, weighted and even, which cover the extreme weights.

        Refining adds pilots that suit the last estimate, until its error is below the noise of
        drawing ``few``.
        """
        pilots = [(_Proposals([(pool, 1.0)]), _PILOT) for pool in (self._pool, self._pool.even)]
        keys = [source.propose(count, self._rng) for source, count in pilots]
        tau = self._solved(pilots, np.concatenate(keys))
        for _ in range(_REFINEMENTS * self._by_centre):
            pilots.append((self._cover(tau), int(np.clip(4 * few, _PILOT, _LONGEST_PILOT))))
            keys.append(pilots[-1][0].propose(pilots[-1][1], self._rng))
            tau = self._solved(pilots, np.concatenate(keys))
        return tau

    def _solved(self, pilots: Sequence[tuple[_Proposals, int]], keys: Ints) -> float:
        keys = keys[self._taken.lacks(keys)]
        weights = self._pool.weights(keys)
        density = np.asarray(
            sum(n * (each.weights(keys) / each.total_weight) for each, n in pilots)
        )
        if (1 / density).sum() <= self._many:
            return np.inf
        low, high = self._many / self._pool.total_weight / 2, 40 / weights.min()
        while high > low * 1.001:
            middle = np.sqrt(low * high)
            expected = (_inclusion(middle, weights) / density).sum()
            low, high = (middle, high) if expected < self._many else (low, middle)
        return float(high)


@dataclass(frozen=True)
class Unlisted:
    """The motifs of a large sample that never appear, but keep poorer ones off their triples.

    A random hash of the triple stands in for its lot, so that every question gets the same answer.
    """

    pool: TriplePool
    tau: float
    visible_share: float
    factor: np.uint64
    offset: np.uint64

    def __call__(self, keys: Ints) -> Mask:
        chances = _inclusion(self.tau, self.pool.weights(keys))
        seen = self.visible_share * chances
        lots = ((keys.astype(np.uint64) * self.factor + self.offset) >> np.uint64(11)) / 2**53
        return np.asarray(lots * (1 - seen) < chances - seen)


def _inclusion(tau: float, weights: Floats) -> Floats:
    return np.sign(weights) if tau == np.inf else -np.expm1(-tau * weights)
