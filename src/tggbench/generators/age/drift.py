"""Correcting the drift of a sparse network that reads its own output.

Training shows the network only real rows. Its own are spread over more nodes, which it can take for
a quiet period, and a series then settles at the wrong size although every teacher-forced count is
right. So one number, an offset to every row's logit, is fitted by simulation instead.
"""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from tggbench.generators.neural.stepwise import Snapshot, Transition

_ROLLOUT_LENGTH = 10
_FIRST_GAIN = 0.2
_GAIN_HALVES_AFTER = 3
# One rollout that runs away must not throw the offset far off.
_LARGEST_EXCESS = 2.0


def fit_row_offset(
    advance: Callable[[Snapshot, float], Snapshot],
    training: Sequence[Transition],
    rollouts: int,
    rng: np.random.Generator,
) -> float:
    """The offset at which short series from real sources have the training targets' mean size.

    ``advance`` draws a successor under an offset. This is Robbins and Monro's root finding.
    """
    wanted = fmean(len(target.edges) for _, target in training)
    if not wanted:
        return 0.0
    offset = 0.0
    starts = np.resize(rng.permutation(len(training)), rollouts).tolist()
    for number, start in enumerate(starts):
        snapshot, sizes = training[start].source, []
        for _ in range(_ROLLOUT_LENGTH):
            snapshot = advance(snapshot, offset)
            sizes.append(len(snapshot.edges))
        excess = min(fmean(sizes) / wanted - 1, _LARGEST_EXCESS)
        offset -= excess * _FIRST_GAIN / (1 + number / _GAIN_HALVES_AFTER)
    return offset
