"""The recurrent cell: GConvGRU of Seo et al. (arXiv:1612.07659), with Chebyshev order 2.

With L the rescaled Laplacian of a snapshot, and conv(X) = X W0 + L X W1:

    Z = sigmoid(conv(X) + conv(H) + b)        R = sigmoid(conv(X) + conv(H) + b)
    C = tanh(conv(X) + conv(R * H) + b)       H' = Z * H + (1 - Z) * C

PyG Temporal builds L and multiplies by it six times a snapshot. Here L is built once, L X is
taken for a whole window at once, Z and R share L H, and isolated nodes' rows are passed over.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Tensor, nn

from tggbench.metrics.networks.series import Laplacian, Window

State: TypeAlias = tuple[Tensor, ...]
"""N x W tensors, of which the first is the hidden state H."""
Spread: TypeAlias = Callable[[Tensor, Laplacian], Tensor]
"""``spread``, or something that stands in for it."""

_ROWS_IN_CACHE = 2048


def spread(values: Tensor, laplacian: Laplacian) -> Tensor:
    """The rows ``laplacian.rows`` of L @ values. The others are 0."""
    linked = values.index_select(0, laplacian.rows)
    product: Tensor = _SymmetricProduct.apply(linked, laplacian)  # type: ignore[no-untyped-call]
    return product


class Cell(nn.Module):
    state_size = 1
    """How many tensors a state has."""

    def forward(self, inputs: Tensor, window: Window, state: State) -> list[State]:
        """The state after each snapshot, from L x N x F inputs and the state before them."""
        raise NotImplementedError


class GConvGRU(Cell):
    def __init__(self, num_inputs: int, width: int) -> None:
        super().__init__()
        self.update_and_reset = _Gates(num_inputs, width, count=2)
        self.candidate = _Gates(num_inputs, width, count=1)

    def forward(
        self, inputs: Tensor, window: Window, state: State, spread: Spread = spread
    ) -> list[State]:
        own, union = inputs.flatten(0, 1), window.union
        near = torch.zeros_like(own).index_copy_(0, union.rows, spread(own, union))
        terms = torch.cat([own, near, own.new_ones(len(own), 1)], dim=1)
        (hidden,) = state
        states: list[State] = []
        for given, laplacian in zip(torch.split(terms, len(hidden)), window.snapshots, strict=True):
            gates = self.update_and_reset(given, hidden, laplacian, spread)
            update, reset = gates.sigmoid_().chunk(2, 1)
            candidate = self.candidate(given, hidden * reset, laplacian, spread).tanh_()
            hidden = torch.lerp(candidate, hidden, update)
            states.append((hidden,))
        return states

    @torch.no_grad()
    def isolated(self, inputs: Tensor, hidden: Tensor) -> Tensor:
        """H after L snapshots without edges, from the last L x N x D inputs. The rest are 0."""
        update, reset = self.update_and_reset.isolated_weights(inputs.shape[2]).chunk(2, 1)
        # tanh(x) = 2 sigmoid(2x) - 1, which torch computes three times as fast.
        candidate = 2 * self.candidate.isolated_weights(inputs.shape[2])
        width, after = hidden.shape[1], hidden.clone()
        at_once = _ROWS_IN_CACHE if hidden.is_cpu else len(hidden)

        def gate(weights: Tensor, given: Tensor, state: Tensor) -> Tensor:
            total = torch.addmm(weights[-1], state, weights[:width])
            return (total.addmm_(given, weights[width:-1]) if given.numel() else total).sigmoid_()

        parts = torch.split(after, at_once), torch.split(inputs, at_once, 1)
        for state, series in zip(*parts, strict=True):
            for given in series:
                target = gate(candidate, given, gate(reset, given, state).mul_(state))
                torch.lerp(target.mul_(2).sub_(1), state, gate(update, given, state), out=state)
        return after


class _Gates(nn.Module):
    """conv(X) + conv(H) + b for ``count`` gates side by side."""

    def __init__(self, num_inputs: int, width: int, count: int) -> None:
        super().__init__()

        def glorot(rows: int) -> Tensor:
            return torch.cat(
                [nn.init.xavier_uniform_(torch.empty(rows, width)) for _ in range(count)], dim=1
            )

        bias = torch.zeros(1, count * width)
        self.given = nn.Parameter(torch.cat([glorot(num_inputs), glorot(num_inputs), bias]))
        self.own = nn.Parameter(glorot(width))
        self.near = nn.Parameter(glorot(width))

    def forward(
        self, given: Tensor, hidden: Tensor, laplacian: Laplacian, spread: Spread
    ) -> Tensor:
        """``given`` holds X, L X and a column of ones."""
        total = (given @ self.given).addmm_(hidden, self.own)
        return total.index_add_(0, laplacian.rows, spread(hidden, laplacian) @ self.near)

    def isolated_weights(self, columns: int) -> Tensor:
        """The rows for H, for the last ``columns`` of X, and the bias."""
        num_inputs = len(self.given) // 2
        return torch.cat([self.own, self.given[num_inputs - columns : num_inputs], self.given[-1:]])


class _SymmetricProduct(torch.autograd.Function):
    """L is its own transpose, which spares the sort that a sparse product's gradient takes."""

    @staticmethod
    def forward(context: Any, values: Tensor, laplacian: Laplacian) -> Tensor:
        context.laplacian = laplacian
        return _product(values, laplacian)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _product(gradient, context.laplacian), None


def _product(values: Tensor, laplacian: Laplacian) -> Tensor:
    # A CSR product by another name: quick, and in a fixed order on every device.
    return nn.functional.embedding_bag(
        laplacian.columns,
        values.detach(),
        laplacian.indptr,
        mode="sum",
        per_sample_weights=laplacian.values.to(values.dtype),
        include_last_offset=True,
    )
