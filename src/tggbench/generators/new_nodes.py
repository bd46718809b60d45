"""Nodes that stand for no real one."""

from collections.abc import Sequence

import numpy as np

from tggbench.arrays import Ints
from tggbench.graph import TemporalGraph, renamed


def sides_of(graph: TemporalGraph) -> Ints:
    """Each node's side. Without sides, all are on side 0."""
    return np.zeros(graph.num_nodes, np.int64) if graph.sides is None else graph.sides


def side_sizes(graph: TemporalGraph) -> Ints:
    """The nodes on each side: one number, or two."""
    if graph.sides is None:
        return np.array([graph.num_nodes])
    return np.bincount(graph.sides, minlength=2)


def new_ids(count: int, real_ids: Sequence[str]) -> list[str]:
    """Numbered ids, under a prefix that no real id has.

    >>> new_ids(2, ["a", "new-7"])
    ['new-new-0', 'new-new-1']
    """
    prefix = "new-"
    while any(real.startswith(prefix) for real in real_ids):
        prefix += "new-"
    return [f"{prefix}{number}" for number in range(count)]


def under_new_ids(sample: TemporalGraph, seed: int) -> TemporalGraph:
    """Numbered in random order.

    The order also depends on the sample under its old ids, or anyone with the seed could undo it.
    """
    return renamed(sample, np.random.default_rng([seed, int(sample.fingerprint, 16)]))
