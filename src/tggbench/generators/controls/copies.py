"""Controls that give the original away, plainly or in disguise."""

from typing import Any

import numpy as np

from tggbench.arrays import Floats, Ints, offsets_of
from tggbench.bins import Bins
from tggbench.generators.controls.base import KEEPS_ALL, Control, node_groups
from tggbench.generators.controls.rows import fine_enough
from tggbench.graph import TemporalGraph
from tggbench.interactions import Interactions


class Copy(Control):
    """The original."""

    name = "copy"
    is_random = False
    makes = KEEPS_ALL

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        return self.template.with_fields(counts=None, info=None)


class Shuffle(Control):
    """The original's snapshots in random order."""

    name = "shuffle"
    makes = KEEPS_ALL

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        order = np.random.default_rng(seed).permutation(self.template.num_snapshots)
        return _replay(self.template, order)


class Previous(Control):
    """The real snapshot before each: the baseline for one-step mode."""

    name = "previous"
    is_random = False
    modes = ("one-step",)
    makes = KEEPS_ALL

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        return _replay(self.template, np.maximum(np.arange(self.template.num_snapshots) - 1, 0))


class Relabel(Control):
    """The original with its nodes renamed."""

    name = "relabel"
    makes = KEEPS_ALL
    keeps_node_ids = False

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        real, rng = self.template, np.random.default_rng(seed)
        new_of = np.arange(real.num_nodes)
        for group in node_groups(real):
            new_of[group] = rng.permutation(group)
        old_of = np.argsort(new_of)  # no ties
        fields: dict[str, Any] = {
            "features": None if real.features is None else real.features[:, old_of],
            "labels": real.labels and [real.labels[old] for old in old_of],
            "sides": real.sides,
        }
        if (rows := real.interactions) is not None:
            renamed = rows.replace(sources=new_of[rows.sources], targets=new_of[rows.targets])
            return real.with_interactions(renamed, **fields)
        events, weights = _weighted_rows(real)
        events = np.column_stack([new_of[events[:, :2]], events[:, 2]])
        return real.with_events(events, weights=weights, **fields)


def _replay(real: TemporalGraph, order: Ints) -> TemporalGraph:
    """Snapshot ``t`` is the real one ``order[t]``, with its weights or interactions."""
    features = None if real.features is None else real.features[order]
    if real.interactions is not None and real.bins is not None:
        return real.with_interactions(
            _moved(real.interactions, real.bins, order), features=features
        )
    events, weights = _weighted_rows(real)
    offsets = offsets_of(events[:, 2], real.num_snapshots)
    rows, times = _gathered(offsets[:-1], offsets[1:], order)
    return real.with_events(
        np.column_stack([events[rows, :2], times]),
        weights=None if weights is None else weights[rows],
        features=features,
        labels=real.labels,
        sides=real.sides,
    )


def _weighted_rows(real: TemporalGraph) -> tuple[Ints, Floats | None]:
    return (real.events, None) if real.flows is None else (real.flows.events, real.flows.weights)


def _moved(real: Interactions, bins: Bins, order: Ints) -> Interactions:
    """Each row keeps its time from the start of its snapshot, and wraps round in a shorter one."""
    resolution = fine_enough(real.resolution, bins)
    ticks = real.ticks * int(real.resolution / resolution)
    firsts, stops = bins.tick_ranges(resolution)
    rows, times = _gathered(np.searchsorted(ticks, firsts), np.searchsorted(ticks, stops), order)
    moved = firsts[times] + (ticks[rows] - firsts[order[times]]) % (stops - firsts)[times]
    amounts = None if real.amounts is None else real.amounts[rows]
    ends = real.sources[rows], real.targets[rows]
    return Interactions(*ends, moved, resolution, amounts, real.decimals)


def _gathered(starts: Ints, stops: Ints, order: Ints) -> tuple[Ints, Ints]:
    """The rows of the snapshots in this order, and the new snapshot of each."""
    sizes = (stops - starts)[order]
    times = np.repeat(np.arange(len(order)), sizes)
    return np.arange(len(times)) + (stops[order] - np.cumsum(sizes))[times], times
