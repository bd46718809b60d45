"""One code for each snapshot's edges, and one for its features.

The authors expand a code to a number for each pair of nodes. Ours keep their width.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from tggbench.generators.d2g2.batches import Adjacency

NODE_WIDTH = 32
"""Of the layers that run on every node of every snapshot, which are most of a step's work."""


class EdgeEncoder(nn.Module):
    """a_t: a normalised graph convolution over the nodes that have an edge at t, then their sum.

    It reads a node's embedding and degree. The authors' code gives it the features, which lets
    them into the latent that should hold edges only.
    """

    mean_active_nodes: Tensor

    def __init__(self, nodes: int, node_size: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.randn(nodes, node_size))
        self.convolution = nn.Linear(node_size + 1, NODE_WIDTH)
        self.code = _code_layer(width)
        self.register_buffer("mean_active_nodes", torch.ones(()))

    def forward(self, adjacency: Adjacency, slots: int) -> Tensor:
        own = self.embedding.index_select(0, adjacency.nodes)
        inputs = torch.cat([own, adjacency.log_degrees[:, None]], dim=1)
        hidden = functional.leaky_relu(self.convolution(propagate(inputs, adjacency)))
        sums = hidden.new_zeros(slots, NODE_WIDTH).index_add(0, adjacency.slots, hidden)
        code: Tensor = self.code(sums / self.mean_active_nodes)
        return code


class FeatureEncoder(nn.Module):
    """b_t: a dense layer on each node's features and embedding, then their mean."""

    def __init__(self, nodes: int, columns: int, node_size: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.randn(nodes, node_size))
        # One layer in two parts, so that the embeddings' share is computed once for all steps.
        self.of_features = nn.Linear(columns, NODE_WIDTH, bias=False)
        self.of_embedding = nn.Linear(node_size, NODE_WIDTH)
        self.code = _code_layer(width)

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.of_features(features).add_(self.of_embedding(self.embedding))
        code: Tensor = self.code(functional.leaky_relu_(hidden).sum(dim=1) / len(self.embedding))
        return code


def _code_layer(width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(NODE_WIDTH, width), nn.LayerNorm(width), nn.LeakyReLU())


def propagate(rows: Tensor, adjacency: Adjacency) -> Tensor:
    """The normalised adjacency matrix times ``rows``."""
    product: Tensor = _SymmetricProduct.apply(rows, adjacency)  # type: ignore[no-untyped-call]
    return product


class _SymmetricProduct(torch.autograd.Function):
    """A symmetric matrix is its own transpose, so the gradient needs no sort and no scatter."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, adjacency: Adjacency) -> Tensor:
        ctx.adjacency = adjacency
        return functional.embedding_bag(
            adjacency.neighbours,
            rows.detach().contiguous(),
            adjacency.starts,
            mode="sum",
            per_sample_weights=adjacency.weights,
        )

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return propagate(gradient, ctx.adjacency), None
