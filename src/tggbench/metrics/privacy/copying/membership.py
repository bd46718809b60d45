"""Membership inference: does a sample tell which pairs its generator was trained on?"""

import numpy as np

from tggbench.arrays import Floats, Ints, Mask
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph
from tggbench.metrics.privacy.copying.alignment import Alignment, Side, by_id
from tggbench.metrics.privacy.copying.strategy import LARGE_NOTE, best_alignment, is_large
from tggbench.scores import Scores

MEMBERSHIP = ("privacy/membership_auc", "privacy/membership_tpr")
HIDDEN_SHARE = 0.2
FALSE_POSITIVE_RATE = 0.01
_LEAST_PAIRS = 5


class Membership:
    """Hides a random fifth of the distinct pairs. Fit on ``training``, then score a sample."""

    def __init__(self, original: TemporalGraph, seed: int) -> None:
        real = Side(original)
        count = len(real.pairs)
        if count < _LEAST_PAIRS:
            raise InputError(
                f"An audit hides a fifth of the linked pairs, so it needs at least {_LEAST_PAIRS}; "
                f"this graph has {count}."
            )
        self._hidden = np.random.default_rng(seed).permutation(count) < round(HIDDEN_SHARE * count)
        self.training = original.with_events(
            original.events[~self._hidden[real.pair_of_event]],
            features=original.features,
            labels=original.labels,
            sides=original.sides,
        )
        self._real, self._trained_on = real, Side(self.training)
        self._training_in_real = by_id(self._trained_on, real).matching

    def score(self, generated: TemporalGraph) -> Scores:
        """The stronger of two attacks: by the given ids, and by the best matching found."""
        hidden = int(self._hidden.sum())
        note = f"From {len(self._hidden) - hidden} kept and {hidden} hidden pairs."
        counts = [np.zeros(len(self._hidden), np.int64)]
        if generated.num_edges:
            sample = Side(generated)
            matching = best_alignment(sample, self._trained_on).matching
            in_real = np.where(matching < 0, -1, self._training_in_real[matching])
            tried = by_id(sample, self._real), Alignment(sample, self._real, in_real)
            counts = [self._snapshots_holding(alignment) for alignment in tried]
            if is_large(sample, self._trained_on):
                note += f" {LARGE_NOTE}"
        strongest = max(attack_strength(count, ~self._hidden) for count in counts)
        scores = dict(zip(MEMBERSHIP, strongest, strict=True))
        return Scores(scores, notes=dict.fromkeys(MEMBERSHIP, note))

    def _snapshots_holding(self, alignment: Alignment) -> Ints:
        pairs = alignment.real_pairs[alignment.generated.pair_of_event]
        return np.bincount(pairs[pairs >= 0], minlength=len(self._hidden))


def attack_strength(evidence: Ints, is_member: Mask) -> tuple[float, float]:
    """The ROC curve's area, and its height at 1% false positives. Ties are joined by a line.

    >>> attack_strength(np.array([9, 5, 5, 1]), np.array([True, True, False, False]))
    (0.875, 0.51)
    """
    _, rank = np.unique(-evidence, return_inverse=True)

    def rate(chosen: Mask) -> Floats:
        above = np.cumsum(np.bincount(rank[chosen] + 1, minlength=rank.max() + 2))
        return np.asarray(above / above[-1])

    false, true = rate(~is_member), rate(is_member)
    return float(np.trapezoid(true, false)), float(np.interp(FALSE_POSITIVE_RATE, false, true))
