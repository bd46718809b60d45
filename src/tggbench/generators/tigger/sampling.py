"""Generating walks from seeds.

Walks with the same past have the same state, so it is computed once for all of them. Each walk
still makes its own draws, which leaves the distribution exactly as it was.
"""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from tggbench.arrays import Ints
from tggbench.generators.tigger.assembly import Crossings
from tggbench.generators.tigger.network import Memory, WalkNetwork
from tggbench.generators.tigger.walks import Seeds

_VALUES_PER_CHUNK = 2**22
_MOST_WALKS_PER_CHUNK = 4096
_LEAST_WALKS_PER_GROUP = 48


class Nodes(Protocol):
    """The nodes that walks move among."""

    num_groups: int
    """A move works through these groups of nodes one by one. A flat choice has one."""

    def inputs(self, nodes: Ints) -> Tensor:
        """What the LSTM reads of each."""

    def move(
        self, states: Tensor, rows: Ints, rng: np.random.Generator
    ) -> tuple[Ints, Ints, Tensor]:
        """Walk ``i`` has the state ``rows[i]``.

        For the walks that do not end: their rows, next nodes, and what the gap is told of those.
        """


def generate_walks(
    network: WalkNetwork,
    among: Nodes,
    seeds: Seeds,
    *,
    walks: int,
    steps: int,
    snapshots: int,
    rng: np.random.Generator,
) -> Crossings:
    """Where ``walks`` walks of up to ``steps`` edges went, their seeds drawn with replacement."""
    drawn = rng.multinomial(walks, seeds.counts / seeds.counts.sum())
    starts = np.repeat(np.arange(len(drawn)), drawn)
    size = min(_VALUES_PER_CHUNK // network.values_per_step, _MOST_WALKS_PER_CHUNK)
    # A chunk reads every group's weights, so small chunks would cost n for each, not sqrt(n).
    size = max(size, _LEAST_WALKS_PER_GROUP * among.num_groups)
    found = [Crossings(np.empty((0, 3), np.int64), np.empty(0, np.int64))]
    for first in range(0, walks, size):
        used, counts = np.unique(starts[first : first + size], return_counts=True)
        chunk = Seeds(seeds.nodes[used], seeds.times[used], counts)
        found += _roll_forward(network, among, chunk, steps, snapshots, rng)
    return Crossings(*map(np.concatenate, zip(*found, strict=True)))


def _roll_forward(
    network: WalkNetwork,
    among: Nodes,
    seeds: Seeds,
    steps: int,
    snapshots: int,
    rng: np.random.Generator,
) -> Iterator[Crossings]:
    nodes, times, counts = seeds
    memory: Memory | None = None
    for _ in range(steps):
        states, memory = network.step(among.inputs(nodes), torch.from_numpy(times), memory)
        rows, targets, vectors = among.move(states, np.repeat(np.arange(len(nodes)), counts), rng)
        arrivals = times[rows] + network.gaps.draw(states[torch.from_numpy(rows)], vectors, rng)
        in_time = arrivals < snapshots
        if not in_time.any():
            return
        shape = len(nodes), int(targets.max()) + 1, snapshots
        paths = np.ravel_multi_index((rows[in_time], targets[in_time], arrivals[in_time]), shape)
        paths, counts = np.unique(paths, return_counts=True)
        rows, targets, times = np.unravel_index(paths, shape)
        yield Crossings(np.column_stack([nodes[rows], targets, times]), counts)
        parents = torch.from_numpy(rows)
        nodes, memory = targets, (memory[0][:, parents], memory[1][:, parents])
