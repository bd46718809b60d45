"""The network's parts. ``kernels`` repeats all but the graph attention, for sampling."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from tggbench.generators.damnets.batching import Hop


class State(NamedTuple):
    h: Tensor
    c: Tensor

    def take(self, positions: Tensor) -> "State":
        return State(self.h.index_select(0, positions), self.c.index_select(0, positions))

    def followed_by(self, other: "State") -> "State":
        return State(torch.cat([self.h, other.h]), torch.cat([self.c, other.c]))


class Cell(nn.Module):
    """An LSTM cell over one state, or a Tree-LSTM cell (Tai et al., 2015) over two.

        i, o, u, f_1, ... = Linear([h_1; ...; x])
        c = sigmoid(i) tanh(u) + sum over k of sigmoid(f_k) c_k,    h = sigmoid(o) tanh(c)

    The authors have an MLP for each gate and tanh forget gates, at many times the cost.
    """

    def __init__(self, width: int, states: int, inputs: int = 0, memory: float = 0.0) -> None:
        """``memory`` is added to the first forget gate's initial bias."""
        super().__init__()
        self.gates = nn.Linear((states + inputs) * width, (3 + states) * width)
        with torch.no_grad():
            self.gates.bias[3 * width : 4 * width] += memory

    def forward(self, states: list[State], *inputs: Tensor) -> State:
        gates = self.gates(torch.cat([*(state.h for state in states), *inputs], dim=1))
        enter, leave, candidate, *forgets = gates.chunk(3 + len(states), dim=1)
        c = enter.sigmoid() * candidate.contiguous().tanh()
        for forget, state in zip(forgets, states, strict=True):
            c = c + forget.sigmoid() * state.c
        return State(leave.sigmoid() * c.tanh(), c)


class GraphAttention(nn.Module):
    """GAT (Velickovic et al., 2018), with the heads side by side.

    z = W x,    out_i = b + sum over j of softmax_j(LeakyReLU(a . z_j + a' . z_i)) z_j
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, width, bias=False)
        self.send = nn.Parameter(nn.init.xavier_uniform_(torch.empty(heads, width // heads)))
        self.receive = nn.Parameter(nn.init.xavier_uniform_(torch.empty(heads, width // heads)))
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, x: Tensor, hop: Hop) -> Tensor:
        senders, receivers, selves = hop
        z = self.project(x).unflatten(1, self.send.shape)
        sent = (z * self.send).sum(2).index_select(0, senders)
        own = (z * self.receive).sum(2).index_select(0, selves)
        scores = functional.leaky_relu(sent + own.index_select(0, receivers), 0.2)
        with torch.no_grad():
            spread = receivers[:, None].expand_as(scores)
            highest = own.scatter_reduce(0, spread, scores, "amax", include_self=False)
        weights = (scores - highest.index_select(0, receivers)).exp()
        totals = torch.zeros_like(own).index_add(0, receivers, weights)
        messages = weights[..., None] * z.index_select(0, senders)
        sums = z.new_zeros(len(selves), *self.send.shape).index_add(0, receivers, messages)
        mixed: Tensor = (sums / totals[..., None]).flatten(1) + self.bias
        return mixed


class CausalLayer(nn.Module):
    """A pre-norm Transformer layer. Unlike torch's own, it needs no length x length mask."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.expand = nn.Linear(width, 4 * width)
        self.contract = nn.Linear(4 * width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        """Blocks x length x width, in and out."""
        projected = self.project(normalised(x)).unflatten(2, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x + self.dropout(self.merge(attended.transpose(1, 2).flatten(2)))
        result: Tensor = x + self.dropout(self.contract(self.expand(normalised(x)).relu()))
        return result


def normalised(x: Tensor) -> Tensor:
    """Layer norm without a gain or a bias, which the linear map after each use makes redundant."""
    return functional.layer_norm(x, x.shape[-1:])


def position_codes(count: int, width: int) -> Tensor:
    """The standard sinusoids of 0, 1, ... The authors' code multiplies where this divides."""
    periods = 10_000 ** (torch.arange(0, width, 2, dtype=torch.float64) / width)
    angles = torch.arange(count)[:, None] / periods
    return torch.cat([angles.sin().float(), angles.cos().float()], dim=1)
