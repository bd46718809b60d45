"""Each head's two offsets by maximum likelihood, so that expected counts equal observed ones.

A small error in the rate of new edges is multiplied by the number of absent pairs, and compounds
over a series. So the offsets are fitted before training, and again after it.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from tggbench.generators.age.batches import Pair
from tggbench.generators.age.heads import Flips
from tggbench.generators.age.network import Network

MOST_LOGITS = 2**25
_MOST_ITERATIONS = 20
_TOLERANCE = 0.02
# A weak prior, for when the data have no finite optimum: no old edge is ever kept, for example.
_PRIOR_PRECISION = 0.01


@torch.no_grad()
def calibrate(
    network: Network, pairs: Sequence[Pair], rng: np.random.Generator, *, is_untrained: bool
) -> None:
    """Uses a random part of ``pairs`` if they have over ``MOST_LOGITS`` logits."""
    network.eval()
    predictions, held = [], 0
    for position in rng.permutation(len(pairs)):
        predictions.append(network([pairs[position]])[0].flips)
        held += sum(flips.logits.numel() for flips in predictions[-1].values())
        if held > MOST_LOGITS:
            break
    for name, head in network.heads().items():
        tables = [prediction[name] for prediction in predictions]
        observed = sum((_counts(flips) for flips in tables), torch.zeros(2, dtype=torch.float64))
        guess = _observed_rates(tables, observed) if is_untrained else torch.zeros_like(observed)
        head.offsets.add_(_most_likely_shift(tables, observed, guess).float())


def _counts(flips: Flips) -> Tensor:
    return torch.tensor([len(flips.chosen), int(torch.isin(flips.chosen, flips.old).sum())])


def _observed_rates(tables: Sequence[Flips], observed: Tensor) -> Tensor:
    """The offsets that give the rates of adding and keeping, if no line is conditioned."""
    options = sum(int(flips.logits.isfinite().sum()) for flips in tables)
    old = sum(len(flips.old) for flips in tables)
    add = ((observed[0] - observed[1] + 0.5) / (options - old + 1)).logit()
    keep = ((observed[1] + 0.5) / (old + 1)).logit() if old else add
    return torch.stack([add, keep - add])


def _most_likely_shift(tables: Sequence[Flips], observed: Tensor, guess: Tensor) -> Tensor:
    """Newton's method. The log-likelihood is concave, and its Hessian is minus the covariance."""
    shift = guess
    for _ in range(_MOST_ITERATIONS):
        gradient = observed - _PRIOR_PRECISION * (shift - guess)
        curvature = _PRIOR_PRECISION * torch.eye(2, dtype=torch.float64)
        for flips in tables:
            expected, covariance = flips.shifted(shift.float()).moments()
            gradient, curvature = gradient - expected, curvature + covariance
        step = torch.linalg.solve(curvature, gradient)
        length = float(step.abs().max())
        shift = shift + step / max(length, 1)
        if length < _TOLERANCE:
            break
    return shift
