"""A sample's cold events: the real ones, between other nodes and at other times."""

import numpy as np

from tggbench.arrays import Ints
from tggbench.compiled import jit
from tggbench.generators.mtm.transitions import pair_numbers


def draw_cold(
    real: Ints, side_sizes: Ints, reach: int, length: int, rng: np.random.Generator
) -> Ints:
    """Each pair keeps its first sender and gets another pair's receiver, for both directions.

    Its times move together by up to ``reach``, and each alone by up to half of that. They are
    reflected at the ends of the timeline, which has ``length`` moments.
    """
    numbers = pair_numbers(real, int(side_sizes.sum()))
    _, firsts, pair = np.unique(numbers, return_index=True, return_inverse=True)
    senders, receivers = real[firsts, 0], real[firsts, 1]
    for own in (senders < side_sizes[0], senders >= side_sizes[0]):
        receivers[own] = _without_loops(senders[own], rng.permutation(receivers[own]), rng)
    senders, receivers = senders[pair], receivers[pair]
    sources = np.where(real[:, 0] == senders, senders, receivers)

    shifts = rng.integers(-reach, reach + 1, len(firsts))
    jitter = (reach + 1) // 2
    moments = real[:, 2] + shifts[pair] + rng.integers(-jitter, jitter + 1, len(real))
    moments %= 2 * length
    moments = np.minimum(moments, 2 * length - 1 - moments)
    cold = np.column_stack([sources, senders + receivers - sources, moments])
    return cold[np.argsort(moments, kind="stable")]


@jit
def _without_loops(senders: Ints, receivers: Ints, rng: np.random.Generator) -> Ints:
    """No real pair is a loop, so a node with a loop is missing from some pair to swap with."""
    for pair in range(len(senders)):
        node = senders[pair]
        while receivers[pair] == node:
            other = int(rng.random() * len(senders))
            if senders[other] != node and receivers[other] != node:
                receivers[pair], receivers[other] = receivers[other], node
    return receivers
