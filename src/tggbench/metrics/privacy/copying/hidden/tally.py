"""Counting the cells that are edges in both graphs, against what their surroundings explain."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from tggbench.arrays import Floats, Ints, Mask
from tggbench.metrics.privacy.copying.hidden.cells import Evidence

_LEAST_ROOM = 20
_LOGIT_STEP = 0.5
_NEWTON_STEPS = 50
_CONVERGED = 1e-3
# Processors round differently, which must not move a cell into another group.
_DECIMALS = 6


class Tally(NamedTuple):
    hits: float
    chance: float
    """The hits that luck could give: their mean, some standard deviations and one more."""
    possible: float

    @property
    def excess(self) -> float:
        """
        >>> Tally(hits=70, chance=40, possible=100).excess, Tally(9, 4, 9).excess
        (0.5, 0.25)
        """
        return max(0.0, self.hits - self.chance) / max(self.possible - self.chance, _LEAST_ROOM)


def tally(parts: Sequence[Evidence], deviations: int) -> Tally:
    """Pool the folds, and group the cells by how likely each graph makes them."""
    cells = Evidence(*map(np.concatenate, zip(*parts, strict=True)))
    if not (cells.is_real & cells.is_generated).any():
        return Tally(0, 1, 0)
    real = _levels(cells.real_features, cells.is_real, cells.weights)
    generated = _levels(cells.generated_features, cells.is_generated, cells.weights)
    _, groups = np.unique(real * (generated.max() + 1) + generated, return_inverse=True)
    return count(cells, groups, deviations)


def count(cells: Evidence, groups: Ints, deviations: int) -> Tally:
    """By chance, a group's real and generated edges fall on its cells independently."""
    y, s, weights = cells.is_real, cells.is_generated, cells.weights
    sizes, real, generated = (np.bincount(groups, column) for column in (weights, y, s))
    p, q = real / sizes, generated / sizes
    # The cells of one pair tend to hit or miss together, so they are fewer trials than they seem.
    surprises = (y - p[groups]) * (s - q[groups])
    of_pairs = np.bincount(np.unique(cells.pairs, return_inverse=True)[1], surprises)
    widening = max(1.0, np.sum(of_pairs**2) / max(np.sum(surprises**2), 1e-12))
    variance = widening * np.sum(sizes * p * (1 - p) * q * (1 - q))
    # A group's size is an estimate where its empty cells were sampled.
    variance += np.sum((p * q) ** 2 * np.bincount(groups, weights * (weights - 1)))
    chance = np.sum(sizes * p * q) + deviations * np.sqrt(variance) + 1
    possible = np.minimum(real, generated).sum() + cells.inactive.sum(axis=0).min()
    return Tally(float(np.sum(y & s)), float(chance), float(possible))


def _levels(features: Floats, is_edge: Mask, weights: Floats) -> Ints:
    scaled = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-9)
    logits = fitted_logits(np.column_stack([np.ones(len(scaled)), scaled]), is_edge, weights)
    levels = np.floor((logits / _LOGIT_STEP).round(_DECIMALS)).astype(np.int64)
    return np.asarray(levels - levels.min())


def fitted_logits(x: Floats, y: Mask, weights: Floats) -> Floats:
    """Logistic regression with a ridge of 1, by Newton's method. Column 0 is the intercept's."""

    def loss(w: Floats) -> float:
        z = x @ w
        return float(weights @ (np.maximum(z, 0) + np.log1p(np.exp(-abs(z))) - y * z) + w @ w / 2)

    w = np.zeros(x.shape[1])
    w[0] = np.log((weights @ y + 1) / (weights @ ~y + 1))
    lowest = loss(w)
    for _ in range(_NEWTON_STEPS):
        p = expit(x @ w)
        curvature = x.T @ (x * (weights * p * (1 - p))[:, None]) + np.eye(len(w))
        step = np.linalg.solve(curvature, x.T @ (weights * (y - p)) - w)
        while abs(step).max() > _CONVERGED and (reached := loss(w + step)) > lowest:
            step /= 2
        w += step
        if abs(step).max() <= _CONVERGED:
            break
        lowest = reached
    return np.asarray(x @ w)
