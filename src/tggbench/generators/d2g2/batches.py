"""Windows of a series as tensors. A batch has B windows of L snapshots: B x L slots, in order."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tggbench.arrays import Floats, Ints, Mask, adjacency
from tggbench.graph import TemporalGraph

_LONGEST_WHOLE_SERIES = 512
_WINDOW = 64
_SLOTS_IN_A_BATCH = 256
_MOST_FIXED_WINDOWS = 16
# A step decodes as many snapshots as these allow.
_DECODED_SNAPSHOTS = (4, 64)
_DECODED_EDGES = 100_000
_DECODED_NODES = 600_000


class Adjacency(NamedTuple):
    """D^-1/2 (A + I) D^-1/2 in CSR form, with a row for each slot and node with an edge in it."""

    slots: Tensor
    nodes: Tensor
    log_degrees: Tensor
    starts: Tensor
    neighbours: Tensor
    weights: Tensor


class Observed(NamedTuple):
    """What the encoders read."""

    visible: Tensor
    """B x L. A window's first snapshot is never hidden."""
    adjacency: Adjacency
    features: Tensor | None
    """Slots x N x D."""


class Edges(NamedTuple):
    """Edge e is in decoded snapshot ``rows[e]``, and joins ``pairs[:, pair_numbers[e]]``."""

    rows: Tensor
    pair_numbers: Tensor
    pairs: Tensor


class Batch(NamedTuple):
    observed: Observed
    slots: Tensor
    """The S slots to decode, whose edges and features follow."""
    edges: Edges
    features: Tensor | None


