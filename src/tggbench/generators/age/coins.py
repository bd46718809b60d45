"""The random draws that a snapshot is made of."""

import numpy as np

from tggbench.arrays import AnyArray, Floats, Ints, Mask

# Within these, exp neither overflows nor reaches 0. Above the second, a chance rounds to 1.
_LOGIT_RANGE = (-700.0, 40.0)


class Coins:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def each(self, logits: AnyArray) -> Mask:
        """Independent flips."""
        return self._flip(logits)

    def first(self, logits: AnyArray) -> int | None:
        """Flip in turn until one succeeds."""
        successes = self._flip(logits)
        position = int(successes.argmax())
        return position if successes[position] else None

    def at_least_one(self, logits: AnyArray) -> Ints:
        """The successes of independent flips, given that there is one. Never retries."""
        hazards = np.log1p(np.exp(logits.astype(np.float64).clip(*_LOGIT_RANGE))).cumsum()
        wait = -np.log1p(self._rng.random() * np.expm1(-hazards[-1]))
        first = int(hazards[:-1].searchsorted(wait, side="right"))
        successes = self._flip(logits[first:])
        successes[0] = True
        return first + successes.nonzero()[0]

    def one_hot(self, logits: AnyArray) -> Mask:
        """One column for each row, by the softmax of its logits."""
        winners = (logits + self._rng.gumbel(size=logits.shape)).argmax(axis=1)
        outcomes: Mask = winners[:, None] == np.arange(logits.shape[1])
        return outcomes

    def normal(self, means: AnyArray, spreads: AnyArray) -> Floats:
        drawn: Floats = means + spreads * self._rng.standard_normal(means.shape)
        return drawn

    def _flip(self, logits: AnyArray) -> Mask:
        return logits > self._rng.logistic(size=logits.shape)
