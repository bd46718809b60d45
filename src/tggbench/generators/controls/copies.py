"""Controls that give the original away, plainly or in disguise."""

import numpy as np

from tggbench.arrays import Ints, timed
from tggbench.generators.controls.base import Control, node_groups
from tggbench.graph import TemporalGraph


class Copy(Control):
    """The original."""

    name = "copy"
    is_random = False
    makes_features = True

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        return _replay(self.template, np.arange(self.template.num_snapshots))


class Shuffle(Control):
    """The original's snapshots in random order."""

    name = "shuffle"
    makes_features = True

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        order = np.random.default_rng(seed).permutation(self.template.num_snapshots)
        return _replay(self.template, order)


class Previous(Control):
    """The real snapshot before each: the baseline for one-step mode."""

    name = "previous"
    is_random = False
    modes = ("one-step",)
    makes_features = True

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        return _replay(self.template, np.maximum(np.arange(self.template.num_snapshots) - 1, 0))


class Relabel(Control):
    """The original with its nodes renamed."""

    name = "relabel"
    makes_features = True
    keeps_node_ids = False

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        real, rng = self.template, np.random.default_rng(seed)
        new_of = np.arange(real.num_nodes)
        for group in node_groups(real):
            new_of[group] = rng.permutation(group)
        old_of = np.argsort(new_of)  # no ties
        return real.with_events(
            np.column_stack([new_of[real.events[:, :2]], real.events[:, 2]]),
            features=None if real.features is None else real.features[:, old_of],
            labels=real.labels and [real.labels[old] for old in old_of],
            sides=real.sides,
        )


def _replay(real: TemporalGraph, order: Ints) -> TemporalGraph:
    return real.with_events(
        timed([real.snapshot(t) for t in order.tolist()]),
        features=None if real.features is None else real.features[order],
        labels=real.labels,
        sides=real.sides,
    )
