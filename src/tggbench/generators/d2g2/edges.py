"""The two edge decoders: p(A_t | e_t, j_t, f), with edges independent given the latents.

Shapes: S snapshots, N nodes, K components. ``inputs`` is [e_t; j_t; f] for each snapshot.
With ``sides``, a pair within one side has probability 0.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tggbench.arrays import Ints
from tggbench.generators.d2g2.batches import Edges
from tggbench.generators.d2g2.latents import mlp
from tggbench.generators.d2g2.sampling import draw_edges

_MAX_EXPONENT = 5.0
_LEAST_RATE = 1e-12
_AMPLE_RATE = 10.0
_FIRST_SPREAD = 0.5


class EdgeFit(NamedTuple):
    """One value for each snapshot."""

    nll: Tensor
    excess_rate: Tensor
    """Rate above 10, which hardly changes a probability but slows the sampler."""


class SparseDecoder(nn.Module):
    """Ours, with weights linear in N. An MLP gives alpha_t and g_t, and node i has U_i, V_i, w_i:

        phi_ik = exp(U_ik) exp(w_i . g_t) exp(alpha_tk) c        psi_ik = exp(V_ik) exp(w_i . g_t)
        rate_ij = sum_k (phi_ik psi_jk + phi_jk psi_ik)          P(edge ij) = 1 - exp(-rate_ij)

    Each exponent is capped by itself. That keeps phi a product of a node's and a step's parts, so
    the likelihood needs matrix products and nothing of size S x N x K.
    """

    level: Tensor
    """c."""

    def __init__(
        self, inputs: int, width: int, nodes: int, sides: Ints | None, rank: int, node_size: int
    ) -> None:
        super().__init__()
        self.mlp = mlp(inputs, width, rank + node_size)
        self.table = nn.Parameter(_FIRST_SPREAD * torch.randn(2, nodes, rank))
        self.loadings = nn.Parameter(torch.randn(nodes, node_size) / node_size)
        self.register_buffer("level", torch.ones(()))
        # Side 0 has only phi, and side 1 only psi.
        roles = (
            torch.ones(2, nodes) if sides is None else torch.tensor(np.stack([1 - sides, sides]))
        )
        self.roles: Tensor
        self.register_buffer("roles", roles.float()[..., None], persistent=False)
        self._terms = rank * (2 if sides is None else 1)

    def start_at(self, density: float) -> None:
        self.level.fill_(-math.log1p(-density) / (self._terms * math.exp(_FIRST_SPREAD**2)))

    def forward(self, inputs: Tensor, edges: Edges) -> EdgeFit:
        """Exact over all pairs: -log p = total rate - sum over edges of log(exp(rate) - 1)."""
        scales, activity = self._step_parts(inputs)
        u, v = self._node_parts()
        rates = _edge_rates(scales, activity, u, v, edges) + _LEAST_RATE
        # The total and the edges' share of it can be large and nearly equal.
        total, own_rates = _total_rate(scales.double(), activity.double(), u.double(), v.double())
        log_odds = (-torch.expm1(-rates)).log().double() + rates.double()
        excess = (own_rates - _AMPLE_RATE).relu().sum(dim=1)
        return EdgeFit(
            total.index_add(0, edges.rows, -log_odds),
            excess.index_add(0, edges.rows, (rates - _AMPLE_RATE).relu().double()),
        )

    def factors(self, inputs: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        """phi and psi of each snapshot in turn, both K x N."""
        u, v = (part.T.double().contiguous() for part in self._node_parts())
        for row in inputs:
            scales, activity = self._step_parts(row)
            yield u * activity * scales[:, None], v * activity

    def draw(self, inputs: Tensor, rng: np.random.Generator) -> Iterator[Ints]:
        for phi, psi in self.factors(inputs):
            yield draw_edges(phi.numpy(), psi.numpy(), rng)

    def _step_parts(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        alpha, g = self.mlp(inputs).tensor_split([self.table.shape[2]], dim=-1)
        return self.level * _capped_exp(alpha), _capped_exp(g @ self.loadings.T)

    def _node_parts(self) -> tuple[Tensor, ...]:
        return (_capped_exp(self.table) * self.roles).unbind()


def _capped_exp(exponent: Tensor) -> Tensor:
    return exponent.clamp(max=_MAX_EXPONENT).exp()


def _edge_rates(scales: Tensor, activity: Tensor, u: Tensor, v: Tensor, edges: Edges) -> Tensor:
    """Most edges recur, so the work in K is done once for each distinct pair."""
    i, j = edges.pairs
    affinity = u.index_select(0, i) * v.index_select(0, j)
    affinity = affinity + u.index_select(0, j) * v.index_select(0, i)
    rates = _entries(scales @ affinity.T, edges.rows, edges.pair_numbers)
    for end in edges.pairs:
        rates = rates * _entries(activity, edges.rows, end.index_select(0, edges.pair_numbers))
    return rates


def _total_rate(scales: Tensor, activity: Tensor, u: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
    """The sum of rate_ij over i < j, and the S x N rates of self pairs that it leaves out."""
    own_rates = activity.square() * (scales @ (u * v).T)
    return (scales * (activity @ u) * (activity @ v)).sum(dim=1) - own_rates.sum(dim=1), own_rates


def _entries(matrix: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    return matrix.flatten().index_select(0, rows * matrix.shape[1] + columns)


class DenseDecoder(nn.Module):
    """As in the authors' code: an MLP with a logit for each pair, here of distinct nodes."""

    sides: Tensor | None

    def __init__(self, inputs: int, width: int, nodes: int, sides: Ints | None) -> None:
        super().__init__()
        self._nodes = nodes
        pairs = nodes * (nodes - 1) // 2
        self.mlp = nn.Sequential(
            *mlp(inputs, width, width), nn.LeakyReLU(), nn.Linear(width, pairs, bias=False)
        )
        self.table = nn.Parameter(torch.zeros(pairs))
        marks = None if sides is None else torch.tensor(sides)
        self.register_buffer("sides", marks, persistent=False)

    def start_at(self, density: float) -> None:
        nn.init.constant_(self.table, math.log(density / (1 - density)))

    def forward(self, inputs: Tensor, edges: Edges) -> EdgeFit:
        logits = self.logits(inputs)
        i, j = edges.pairs
        columns = (j * (j - 1) // 2 + i).index_select(0, edges.pair_numbers)
        nll = functional.softplus(logits).sum(dim=1)
        nll = nll.index_add(0, edges.rows, -_entries(logits, edges.rows, columns))
        return EdgeFit(nll, torch.zeros_like(nll))

    def logits(self, inputs: Tensor) -> Tensor:
        """The pair i < j is at j (j - 1) / 2 + i."""
        logits: Tensor = self.mlp(inputs) + self.table
        if self.sides is None:
            return logits
        first, second = self.sides[self._pairs()]
        return logits.masked_fill(first == second, -math.inf)

    def draw(self, inputs: Tensor, rng: np.random.Generator) -> Iterator[Ints]:
        pairs = self._pairs().T.numpy()
        for row in inputs:
            yield pairs[rng.random(len(pairs)) < self.logits(row).sigmoid().numpy()]

    def _pairs(self) -> Tensor:
        return torch.tril_indices(self._nodes, self._nodes, -1, device=self.table.device).flip(0)
