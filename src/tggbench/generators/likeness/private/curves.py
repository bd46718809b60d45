"""Degree curves: for each band, the mean number of nodes whose degree reaches into it.

Each group has a usual curve. A snapshot's own is that, moved towards its own noisy bands so far as
those can be trusted.
"""

import numpy as np
from scipy.optimize import isotonic_regression

from tggbench.arrays import Floats, Ints
from tggbench.generators.likeness.private.answers import Answers, Noisy, band_cuts

_DISPERSIONS = np.r_[0, 2.0 ** np.arange(-5, 6)]
"""How much a snapshot's curve may vary, as a multiple of what chance alone would give."""
_CLEAR = 3
"""The mean square, in deviations, that bands must have for a curve to go on through them."""
_TOP_SHARE = 0.8
"""The snapshots of a group that are taken to reach its usual highest degree."""
_GROWTH = 0.9
"""The power of its edges by which a snapshot's nodes grow, while most nodes are idle."""
_NEXT_BAND = 0.05
"""The chance that a node goes on into a band where none is expected."""


def curves_of(answers: Answers, side: int, stubs: Floats, nodes: int) -> Floats:
    """One for each snapshot, which should have about so many ``stubs``."""
    cuts, (bands, deviation), tops = band_cuts(answers.public), answers["bands"], answers["busiest"]
    bands, widths = bands[:, side], np.diff(cuts)
    expected = np.zeros(bands.shape)
    for number in range(answers.plan.groups):
        members = answers.plan.group == number
        root = np.sqrt(members.sum())
        top = tops.values[members, side].mean() - tops.deviation / root
        usual = _usual(Noisy(bands[members].mean(axis=0), deviation / root), cuts, top, nodes)
        expected[members] = [resized(usual, cuts, total, nodes) for total in stubs[members]]
    surprises = Noisy(bands - expected * widths, deviation)
    moved = expected + _trusted(surprises, expected, widths, nodes) / widths
    return np.array([_falling(curve, widths, nodes) for curve in moved])


def resized(curve: Floats, cuts: Ints, stubs: float, nodes: int) -> Floats:
    """A larger snapshot has more nodes while many are idle, and higher degrees once few are."""
    active = max(curve[0], 1e-6)
    further = np.r_[0, np.cumsum(curve[1:] * np.diff(cuts)[1:])]
    growth = max(stubs, 1e-3) / (active + further[-1])
    more_nodes = min(growth ** (_GROWTH * (1 - active / max(nodes, 1))), nodes / active + 1e-9)
    # Every active node has its first stub, so only the further ones stretch.
    stretch = max((stubs / more_nodes - active) / max(further[-1], 1e-9), 0.05)
    stretched = stretch * np.interp(1 + (cuts[1:] - 1) / stretch, cuts[1:], further)
    return np.asarray(more_nodes * np.r_[active, np.diff(stretched) / np.diff(cuts)[1:]])


def _usual(bands: Noisy, cuts: Ints, top: float, nodes: int) -> Floats:
    """It reaches the degree ``top``, and then ends where the bands sink into the noise."""
    (stubs, deviation), widths = bands, np.diff(cuts)
    of_the_top = np.diff(np.minimum(cuts, top))
    last = np.argmax(np.cumsum(stubs * np.abs(stubs) / deviation**2 - _CLEAR))
    is_clear = (np.arange(len(stubs)) <= last) | (of_the_top > 0)
    curve = _falling(stubs * is_clear / widths, widths, nodes)
    if deviation < nodes / 5:  # Where all nodes may well reach the first bands, they do.
        lacking = np.cumsum(nodes * widths - stubs)
        is_full = lacking < 2 * deviation * np.sqrt(np.arange(1, len(stubs) + 1))
        curve[: np.max(np.flatnonzero(is_full), initial=-1) + 1] = nodes
    return np.asarray(np.maximum(curve, _TOP_SHARE * of_the_top / widths))


def _falling(curve: Floats, widths: Ints, nodes: int) -> Floats:
    fitted = isotonic_regression(curve, weights=widths**2.0, increasing=False)
    return np.asarray(fitted.x.clip(0, nodes))


def _trusted(surprises: Noisy, expected: Floats, widths: Ints, nodes: int) -> Floats:
    """The part of each snapshot's surprise that is likely to be real, as in a Kalman filter.

    By chance alone, the nodes that reach two bands would covary as binomial counts do.
    """
    values, deviation = surprises
    reach = np.maximum(expected, _NEXT_BAND * np.c_[expected[:, :1], expected[:, :-1]].clip(max=1))
    first, second = reach[:, :, None], reach[:, None, :]
    chance = (np.minimum(first, second) - first * second / (nodes + 1)) * np.outer(widths, widths)
    variances, axes = np.linalg.eigh(chance)
    variances, along = variances.clip(0), np.einsum("tbk,tb->tk", axes, values)

    def misfit(dispersion: float) -> float:
        spread = dispersion * variances + deviation**2
        return float(np.sum(np.log(spread) + along**2 / spread))

    real = min(_DISPERSIONS, key=misfit) * variances
    return np.asarray(np.einsum("tbk,tk->tb", axes, along * real / (real + deviation**2)))
