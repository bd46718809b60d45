"""Fresh walks for each training step, packed without padding."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from tggbench.arrays import Ints
from tggbench.generators.tigger.settings import TiggerSettings
from tggbench.generators.tigger.walks import END, WalkIndex, Walks

_LEAST_BATCHES = 10


class WalkBatch(NamedTuple):
    """S steps in the order of a ``PackedSequence``: all first steps, all second steps, ..."""

    nodes: torch.Tensor
    times: torch.Tensor
    next_nodes: torch.Tensor
    gaps: torch.Tensor
    """To the next node, for the steps in ``moves`` alone."""
    moves: torch.Tensor
    """The positions of the steps that do not go to END."""
    sizes: tuple[int, ...]
    """How many walks have a first step, a second, ..."""


def packed(walks: Walks) -> WalkBatch:
    order = np.argsort(-walks.steps, kind="stable")
    nodes, times = walks.nodes[order].T, walks.times[order].T
    is_step = nodes[:-1] != END
    next_nodes = nodes[1:][is_step]
    moves = np.flatnonzero(next_nodes != END)
    return WalkBatch(
        nodes=torch.from_numpy(nodes[:-1][is_step]),
        times=torch.from_numpy(times[:-1][is_step]),
        next_nodes=torch.from_numpy(next_nodes),
        gaps=torch.from_numpy(np.diff(times, axis=0)[is_step][moves]),
        moves=torch.from_numpy(moves),
        sizes=tuple(size for size in is_step.sum(axis=1).tolist() if size),
    )


class Epochs:
    """Endless batches. Each epoch starts its walks from distinct arcs."""

    def __init__(
        self, index: WalkIndex, settings: TiggerSettings, rng: np.random.Generator
    ) -> None:
        self._index, self._length, self._rng = index, settings.walk_length, rng
        self._walks = min(index.num_arcs, settings.walks_per_epoch or index.num_arcs)
        # In full batches, a small graph would get too few steps to learn anything.
        wanted = max(math.ceil(self._walks / settings.batch_size), _LEAST_BATCHES)
        self.batches_per_epoch = min(wanted, self._walks)

    def __iter__(self) -> Iterator[WalkBatch]:
        while True:
            for arcs in np.array_split(self._starts(), self.batches_per_epoch):
                yield self._batch(arcs)

    def typical_gaps(self) -> torch.Tensor:
        return self._batch(self._starts()[:2000]).gaps

    def _starts(self) -> Ints:
        return self._rng.choice(self._index.num_arcs, self._walks, replace=False)

    def _batch(self, arcs: Ints) -> WalkBatch:
        return packed(self._index.walks(arcs, self._length, self._rng))
