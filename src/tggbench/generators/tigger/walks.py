"""Time-respecting random walks over the real events.

Each event gives two arcs. A *visit* is a node in a snapshot where it has an edge. A walk that
arrives at a visit goes on by one of the node's next ``window`` arcs, all strictly later. With
their gaps standardised to z, an arc's weight is exp(-z).
"""

from typing import NamedTuple

import numpy as np

from tggbench.arrays import AnyArray, Floats, Ints
from tggbench.generators.tigger.choosing import draw_columns

END = -1
"""Stands for the next node at a dead end."""


class Walks(NamedTuple):
    """Step ``i`` of a walk goes from column ``i`` to column ``i + 1``."""

    nodes: Ints
    """R x (L + 1), filled with END."""
    times: Ints
    """R x (L + 1). A walk may start at -1, before the first snapshot."""
    steps: Ints
    """Each walk's edges, and one more if it reached END."""


class Seeds(NamedTuple):
    """The distinct first elements of the training walks, and how many arcs start from each."""

    nodes: Ints
    times: Ints
    counts: AnyArray


class WalkIndex:
    """The arcs sorted by visit, that is by source and time."""

    def __init__(self, events: Ints, window: int) -> None:
        snapshots = int(events[:, 2].max()) + 1
        sources, times = events[:, :2].T.ravel(), np.tile(events[:, 2], 2)
        keys, visits, counts = np.unique(
            sources * snapshots + times, return_inverse=True, return_counts=True
        )
        order = np.argsort(visits, kind="stable")
        self.num_arcs = len(order)
        self._leaves = visits[order]
        self._enters = np.roll(visits, len(events))[order]
        self._nodes, self._times = np.divmod(keys, snapshots)
        self._arc_ends = np.cumsum(counts)

        is_first = np.diff(self._nodes, prepend=-1) > 0
        before = np.where(is_first, self._times - 1, np.roll(self._times, 1))
        self.seeds = Seeds(self._nodes, before, counts)

        last_visits = np.searchsorted(self._nodes, self._nodes, side="right") - 1
        self._later_arcs = self._arc_ends[last_visits] - self._arc_ends
        self._weights = self._successor_weights(window)

    def walks(self, arcs: Ints, length: int, rng: np.random.Generator) -> Walks:
        """One walk of at most ``length`` edges from each of ``arcs``, all advanced together."""
        nodes = np.full((len(arcs), length + 1), END)
        times = np.zeros_like(nodes)
        starts = self._leaves[arcs]
        nodes[:, 0], times[:, 0] = self.seeds.nodes[starts], self.seeds.times[starts]
        live = np.arange(len(arcs))
        for column in range(1, length + 1):
            visits = self._enters[arcs]
            nodes[live, column], times[live, column] = self._nodes[visits], self._times[visits]
            goes_on = self._later_arcs[visits] > 0
            if column == length or not goes_on.any():
                break
            live, arcs = live[goes_on], self._successors(visits[goes_on], rng)
        return Walks(nodes, times, (nodes[:, :-1] != END).sum(axis=1))

    def _successors(self, visits: Ints, rng: np.random.Generator) -> Ints:
        slots = self._arc_ends[visits] + draw_columns(self._weights, visits, rng)
        # Ours: any arc of the chosen time. In a dense snapshot the window would otherwise hold
        # the same few neighbours every time.
        chosen = self._leaves[slots]
        arcs: Ints = self._arc_ends[chosen] - 1 - rng.integers(self.seeds.counts[chosen])
        return arcs

    def _successor_weights(self, window: int) -> Floats:
        slots = np.arange(window)
        exists = slots < self._later_arcs[:, None]
        arcs = np.minimum(self._arc_ends[:, None] + slots, self.num_arcs - 1)
        gaps = (self._times[self._leaves[arcs]] - self._times[:, None]) * exists
        count = np.maximum(exists.sum(axis=1, keepdims=True), 1)
        centred = (gaps - gaps.sum(axis=1, keepdims=True) / count) * exists
        spread = np.sqrt((centred**2).sum(axis=1, keepdims=True) / count)
        weights: Floats = np.exp(-centred / np.where(spread > 0, spread, 1)) * exists
        return weights
