"""The forecast gain: how much of what the real past teaches, a generated graph teaches too."""

from functools import cached_property

import numpy as np
from scipy.special import expit

from tggbench.arrays import Floats
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph, linked_part
from tggbench.metrics.utility.forecast_cases import FEATURES, MAX_SNAPSHOTS, Cases, draw_cases
from tggbench.metrics.utility.sides import with_sides_of
from tggbench.scores import Scores

NAME = "utility/forecast_gain"
LEAST_TEST_CASES = 100
LEAST_REAL_GAIN = 0.01
PENALTY = 15.0
LUCK = 14.0
"""The fall in the summed log loss that a fit must exceed to be believed."""
_COIN_BRIER = 0.25
_MAX_STEPS, _TOLERANCE = 100, 1e-6
_TRAINING, _TEST = 1, 2
_SAMPLED = f"A seeded estimate, from at most {MAX_SNAPSHOTS:,} snapshots of each part and task."
_NOTHING_LEARNED = "The generated graph taught the forecaster nothing beyond luck."


def default_cut(snapshots: int) -> int:
    """The first snapshot that is tested on."""
    return snapshots * 4 // 5


class ForecastGain:
    """Trains on a graph's snapshots before ``cut``, and tests on the original's from there on.

    The score is the fall in the Brier score, as a share of the fall that the original gives.
    """

    def __init__(self, original: TemporalGraph, seed: int = 0, cut: int | None = None) -> None:
        snapshots = original.num_snapshots
        if cut is not None and not 0 < cut < snapshots:
            raise InputError(
                f"The cut must leave snapshots on both sides; it is {cut} of {snapshots}."
            )
        self.cut = default_cut(snapshots) if cut is None else cut
        self._original, self._seed = original, seed

    def score(self, generated: TemporalGraph) -> Scores:
        if (count := sum(map(len, self._test))) < LEAST_TEST_CASES:
            reason = (
                f"The original's last snapshots give {count} test cases, "
                f"and a forecast needs {LEAST_TEST_CASES}."
            )
            return Scores(reasons={NAME: reason})
        real_gain, real_is_sampled = self._real
        training = self._training(generated)
        weights = [fit_forecaster(cases) for cases in training]
        gain = self._gain(weights)
        result = Scores(values={NAME: {"original": real_gain, "generated": gain}})
        if real_gain < LEAST_REAL_GAIN:
            result.reasons[NAME] = (
                "The original's own past hardly forecasts its last snapshots, so there is "
                "nothing to compare with."
            )
            return result
        result.scores[NAME] = min(1.0, max(0.0, gain / real_gain))
        notes = [] if np.any(weights) else [_NOTHING_LEARNED]
        if real_is_sampled or any(cases.is_sampled for cases in training + self._test):
            notes.append(_SAMPLED)
        if notes:
            result.notes[NAME] = " ".join(notes)
        return result

    @cached_property
    def _test(self) -> list[Cases]:
        return draw_cases(self._original, self.cut, np.random.default_rng([self._seed, _TEST]))

    @cached_property
    def _real(self) -> tuple[float, bool]:
        """The original's gain, and whether its training left snapshots out."""
        training = self._training(self._original)
        gain = self._gain([fit_forecaster(cases) for cases in training])
        return gain, any(cases.is_sampled for cases in training)

    def _training(self, graph: TemporalGraph) -> list[Cases]:
        early = linked_part(graph, min(self.cut, graph.num_snapshots))
        rng = np.random.default_rng([self._seed, _TRAINING])
        return draw_cases(with_sides_of(self._original, early), 1, rng)

    def _gain(self, weights: list[Floats]) -> float:
        tasks = zip(self._test, weights, strict=True)
        errors = np.concatenate([expit(test.features @ w) - test.is_edge for test, w in tasks])
        return _COIN_BRIER - float(np.square(errors).mean())


def fit_forecaster(cases: Cases) -> Floats:
    """The weights of a penalised logistic model, or zeros if luck could have fitted as well."""
    if not len(cases):
        return np.zeros(FEATURES)
    signed = np.where(cases.is_edge[:, None], cases.features, -cases.features)
    weights = _minimise(signed)
    fall = len(cases) * np.log(2) - _log_loss(signed, weights)
    return weights if fall > LUCK else np.zeros(FEATURES)


def _log_loss(signed: Floats, weights: Floats) -> float:
    return float(np.logaddexp(0, -(signed @ weights)).sum())


def _minimise(signed: Floats) -> Floats:
    """Newton's method. ``signed`` holds the features, negated for the absent pairs."""

    def objective(weights: Floats) -> float:
        return _log_loss(signed, weights) + PENALTY * float(weights @ weights)

    weights = np.zeros(FEATURES)
    for _ in range(_MAX_STEPS):
        miss = expit(-(signed @ weights))
        slope = 2 * PENALTY * weights - miss @ signed
        curvature = 2 * PENALTY * np.eye(FEATURES) + (signed.T * (miss * (1 - miss))) @ signed
        step, before = np.linalg.solve(curvature, slope), objective(weights)
        while np.abs(step).max() > _TOLERANCE and objective(weights - step) > before:
            step /= 2
        weights = weights - step
        if np.abs(step).max() <= _TOLERANCE:
            break
    return weights
