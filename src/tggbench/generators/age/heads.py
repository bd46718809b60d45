"""From the decoder's states to the probabilities of rows, blocks and edges.

Every output weight starts at zero, so an untrained head has only its two ``offsets``.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from tggbench.generators.age.batches import Choices

_TINY = 1e-30


class Flips(NamedTuple):
    """A table of independent coins, and how they fell. See ``Choices``."""

    logits: Tensor
    """Minus infinity in the cells that are no option."""
    chosen: Tensor
    old: Tensor
    at_least_one: bool
    """Each line is conditioned on choosing something."""

    def log_probability(self) -> Tensor:
        hazards = functional.softplus(self.logits).sum(1)
        total = self.logits.flatten().index_select(0, self.chosen).sum() - hazards.sum()
        return total - _chance_of_any(hazards).log().sum() if self.at_least_one else total

    def moments(self) -> tuple[Tensor, Tensor]:
        """The mean and covariance of two counts: the cells chosen, and the old ones among them."""
        chances = self.logits.sigmoid()
        means, variances = self._line_sums(chances), self._line_sums(chances * (1 - chances))
        covariance = torch.zeros(2, 2, dtype=means.dtype, device=means.device)
        if self.at_least_one:
            any_chosen = _chance_of_any(functional.softplus(self.logits).sum(1).double())[:, None]
            means, variances = means / any_chosen, variances / any_chosen
            covariance -= means.T @ (means * (1 - any_chosen))
        of_all, of_old = variances.sum(0)
        covariance += of_old
        covariance[0, 0] += of_all - of_old
        return means.sum(0), covariance

    def shifted(self, offsets: Tensor) -> "Flips":
        """With ``offsets[0]`` added to every logit, and ``offsets[1]`` also to the old ones."""
        logits = _add_to_cells(self.logits + offsets[0], self.old, offsets[1].expand(len(self.old)))
        return self._replace(logits=logits)

    def _line_sums(self, table: Tensor) -> Tensor:
        lines = self.old // table.shape[1]
        of_old = table.new_zeros(len(table)).index_add(0, lines, table.flatten()[self.old])
        return torch.stack([table.sum(1), of_old], 1).double()


class Head(nn.Module):
    def __init__(self, options: int) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.zeros(options))
        self.offsets = nn.Parameter(torch.zeros(2))


class RowHead(Head):
    """Whether a row is non-empty: logit q_i = w . h_i + b_i + [it was in the source] b_keep."""

    def __init__(self, rows: int, width: int) -> None:
        super().__init__(rows)
        self.weight = nn.Parameter(torch.zeros(width))

    def forward(self, hidden: Tensor, choices: Choices) -> Flips:
        logits = (hidden @ self.weight + self.bias)[None]
        return Flips(logits, choices.chosen, choices.old, at_least_one=False).shifted(self.offsets)


class OptionHead(Head):
    """A row's columns or blocks, given its query v_i:

        l_ij = v_i . o_j + b_j + [j was in row i] (b_keep + w . v_i) + log(1 + n_ij) (g . v_i)

    o_j is a learned vector plus a linear map of option j's context. n_ij is column j's degree in
    the rows before i. Attention alone is slow to learn who is already busy, and the snapshots then
    spread over too many nodes. Blocks, and the columns of the ``plain`` variant, have no such term.
    """

    def __init__(self, options: int, width: int, *, at_least_one: bool) -> None:
        super().__init__(options)
        self._at_least_one = at_least_one
        self.degree_weight = nn.Parameter(torch.zeros(width))
        self.own_keys = nn.Parameter(torch.zeros(options, width))
        self.context_weight = nn.Parameter(torch.zeros(width, width))
        self.copy_weight = nn.Parameter(torch.zeros(width))

    def keys(self, contexts: Tensor) -> Tensor:
        # Unscaled, one step on width x width weights would move every logit by several units.
        return torch.addmm(self.own_keys, contexts, self.context_weight / contexts.shape[1] ** 0.5)

    def forward(self, queries: Tensor, contexts: Tensor, choices: Choices) -> Flips:
        size = len(self.bias) // len(choices.groups)
        queries = queries.index_select(0, choices.owners)
        groups = zip(
            torch.split(self.bias + self.offsets[0], size),
            torch.split(queries, choices.groups),
            torch.split(self.keys(contexts), size),
            strict=True,
        )
        parts = [torch.addmm(bias, asking, keys.T) for bias, asking, keys in groups]
        logits = torch.cat(parts) if len(parts) > 1 else parts[0]
        if choices.head_start is not None:
            degrees = _degrees_so_far(choices, choices.head_start.view(-1, size))
            logits = logits.addcmul(degrees.log1p_(), (queries @ self.degree_weight)[:, None])
        copies = (queries @ self.copy_weight + self.offsets[1]).index_select(0, choices.old // size)
        is_option = torch.arange(size, device=logits.device) < choices.limits[:, None]
        logits = torch.where(is_option, _add_to_cells(logits, choices.old, copies), -torch.inf)
        return Flips(logits, choices.chosen, choices.old, self._at_least_one)


def _degrees_so_far(choices: Choices, head_starts: Tensor) -> Tensor:
    """For each cell, its option's head start plus the earlier lines that chose it."""
    hits = head_starts.new_zeros(len(choices.owners), head_starts.shape[1])
    hits.view(-1)[choices.chosen] = 1
    groups = zip(torch.split(hits, choices.groups), head_starts, strict=True)
    return torch.cat([group.cumsum(0) - group + start for group, start in groups])


def _add_to_cells(table: Tensor, cells: Tensor, values: Tensor) -> Tensor:
    return table.flatten().index_add(0, cells, values).view(table.shape)


def _chance_of_any(hazards: Tensor) -> Tensor:
    """1 - prod(1 - p), from the sum of -log(1 - p)."""
    return -torch.expm1(-hazards.clamp(min=_TINY))
