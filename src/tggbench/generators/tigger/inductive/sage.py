"""GraphSAGE (Hamilton et al., NeurIPS 2017) on the graph with time collapsed.

    x_v         = tanh(W_own a_v + W_near mean_{u ~ v} a_u + b_side(v))     one layer
    logit(u, v) = MLP(x_u * x_v)                                            is there an edge?

The input a_v is v's row of the adjacency matrix, and W a_v is a sum of embeddings, so no row is
ever built. Ours: rows have unit length, since a hub's would saturate the tanh.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from tggbench.arrays import Ints, adjacency

_INITIAL_SCALE = 0.3


class GraphSage(nn.Module):
    offsets: Tensor
    neighbours: Tensor
    sides: Tensor

    def __init__(self, pairs: Ints, sides: Ints, size: int) -> None:
        super().__init__()
        offsets, neighbours, _ = adjacency(pairs[:, 0], pairs[:, 1], len(sides))
        self.register_buffer("offsets", torch.tensor(offsets))
        self.register_buffer("neighbours", torch.tensor(neighbours))
        self.register_buffer("sides", torch.tensor(sides))
        self.weight = nn.Parameter(_INITIAL_SCALE * torch.randn(len(sides), 2 * size))
        self.bias = nn.Parameter(torch.zeros(2, size))
        self.link = nn.Sequential(nn.Linear(size, size), nn.ReLU(), nn.Linear(size, 1))

    def forward(self) -> Tensor:
        """The vectors of all nodes, n x size."""
        degrees = self.offsets.diff()[:, None]
        own, near = (self._sum_over_neighbours(self.weight) / degrees.sqrt()).chunk(2, dim=1)
        return (own + self._sum_over_neighbours(near) / degrees + self.bias[self.sides]).tanh()

    def link_logits(self, vectors: Tensor, pairs: Tensor) -> Tensor:
        logits: Tensor = self.link(vectors[pairs[:, 0]] * vectors[pairs[:, 1]])
        return logits[:, 0]

    def _sum_over_neighbours(self, values: Tensor) -> Tensor:
        return embedding_bag(self.neighbours, values, self.offsets[:-1], mode="sum")
