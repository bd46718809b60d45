"""The time to the next node, given that node: a mixture of C log-normals.

    F(x) = sum_c pi_c Phi((ln x - mu_c) / sigma_c),    (pi, mu, ln sigma) = MLP([h ; e_next])

Ours: gaps are whole snapshots, so a gap has the probability F(gap + 1/2) - F(gap - 1/2), with 0 as
the lower end for a gap of 1. The authors score the density, which grows without bound as
components shrink onto the integers.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from tggbench.arrays import Ints
from tggbench.generators.tigger.choosing import draw_columns
from tggbench.graph import MAX_SNAPSHOTS

HIDDEN = 100
_LOG_SCALES = (-5.0, 3.0)
_LEAST_PROBABILITY = 1e-30
_FAR_BELOW = -40.0  # in standard deviations


class GapMixture(nn.Module):
    log_mean: Tensor
    log_spread: Tensor

    def __init__(self, state_size: int, node_size: int, components: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(state_size + node_size, HIDDEN)
        self.output = nn.Linear(HIDDEN, 3 * components)
        self.register_buffer("log_mean", torch.zeros(()))
        self.register_buffer("log_spread", torch.ones(()))

    def standardise_by(self, gaps: Tensor) -> None:
        logs = gaps.double().log()
        self.log_mean.fill_(logs.mean())
        self.log_spread.fill_(logs.std() if gaps.min() < gaps.max() else 1.0)

    def forward(self, states: Tensor, next_vectors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The weights, means and scales of ln(gap), each S x C."""
        hidden = self.hidden(torch.cat([states, next_vectors], dim=1)).relu()
        logits, means, log_scales = self.output(hidden).chunk(3, dim=1)
        scales = log_scales.clamp(*_LOG_SCALES).exp()
        return logits.softmax(1), self.log_mean + self.log_spread * means, self.log_spread * scales

    def log_probability(self, states: Tensor, next_vectors: Tensor, gaps: Tensor) -> Tensor:
        weights, means, scales = self(states, next_vectors)
        gaps = gaps.double()[:, None]  # the ends of a long gap's interval are very close in log
        upper = ((gaps + 0.5).log() - means) / scales
        lower = torch.where(gaps > 1, ((gaps - 0.5).log() - means) / scales, _FAR_BELOW)
        # Taken in the nearer tail, so that the difference does not cancel.
        side = torch.where(lower > 0, 1.0, -1.0).double() / math.sqrt(2)
        masses = (torch.erfc(side * lower) - torch.erfc(side * upper)).abs() / 2
        total: Tensor = (weights * masses).sum(dim=1)
        return total.clamp_min(_LEAST_PROBABILITY).log().float()

    def draw(self, states: Tensor, next_vectors: Tensor, rng: np.random.Generator) -> Ints:
        weights, means, scales = (part.numpy() for part in self(states, next_vectors))
        rows = np.arange(len(weights))
        chosen = rows, draw_columns(weights, rows, rng)
        logs = means[chosen] + scales[chosen] * rng.standard_normal(len(rows))
        gaps = np.exp(np.clip(logs, 0, math.log(MAX_SNAPSHOTS + 1)))
        rounded: Ints = np.rint(gaps).astype(np.int64)
        return rounded
