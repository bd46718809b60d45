"""Distributions over the next node: one softmax, or two in a row for a large graph."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from tggbench.arrays import Ints
from tggbench.generators.tigger.choosing import draw_columns


def grouped(labels: Tensor) -> tuple[list[int], list[int], Tensor]:
    """The distinct labels, how often each occurs, and the order that sorts them."""
    distinct, counts = torch.unique(labels, return_counts=True)
    return distinct.tolist(), counts.tolist(), labels.argsort(stable=True)


class GroupedLinear(nn.Module):
    """A linear map for each group, of which each row gets only its own."""

    def __init__(self, groups: int, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = inputs**-0.5
        self.weight = nn.Parameter(torch.empty(groups, inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(groups, outputs))

    def forward(self, rows: Tensor, groups: Tensor) -> Tensor:
        if not len(rows):
            return self.bias[groups]
        present, counts, order = grouped(groups)
        weights = self.weight.unbind()  # indexing would give each group a gradient of full size
        parts = zip(torch.split(rows[order], counts), present, strict=True)
        products = torch.cat([part @ weights[group] for part, group in parts])
        return products[order.argsort()] + self.bias[groups]  # no ties


class FlatSoftmax(nn.Module):
    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.logits = nn.Linear(inputs, classes)
        self.num_groups, self.logits_per_step = 1, classes

    def total_nll(self, states: Tensor, classes: Tensor) -> Tensor:
        return cross_entropy(self.logits(states), classes, reduction="sum")

    def draw(self, states: Tensor, rows: Ints, rng: np.random.Generator) -> Ints:
        """A class for each of ``rows``, which index ``states``."""
        logits = self.logits(states)
        weights = logits.sub_(logits.amax(dim=1, keepdim=True)).exp_()  # in place: it is large
        return draw_columns(weights.numpy(), rows, rng)


class TwoLevelSoftmax(nn.Module):
    """p(class) = p(group) p(class | group), over about sqrt(n) groups of consecutive classes."""

    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self._classes, self._size = classes, math.ceil(math.sqrt(classes))
        groups = math.ceil(classes / self._size)
        self.groups = FlatSoftmax(inputs, groups)
        self.members = GroupedLinear(groups, inputs, self._size)
        self.num_groups, self.logits_per_step = groups, groups + 2 * self._size

    def total_nll(self, states: Tensor, classes: Tensor) -> Tensor:
        groups, members = classes // self._size, classes % self._size
        within = cross_entropy(self._member_logits(states, groups), members, reduction="sum")
        return self.groups.total_nll(states, groups) + within

    def draw(self, states: Tensor, rows: Ints, rng: np.random.Generator) -> Ints:
        groups = self.groups.draw(states, rows, rng)
        keys, shared = np.unique(groups * len(states) + rows, return_inverse=True)
        distinct_groups, distinct_rows = map(torch.from_numpy, np.divmod(keys, len(states)))
        weights = self._member_logits(states[distinct_rows], distinct_groups).softmax(1)
        return groups * self._size + draw_columns(weights.numpy(), shared, rng)

    def _member_logits(self, states: Tensor, groups: Tensor) -> Tensor:
        members = torch.arange(self._size, device=states.device)
        is_spare = members >= (self._classes - groups * self._size)[:, None]
        logits: Tensor = self.members(states, groups)
        return logits.masked_fill(is_spare, -math.inf)
