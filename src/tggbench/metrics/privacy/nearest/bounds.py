"""What makes a float32 DTW a lower bound on the exact one, whichever device computes it.

Each run of a resting state is cut to one state, and a state becomes terms whose dot product with
another's is at most their squared distance.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tggbench.arrays import Floats, Ints, Mask
from tggbench.compiled import jit

Singles: TypeAlias = NDArray[np.float32]

_ROUNDING = 2.0**-22
"""Four times the relative error of one float32 operation."""
_RESTING = 1e-4
"""How far a resting state may drift, as a share of the typical distance between states."""


class Terms(NamedTuple):
    values: Singles
    """N x L x (W + 2), with zeros after each series' end."""
    lengths: Ints


class Bounds:
    """Fitted to N x T x W candidates."""

    def __init__(self, candidates: Singles) -> None:
        # Round the typical state norms are small, and so is their rounding.
        last = candidates[:, -1].astype(np.float64)
        self._centre = np.median(last, axis=0)
        self._drift = _RESTING * float(np.sqrt(last.var(axis=0).sum()))

    def lengths(self, series: Singles) -> Ints:
        """How many states each series has once its rests are cut."""
        return np.asarray(_moving(series, self._drift).sum(axis=1))

    def candidate_terms(self, series: Singles) -> Terms:
        """For each state c: c, |c|^2 less what rounding may add, and 1."""
        moving = _moving(series, self._drift)
        lengths = moving.sum(axis=1)
        return Terms(_terms(series, moving, self._centre, lengths.max()), lengths)

    def query_terms(self, series: Singles) -> Terms:
        """For each state q: -2 q, 1, and |q|^2 less what rounding may add."""
        values, lengths = self.candidate_terms(series)
        return Terms(np.dstack([-2 * values[..., :-2], values[..., -1], values[..., -2]]), lengths)

    def below(self, squares: Floats, cells: int) -> Floats:
        """From DTW over terms, at most the squared distance. No path has over ``cells`` cells."""
        # Each cell of a path adds one rounding, and the drift of both of its states.
        distances = np.sqrt(squares.clip(0) * max(0, 1 - cells * _ROUNDING))
        return np.asarray((distances - 2 * self._drift * np.sqrt(cells)).clip(0) ** 2)


@jit
def _moving(series: Singles, drift: float) -> Mask:
    """N x T: the first state, and each that is further than ``drift`` from the last one chosen."""
    chosen = np.ones(series.shape[:2], np.bool_)
    for node, states in enumerate(series):
        anchor = 0
        for t in range(1, len(states)):
            square = 0.0
            for column in range(states.shape[1]):
                square += (np.float64(states[t, column]) - states[anchor, column]) ** 2
                if square > drift**2:
                    anchor = t
                    break
            chosen[node, t] = anchor == t
    return chosen


@jit
def _terms(series: Singles, moving: Mask, centre: Floats, longest: int) -> Singles:
    count, _, width = series.shape
    terms = np.zeros((count, longest, width + 2), np.float32)
    for node in range(count):
        for place, t in enumerate(np.flatnonzero(moving[node])):
            square = 0.0
            for column in range(width):
                value = series[node, t, column] - centre[column]
                terms[node, place, column] = value
                square += value * value
            terms[node, place, width] = square * (1 - (width + 8) * _ROUNDING)
            terms[node, place, width + 1] = 1
    return terms