class Series:
    """A graph, its standardised features, and which of its snapshots training may see."""

    def __init__(
        self, graph: TemporalGraph, features: Floats | None, visible: Mask, window: int | None
    ) -> None:
        self._graph, self._visible = graph, visible
        self._features = None if features is None else torch.tensor(features, dtype=torch.float32)
        snapshots, nodes = graph.num_snapshots, graph.num_nodes
        keys = graph.events[:, 0] * nodes + graph.events[:, 1]
        pair_keys, self._pair_numbers = np.unique(keys, return_inverse=True)
        self._pairs = np.stack(np.divmod(pair_keys, nodes))

        usual = snapshots if snapshots <= _LONGEST_WHOLE_SERIES else _WINDOW
        self.length = min(window or usual, snapshots)
        self._starts = np.flatnonzero(visible[: snapshots - self.length + 1])
        self.windows = max(1, min(_SLOTS_IN_A_BATCH, snapshots) // self.length)
        """In a training batch."""
        affordable = min(_DECODED_EDGES * snapshots // graph.num_edges, _DECODED_NODES // nodes)
        self.decoded = min(int(np.clip(affordable, *_DECODED_SNAPSHOTS)), snapshots)

    @property
    def density(self) -> float:
        """Of the visible snapshots, among the pairs that can have an edge. Always below 1."""
        nodes, sides = self._graph.num_nodes, self._graph.sides
        pairs = nodes * (nodes - 1) // 2 if sides is None else np.prod(np.bincount(sides))
        edges = self._graph.edges_per_snapshot[self._visible]
        return float(edges.sum() / (int(pairs) * len(edges) + 1))

    @cached_property
    def mean_active_nodes(self) -> float:
        events = self._graph.events[self._visible[self._graph.events[:, 2]]]
        active = np.unique(events[:, 2:] * self._graph.num_nodes + events[:, :2])
        return len(active) / int(self._visible.sum())

    def training(self, rng: np.random.Generator) -> Iterator[Batch]:
        """Endless. Each decodes a uniform choice of its visible snapshots."""
        while True:
            starts = rng.choice(self._starts, self.windows)
            slots = np.flatnonzero(self._visible[self._times(starts)])
            yield self.batch(starts, rng.permutation(slots)[: self.decoded])

    def validation(self) -> list[Batch]:
        """Batches that decode hidden snapshots: all of them, unless the windows are many."""
        hidden = _evenly_spaced(np.flatnonzero(~self._visible))
        earliest = np.searchsorted(self._starts, hidden - self.length + 1)
        batches = []
        for start in self._starts[np.unique(earliest.clip(max=len(self._starts) - 1)), None]:
            slots = np.flatnonzero(~self._visible[self._times(start)])
            for first in range(0, len(slots), self.decoded):
                batches.append(self.batch(start, slots[first : first + self.decoded]))
        return batches

    def spread_windows(self) -> Iterator[Observed]:
        """Single windows from all parts of the series."""
        return map(self.observed, _evenly_spaced(self._starts)[:, None])

    def batch(self, starts: Ints, slots: Ints) -> Batch:
        times = self._times(starts)[slots]
        rows, events = self._events_at(times)
        numbers = self._pair_numbers[events]
        is_used = np.zeros(self._pairs.shape[1], bool)
        is_used[numbers] = True
        arrays = rows, is_used.cumsum()[numbers] - 1, self._pairs.compress(is_used, axis=1)
        edges = Edges(*map(torch.from_numpy, arrays))
        return Batch(self.observed(starts), torch.tensor(slots), edges, self._features_at(times))

    def observed(self, starts: Ints) -> Observed:
        is_whole = len(starts) == 1 and self.length == self._graph.num_snapshots
        return self._whole if is_whole else self._observe(self._times(starts))

    @cached_property
    def _whole(self) -> Observed:
        return self._observe(np.arange(self.length))

    def _observe(self, times: Ints) -> Observed:
        visible = self._visible[times]
        slots, events = self._events_at(times)
        ends = self._graph.events[events[visible[slots]], :2]
        matrix = _normalised(slots[visible[slots]], ends, self._graph.num_nodes)
        return Observed(
            torch.tensor(visible).view(-1, self.length), matrix, self._features_at(times)
        )

    def _times(self, starts: Ints) -> Ints:
        return (starts[:, None] + np.arange(self.length)).ravel()

    def _events_at(self, times: Ints) -> tuple[Ints, Ints]:
        """For each edge of these snapshots, its place in ``times`` and its row in the events."""
        firsts = self._graph.offsets[times]
        counts = self._graph.offsets[times + 1] - firsts
        places = np.repeat(np.arange(len(times)), counts)
        return places, np.arange(len(places)) + (firsts + counts - counts.cumsum())[places]

    def _features_at(self, times: Ints) -> Tensor | None:
        return None if self._features is None else self._features[torch.tensor(times)]


def visible_snapshots(graph: TemporalGraph, holdout: float, rng: np.random.Generator) -> Mask:
    """Hides a random share, but not the first snapshot, which has no past, nor the first edge."""
    visible = np.ones(graph.num_snapshots, bool)
    candidates = np.setdiff1d(np.arange(graph.num_snapshots), [0, graph.events[0, 2]])
    visible[rng.permutation(candidates)[: round(holdout * graph.num_snapshots)]] = False
    return visible


def _evenly_spaced(values: Ints) -> Ints:
    count = min(len(values), _MOST_FIXED_WINDOWS)
    return values[np.linspace(0, len(values) - 1, count).astype(np.int64)]


def _normalised(slots: Ints, ends: Ints, nodes: int) -> Adjacency:
    keys, rows = np.unique(slots[:, None] * nodes + ends, return_inverse=True)
    offsets, neighbours, _ = adjacency(rows[:, 0], rows[:, 1], len(keys))
    own = np.arange(len(keys))
    neighbours = np.insert(neighbours, offsets[:-1], own)
    sizes = np.diff(offsets) + 1
    return Adjacency(
        slots=torch.from_numpy(keys // nodes),
        nodes=torch.from_numpy(keys % nodes),
        log_degrees=torch.from_numpy(np.log(sizes)).float(),
        starts=torch.from_numpy(offsets[:-1] + own),
        neighbours=torch.from_numpy(neighbours),
        weights=torch.from_numpy((np.repeat(sizes, sizes) * sizes[neighbours]) ** -0.5).float(),
    )
