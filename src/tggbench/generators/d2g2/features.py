"""The feature decoder: p(X_t | n_t, j_t, f), with weights linear in N.

An MLP gives a matrix M_t, and node i's outputs are Q_i M_t + bias_i. They are the means of
continuous columns, the logits of binary ones, and the logits of a choice in a one-hot group.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tggbench.generators.d2g2.latents import mlp
from tggbench.generators.neural.features import FeatureScale

_LEAST_VARIANCE = 0.01


class FeatureDecoder(nn.Module):
    def __init__(
        self, inputs: int, width: int, nodes: int, scale: FeatureScale, node_size: int
    ) -> None:
        super().__init__()
        groups = scale.one_hot_group
        single = (groups < 0) & ~scale.is_constant  # a constant column needs no model
        self._continuous = np.flatnonzero(single & ~scale.is_binary).tolist()
        self._binary = np.flatnonzero(single & scale.is_binary).tolist()
        self._groups = [np.flatnonzero(groups == g).tolist() for g in range(groups.max() + 1)]
        self.mlp = mlp(inputs, width, len(groups) * node_size)
        self.loadings = nn.Parameter(torch.randn(nodes, node_size) / node_size)
        self.table = nn.Parameter(torch.zeros(len(groups), nodes))
        self.log_variance = nn.Parameter(torch.zeros(len(self._continuous), 1))

    def forward(self, inputs: Tensor, features: Tensor) -> Tensor:
        """The negative log-likelihood of each snapshot's N x D standardised features."""
        outputs, truth = self.outputs(inputs), features.mT
        variance = self._variance()
        errors = _columns(outputs, self._continuous) - _columns(truth, self._continuous)
        terms = [
            (errors.square() / variance + (2 * math.pi * variance).log()) / 2,
            functional.binary_cross_entropy_with_logits(
                _columns(outputs, self._binary), _columns(truth, self._binary), reduction="none"
            ),
            *(-_columns(outputs, g).log_softmax(dim=1) * _columns(truth, g) for g in self._groups),
        ]
        return torch.stack([term.sum(dim=(1, 2)) for term in terms]).sum(dim=0)

    def outputs(self, inputs: Tensor) -> Tensor:
        """S x D x N: with the nodes last, a few columns are a few long rows."""
        matrices: Tensor = self.mlp(inputs).unflatten(1, (len(self.table), -1))
        return matrices @ self.loadings.T + self.table

    def draw(self, inputs: Tensor) -> Tensor:
        """S x N x D."""
        drawn = self.outputs(inputs)
        means = drawn[:, self._continuous]
        drawn[:, self._continuous] = means + torch.randn_like(means) * self._variance().sqrt()
        drawn[:, self._binary] = drawn[:, self._binary].sigmoid().bernoulli()
        for group in self._groups:
            choices = torch.distributions.OneHotCategorical(logits=drawn[:, group].mT)
            drawn[:, group] = choices.sample().mT  # type: ignore[no-untyped-call]
        return drawn.mT

    def _variance(self) -> Tensor:
        return _LEAST_VARIANCE + self.log_variance.exp()


def _columns(values: Tensor, columns: list[int]) -> Tensor:
    return values.index_select(1, torch.tensor(columns, dtype=torch.int64, device=values.device))
