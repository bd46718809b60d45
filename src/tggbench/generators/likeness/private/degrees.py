"""Each snapshot's degrees, from the noisy bands of stubs and the noisy highest degrees."""

import numpy as np

from tggbench.arrays import Floats, Ints, apportion
from tggbench.generators.likeness.private.answers import Answers, Noisy, band_cuts
from tggbench.generators.likeness.private.curves import curves_of, resized
from tggbench.generators.likeness.private.denoising import smoothed

_TOP_DOUBT = 0.3
"""The share by which the curves may be wrong about all of the highest degrees."""


def degrees_of(answers: Answers, edges: Ints, counted: Floats, linked: Ints) -> list[list[Ints]]:
    """For each snapshot and side. ``counted`` are the edges that the counts of shape took in."""
    cuts, is_one_sided = band_cuts(answers.public), len(linked) == 1
    ends = 1 + is_one_sided
    stubs, share = ends * edges, (counted / edges.clip(1)).clip(0.01)
    curves = []
    for side, nodes in enumerate(linked):
        seen = zip(curves_of(answers, side, ends * counted, nodes), stubs, strict=True)
        curves.append(np.array([resized(curve, cuts, total, nodes) for curve, total in seen]))

    # Fewer nodes could not hold the edges.
    least = np.sqrt(stubs[:, None] + 0.25 * is_one_sided) + 0.5 * is_one_sided
    least = np.ceil(np.maximum(least, edges[:, None] / linked[::-1].clip(1)))
    active = np.maximum(np.rint([curve[:, 0] for curve in curves]).T, least)
    active = np.minimum(active, np.minimum(linked, stubs[:, None])).astype(np.int64)
    most = active[:, ::-1] - is_one_sided

    sides = []
    for side, own in enumerate(curves):
        rough = [
            _adding_up(_along(own[t], cuts, active[t, side]), stubs[t], most[t, side])
            for t in range(len(edges))
        ]
        values, deviation = answers["busiest"]
        expected = share * [degrees.max(initial=0) for degrees in rough]
        tops = _highest(Noisy(values[:, side], deviation), expected) / share
        sides.append([_whole(*row) for row in zip(rough, tops, stubs, most[:, side], strict=True)])
    return [list(row) for row in zip(*sides, strict=True)]


def _highest(counted: Noisy, expected: Floats) -> Floats:
    """First one factor corrects all snapshots, and then each gets what it has of its own."""
    values, deviation = counted
    weights = expected / deviation**2
    factor = 1 + weights @ (values - expected) / (weights @ expected + _TOP_DOUBT**-2)
    surprises = values - factor * expected
    return np.asarray(factor * expected + smoothed(Noisy(surprises, deviation)) - surprises.mean())


def _along(curve: Floats, cuts: Ints, active: int) -> Floats:
    """So many degrees, evenly spaced along the curve, the highest first."""
    # Within a band the curve falls as steeply as its neighbours allow.
    padded = np.r_[curve[0], curve, 0]
    slack = np.minimum(padded[:-2] - curve, curve - padded[2:]) * (np.diff(cuts) > 1)
    heights = np.column_stack([curve + slack, curve - slack]).ravel()
    heights = np.minimum.accumulate(heights) - 1e-9 * np.arange(len(heights))
    ranks = (np.arange(active) + 0.5) * curve[0] / max(active, 1)
    return np.asarray(np.interp(-ranks, -heights, np.c_[cuts[:-1], cuts[1:]].ravel()).clip(1))


def _adding_up(degrees: Floats, stubs: float, most: float) -> Floats:
    """Stretched so that they are 1 to ``most``, and add up to ``stubs`` if they can."""
    further = degrees - 1 + 1e-3
    for _ in range(8):
        further = np.minimum(further * (stubs - len(degrees)) / (further.sum() + 1e-12), most - 1)
    return np.asarray(1 + further.clip(0))


def _whole(degrees: Floats, top: float, stubs: int, most: int) -> Ints:
    """Whole degrees, the highest as near to ``top`` as the others allow."""
    if not len(degrees) or most < 1:
        return np.empty(0, np.int64)
    top = min(max(round(top), -(-stubs // len(degrees))), most, stubs - len(degrees) + 1)
    further = np.r_[0, _adding_up(degrees[1:], stubs - top, top) - 1]
    whole = np.minimum(1 + apportion(round(further.sum()), further), int(top))
    whole[0] = top
    return whole
