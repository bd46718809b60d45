"""Membership inference: does a sample tell which pairs its generator was trained on?

The bound on epsilon is the one-run audit of Steinke, Nasr and Jagielski (2023), with delta = 0.
"""

import numpy as np
from scipy.special import betaincinv, logit

from tggbench.arrays import Floats, Ints, Mask
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph
from tggbench.metrics.privacy.copying.alignment import Alignment, Side, by_id
from tggbench.metrics.privacy.copying.strategy import LARGE_NOTE, best_alignment, is_large
from tggbench.scores import Scores

AUC, TPR, EPSILON = "privacy/membership_auc", "privacy/membership_tpr", "privacy/epsilon_lower"
HIDDEN_SHARE = 0.2
FALSE_POSITIVE_RATE = 0.01
_ATTACKS, _LISTS = 2, 4
_LEVEL = 0.05 / (_ATTACKS * _LISTS)
# The generator is given the same seed, and its draws must not repeat the coins.
_OWN_STREAM = int.from_bytes(b"audit")


class Membership:
    """Hides each distinct pair by its own coin. Fit on ``training``, then score a sample."""

    def __init__(self, original: TemporalGraph, seed: int) -> None:
        self._real = real = Side(original)
        count, rng = len(real.pairs), np.random.default_rng([seed, _OWN_STREAM])
        self._kept = rng.random(count) >= HIDDEN_SHARE
        if self._kept.all() or not self._kept.any():
            raise InputError(
                f"An audit needs both kept and hidden pairs. It hides each with chance "
                f"{HIDDEN_SHARE}, and seed {seed} hid {count - self._kept.sum()} of this graph's "
                f"{count}. Use a graph with more linked pairs."
            )
        self._tie_order = rng.permutation(count)
        self.training = original.with_events(
            original.events[self._kept[real.pair_of_event]],
            features=original.features,
            labels=original.labels,
            sides=original.sides,
        )

    def score(self, generated: TemporalGraph) -> Scores:
        """The stronger of two attacks: by the given ids, and by the best matching found."""
        kept = self._kept
        note = f"From {kept.sum()} kept and {(~kept).sum()} hidden pairs."
        attacks = [np.zeros(len(kept), np.int64)]
        if generated.num_edges:
            sample = Side(generated)
            # A matching to the training part would know the answer, and find it even in noise.
            tried = by_id(sample, self._real), best_alignment(sample, self._real)
            attacks = [self._snapshots_holding(alignment) for alignment in tried]
            if is_large(sample, self._real):
                note += f" {LARGE_NOTE}"
        auc, tpr = max(attack_strength(evidence, kept) for evidence in attacks)
        result = Scores({AUC: auc, TPR: tpr}, notes={AUC: note, TPR: note})
        if ceiling := self._epsilon(kept.astype(np.int64)):
            result.scores[EPSILON] = max(map(self._epsilon, attacks))
            result.notes[EPSILON] = f"{note} A perfect attack would show {ceiling:.1f}."
        else:
            result.reasons[EPSILON] = (
                f"With {len(kept)} linked pairs, not even a perfect attack could bound epsilon."
            )
        return result

    def _epsilon(self, evidence: Ints) -> float:
        return epsilon_bound(self._kept[np.lexsort((self._tie_order, -evidence))])

    def _snapshots_holding(self, alignment: Alignment) -> Ints:
        pairs = alignment.real_pairs[alignment.generated.pair_of_event]
        return np.bincount(pairs[pairs >= 0], minlength=len(self._kept))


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


def epsilon_bound(is_member: Mask) -> float:
    """What one attack shows, given the truth about its pairs from likeliest member to least.

    Under epsilon-privacy, the odds of a right guess are at most e^epsilon times the coin's. The
    lists of guesses are fixed beforehand, and those of both attacks share the 5% risk.

    >>> round(epsilon_bound(np.arange(1000) < 800), 2), epsilon_bound(np.arange(1000) % 5 > 0)
    (4.34, 0.0)
    """
    count = len(is_member)
    lists = [(is_member[: count // part], 1 - HIDDEN_SHARE) for part in (100, 10, 2)]
    lists.append((~is_member[count - count // 10 :], HIDDEN_SHARE))
    bound = 0.0
    for is_right, by_chance in lists:
        if right := int(is_right.sum()):
            clopper_pearson = betaincinv(right, len(is_right) - right + 1, _LEVEL)
            bound = max(bound, float(logit(clopper_pearson) - logit(by_chance)))
    return bound
