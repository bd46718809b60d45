"""The distribution of a node's next features: Gaussian, Bernoulli or categorical by column.

With x the node's previous features and r what the network knows of it, a column's mean or logit is

    B x + b + unit * (MLP([r; x]) + C x)

B, b and the unit are fixed before training, by least squares for a continuous column. So the
network learns the remainder, at a scale near 1. Otherwise a column that is copied exactly, such as
a lag, would need smaller steps than the rest of the network can learn with.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tggbench.arrays import Floats
from tggbench.generators.neural.features import FeatureScale

_LEAST_SPREAD = 0.01
_PRIOR_SLOPE = 0.9


class FeatureHead(nn.Module):
    """Its columns are those of ``scale`` that are not constant."""

    slopes: Tensor
    intercept: Tensor
    unit: Tensor

    def __init__(self, scale: FeatureScale, inputs: int, width: int) -> None:
        super().__init__()
        is_binary = scale.is_binary[~scale.is_constant]
        group = scale.one_hot_group[~scale.is_constant]
        self.continuous: list[int] = np.flatnonzero(~is_binary).tolist()
        self.binary: list[int] = np.flatnonzero(is_binary & (group < 0)).tolist()
        self.one_hot: list[list[int]] = [
            np.flatnonzero(group == number).tolist() for number in np.unique(group[group >= 0])
        ]
        size = len(group)
        self.hidden = nn.Linear(inputs + size, width)
        self.output_weight = nn.Parameter(torch.zeros(width + size, size))
        self.output_bias = nn.Parameter(torch.zeros(size))
        self.log_spread = nn.Parameter(torch.zeros(size))
        self.register_buffer("slopes", torch.zeros(size, size))
        self.register_buffer("intercept", torch.zeros(size))
        self.register_buffer("unit", torch.ones(size))

    def start_from(self, before: Floats, after: Floats) -> None:
        """Fix B, b and the unit from nodes' features before and after a transition."""
        size, continuous = before.shape[1], self.continuous
        inputs = np.column_stack([before, np.ones(len(before))])
        # One imagined observation of each column keeps the solution unique.
        moments = inputs.T @ after + _PRIOR_SLOPE * np.eye(size + 1, size)
        solution = np.linalg.solve(inputs.T @ inputs + np.eye(size + 1), moments)[:, continuous]
        errors = np.sqrt(np.mean((after[:, continuous] - inputs @ solution) ** 2, axis=0))
        self.slopes[:, continuous] = torch.tensor(solution[:-1]).float()
        self.intercept[continuous] = torch.tensor(solution[-1]).float()
        self.unit[continuous] = torch.tensor(errors).float().clamp(min=_LEAST_SPREAD)
        shares = torch.tensor((after.sum(axis=0) + 0.5) / (len(after) + 1)).float()
        self.intercept[self.binary] = shares[self.binary].logit()
        for columns in self.one_hot:
            self.intercept[columns] = shares[columns].log()

    def forward(self, inputs: Tensor, previous: Tensor) -> Tensor:
        """Nodes x columns: means for the continuous columns, and logits for the others."""
        hidden = self.hidden(torch.cat([inputs, previous], 1)).relu_()
        learned = torch.addmm(
            self.output_bias, torch.cat([hidden, previous], 1), self.output_weight
        )
        return torch.addmm(self.intercept, previous, self.slopes).addcmul(self.unit, learned)

    def spreads(self) -> Tensor:
        """The standard deviations of the continuous columns."""
        return (self.unit * self.log_spread.exp()).clamp(min=_LEAST_SPREAD)[self.continuous]

    def log_probability(self, outputs: Tensor, features: Tensor) -> Tensor:
        terms = [
            (outputs[:, columns].log_softmax(1) * features[:, columns]).sum()
            for columns in self.one_hot
        ]
        if self.binary:
            logits = outputs[:, self.binary]
            terms.append((logits * features[:, self.binary] - functional.softplus(logits)).sum())
        if self.continuous:
            spreads = self.spreads()
            errors = (features - outputs)[:, self.continuous] / spreads
            terms.append(-(errors.square() / 2 + (spreads * math.sqrt(math.tau)).log()).sum())
        return torch.stack(terms).sum()
