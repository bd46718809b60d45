"""TIGGER's model of a walk (Gupta et al., AAAI 2022, arXiv 2203.03564).

    code(t)  = [a_0 t + b_0 ; sin(a_k t + b_k)]           Time2Vec
    h_i      = LSTM(h_{i-1}, [e(v_i) ; code(t_i)])        from zero
    v_{i+1}  ~ softmax(W h_i)                             over END and the n nodes
    t_{i+1}  = t_i + gap,  gap ~ mixture(h_i, e(v_{i+1}))   see ``gaps``

S is the number of steps in a batch, and states are S x width.
"""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from tggbench.arrays import Ints
from tggbench.generators.tigger.batching import WalkBatch
from tggbench.generators.tigger.gaps import HIDDEN, GapMixture
from tggbench.generators.tigger.settings import TiggerSettings
from tggbench.generators.tigger.softmax import FlatSoftmax, TwoLevelSoftmax
from tggbench.generators.tigger.walks import END

Memory = tuple[Tensor, Tensor]
"""The LSTM's hidden and cell states, each layers x walks x width."""


class TimeCode(nn.Module):
    """Ours: time runs from 0 to 1, and the frequencies start log-spaced from 1 to pi T."""

    def __init__(self, size: int, snapshots: int) -> None:
        super().__init__()
        self._snapshots = snapshots
        waves = np.geomspace(1, math.pi * snapshots, size - 1).tolist()
        self.frequencies = nn.Parameter(torch.tensor([1.0, *waves]))
        self.phases = nn.Parameter(torch.empty(size).uniform_(-1, 1))

    def forward(self, times: Tensor) -> Tensor:
        angles = (times[:, None] + 1) / self._snapshots * self.frequencies + self.phases
        return torch.cat([angles[:, :1], angles[:, 1:].sin()], dim=1)


class WalkNetwork(nn.Module):
    """What both variants share: the state of a walk, and the gap to its next node."""

    def __init__(self, settings: TiggerSettings, snapshots: int, input_size: int) -> None:
        super().__init__()
        self.time_code = TimeCode(settings.time_size, snapshots)
        self.lstm = nn.LSTM(input_size + settings.time_size, settings.width, settings.layers)
        self.gaps = GapMixture(settings.width, settings.embedding_size, settings.components)
        self.values_per_step = (
            self.lstm.input_size
            + 6 * settings.width * settings.layers
            + HIDDEN
            + 10 * settings.components
        )
        """About how many activations a step of a walk has, for estimates of memory."""

    def states(self, inputs: Tensor, batch: WalkBatch) -> Tensor:
        steps = torch.cat([inputs, self.time_code(batch.times)], dim=1)
        states: Tensor = self.lstm(PackedSequence(steps, torch.tensor(batch.sizes)))[0].data
        return states

    def step(self, inputs: Tensor, times: Tensor, memory: Memory | None) -> tuple[Tensor, Memory]:
        steps = torch.cat([inputs, self.time_code(times)], dim=1)
        states, after = self.lstm(steps[None], memory)
        return states[0], after

    def gap_loss(self, states: Tensor, next_vectors: Tensor, batch: WalkBatch) -> Tensor:
        """Ours: END has no gap, where the authors' code trains on one of 0.1."""
        total = self.gaps.log_probability(states[batch.moves], next_vectors, batch.gaps).sum()
        return -total / len(states)


class TransductiveNetwork(WalkNetwork):
    """Class 0 of the softmax is END, and class ``v + 1`` is node ``v``."""

    def __init__(self, settings: TiggerSettings, snapshots: int, nodes: int) -> None:
        super().__init__(settings, snapshots, settings.embedding_size)
        self.embedding = nn.Embedding(nodes, settings.embedding_size)
        is_flat = settings.node_choice_for(nodes) == "flat"
        kind = FlatSoftmax if is_flat else TwoLevelSoftmax
        self.next_node: FlatSoftmax | TwoLevelSoftmax = kind(settings.width, nodes + 1)
        self.values_per_step += self.next_node.logits_per_step
        self.num_groups = self.next_node.num_groups

    def forward(self, batch: WalkBatch) -> Mapping[str, Tensor]:
        """The negative log-likelihood of a step, and its two parts."""
        states = self.states(self.embedding(batch.nodes), batch)
        node = self.next_node.total_nll(states, batch.next_nodes + 1) / len(states)
        gap = self.gap_loss(states, self.embedding(batch.next_nodes[batch.moves]), batch)
        return {"loss": node + gap, "node": node, "gap": gap}

    def inputs(self, nodes: Ints) -> Tensor:
        vectors: Tensor = self.embedding(torch.from_numpy(nodes))
        return vectors

    def move(
        self, states: Tensor, rows: Ints, rng: np.random.Generator
    ) -> tuple[Ints, Ints, Tensor]:
        nodes = self.next_node.draw(states, rows, rng) - 1
        goes_on = nodes != END
        return rows[goes_on], nodes[goes_on], self.inputs(nodes[goes_on])
