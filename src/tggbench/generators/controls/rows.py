"""Giving a control's snapshots their interactions, where the original has them."""

from fractions import Fraction
from typing import Any

import numpy as np

from tggbench.arrays import Ints
from tggbench.bins import Bins
from tggbench.graph import TemporalGraph
from tggbench.interactions import Interactions


def with_edges_moved(
    real: TemporalGraph, before: Ints, after: Ints, **fields: Any
) -> TemporalGraph:
    """Each real edge of ``before`` becomes that of ``after``, end for end, with its rows."""
    if (rows := real.interactions) is None or real.bins is None:
        return real.with_events(after, **fields)
    links = np.flatnonzero(rows.sources != rows.targets)
    ends = np.column_stack([rows.sources, rows.targets])
    snapshots = np.searchsorted(real.bins.tick_ranges(rows.resolution)[1], rows.ticks, "right")
    both = np.concatenate([before, np.column_stack([ends, snapshots])[links]])
    low, high = np.sort(both[:, :2], axis=1).T  # no ties
    pairs = np.unique(low * real.num_nodes + high, return_inverse=True)[1]
    # An edge's key occurs first in `before`.
    keys = pairs * real.num_snapshots + both[:, 2]
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    edges = firsts[which[len(before) :]]
    is_turned = ends[links, :1] != before[edges, :1]
    ends[links] = np.where(is_turned, after[edges, 1::-1], after[edges, :2])
    moved = rows.replace(sources=ends[:, 0], targets=ends[:, 1])
    return real.with_interactions(moved, **{"features": None, "labels": None} | fields)


def with_random_rows(
    real: TemporalGraph, events: Ints, rng: np.random.Generator, **fields: Any
) -> TemporalGraph:
    """One row for each edge, in either direction and at any time of its snapshot."""
    if real.interactions is None or real.bins is None:
        return real.with_events(events, **fields)
    resolution = fine_enough(real.interactions.resolution, real.bins)
    firsts, stops = real.bins.tick_ranges(resolution)
    sources, targets = rng.permuted(events[:, :2], axis=1).T
    ticks = rng.integers(firsts[events[:, 2]], stops[events[:, 2]])
    rows = Interactions(sources, targets, ticks, resolution)
    return real.with_interactions(rows, features=None, labels=None, **fields)


def fine_enough(resolution: Fraction, bins: Bins) -> Fraction:
    """Divided by ten until every snapshot holds a tick."""
    while not np.subtract(*bins.tick_ranges(resolution)).all():
        resolution /= 10
    return resolution
