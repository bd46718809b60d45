"""A matching of nodes, together with the real snapshot that each generated one stands for."""

from typing import NamedTuple

import numpy as np

from tggbench.arrays import Floats, Ints, Mask
from tggbench.compiled import jit
from tggbench.metrics.privacy.copying.alignment import Alignment, Side


class Placement(NamedTuple):
    """How a generated graph is laid over the original for a test."""

    matching: Ints
    times: Ints
    is_trusted: Mask
    """The generated nodes whose pairs are tested."""


class Overlay(NamedTuple):
    matching: Ints
    times: Ints
    agreement: float
    """The shared edges beyond chance, scaled so that no snapshot wins by its size alone."""

    @classmethod
    def of(cls, sample: Side, shown: Side, matching: Ints) -> "Overlay":
        """Each generated snapshot takes the real one that agrees best under the matching."""
        pairs = Alignment(sample, shown, matching).real_pairs[sample.pair_of_event]
        sizes = np.diff(sample.offsets)
        densities = sizes / (sample.size * (sample.size - 1) / 2)
        times = own_times(sample, shown)
        real_sizes = np.diff(shown.offsets)
        agreement = _align(
            times, sample.offsets, pairs, densities, real_sizes, *shown.times_by_pair
        )
        return cls(matching, times, agreement)


def own_times(sample: Side, real: Side) -> Ints:
    return np.arange(sample.snapshots).clip(max=real.snapshots - 1)


@jit
def _align(
    chosen: Ints,
    offsets: Ints,
    pairs: Ints,
    densities: Floats,
    real_sizes: Ints,
    starts: Ints,
    times: Ints,
) -> float:
    """Only snapshots that share an edge compete. With none, ``chosen`` stays as it is."""
    shared, rivals = np.zeros_like(real_sizes), np.empty_like(real_sizes)
    total = 0.0
    for snapshot in range(len(chosen)):
        count = 0
        for pair in pairs[offsets[snapshot] : offsets[snapshot + 1]]:
            if pair >= 0:
                for entry in range(starts[pair], starts[pair + 1]):
                    if shared[times[entry]] == 0:
                        rivals[count] = times[entry]
                        count += 1
                    shared[times[entry]] += 1
        best, own = -np.inf, chosen[snapshot]
        for time in rivals[:count]:
            fit = shared[time] - densities[snapshot] * real_sizes[time]
            fit /= np.sqrt(real_sizes[time])
            if fit > best or (fit == best and time == own):
                best, chosen[snapshot] = fit, time
            shared[time] = 0
        if count:
            total += best * np.sqrt(offsets[snapshot + 1] - offsets[snapshot])
    return total
