"""Estimates of counts over time, from their noisy values."""

from itertools import pairwise
from math import inf, sqrt

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tggbench.arrays import Floats
from tggbench.generators.likeness.private.answers import Noisy

_WIDTHS = (inf, 16, 4, 1, 0)
"""In snapshots. The mean is found first, and then ever finer detail."""
_IMPULSE = np.eye(1, 257, 128)[0]
_STANDS_OUT = 2.5
"""The multiple of the noise's variance from which detail counts in one place alone."""


def denoised(series: Noisy) -> Floats:
    """Smoothed, with no value below 0 and the same total.

    >>> denoised(Noisy(np.array([500.0, 3, -4, 1, 0, -2, 2, 0]), deviation=3)).round(-1).tolist()
    [500.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    """
    found = smoothed(series)
    # Cutting off the negative values alone would add to the total, so all are lowered alike.
    excess = np.cumsum(-np.sort(-found)) - max(series.values.sum(), 0)
    return np.asarray(np.maximum(found - np.max(excess / np.arange(1, len(found) + 1)), 0))


def smoothed(series: Noisy) -> Floats:
    """Detail of each fineness is kept so far as it is stronger than the noise, here or overall."""
    values, deviation = series
    found = _blurred(values, inf)
    for wide, narrow in pairwise(_WIDTHS):
        detail = _blurred(values, narrow) - _blurred(values, wide)
        noise = (
            deviation**2 * np.square(_blurred(_IMPULSE, narrow) - _blurred(_IMPULSE, wide)).sum()
        )
        here = _blurred(detail**2, 2 * max(narrow, 1)) / _STANDS_OUT
        # A few spikes must not lift the overall strength, nor the luck of a short series.
        luck = 2 * sqrt((narrow + 0.25) / len(values))
        overall = np.minimum(detail**2, 9 * noise).mean() / (1 + luck)
        found += detail * (1 - noise / np.maximum(here, max(overall, noise)))
    return found


def _blurred(values: Floats, width: float) -> Floats:
    if width == inf:
        return np.full(len(values), values.mean())
    return np.asarray(gaussian_filter1d(values, width) if width else values)
