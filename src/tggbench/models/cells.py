"""The recurrent cell: GConvGRU of Seo et al. (arXiv:1612.07659), with Chebyshev order 2.

With L the rescaled Laplacian of a snapshot, and conv(X) = X W0 + L X W1:

    Z = sigmoid(conv(X) + conv(H) + b)        R = sigmoid(conv(X) + conv(H) + b)
    C = tanh(conv(X) + conv(R * H) + b)       H' = Z * H + (1 - Z) * C

PyG Temporal builds L and multiplies by it six times a snapshot. Here L is built once, L X is
taken for a whole window at once, Z and R share L H, and isolated nodes' rows are passed over.
"""

from typing import Any, TypeAlias

import torch
from torch import Tensor, nn

from tggbench.models.series import Laplacian, Window

State: TypeAlias = tuple[Tensor, ...]
"""N x W tensors, of which the first is the hidden state H."""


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

    def forward(self, inputs: Tensor, window: Window, state: State) -> list[State]:
        own, union = inputs.flatten(0, 1), window.union
        near = torch.zeros_like(own).index_copy_(0, union.rows, _spread(own, union))
        terms = torch.cat([own, near, own.new_ones(len(own), 1)], dim=1)
        (hidden,) = state
        states: list[State] = []
        for given, laplacian in zip(torch.split(terms, len(hidden)), window.snapshots, strict=True):
            update, reset = self.update_and_reset(given, hidden, laplacian).sigmoid_().chunk(2, 1)
            candidate = self.candidate(given, hidden * reset, laplacian).tanh_()
            hidden = torch.lerp(candidate, hidden, update)
            states.append((hidden,))
        return states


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

    def forward(self, given: Tensor, hidden: Tensor, laplacian: Laplacian) -> Tensor:
        """``given`` holds X, L X and a column of ones."""
        total = (given @ self.given).addmm_(hidden, self.own)
        return total.index_add_(0, laplacian.rows, _spread(hidden, laplacian) @ self.near)


def _spread(values: Tensor, laplacian: Laplacian) -> Tensor:
    """The rows ``laplacian.rows`` of L @ values. The others are 0."""
    linked = values.index_select(0, laplacian.rows)
    product: Tensor = _SymmetricProduct.apply(linked, laplacian)  # type: ignore[no-untyped-call]
    return product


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
