"""The most similar of many vectors, without a matrix of all against all."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear, normalize

from tggbench.generators.tigger.softmax import grouped

_SCORES_PER_CHUNK = 2**19


def best_rows(queries: Tensor, rows: Tensor, bonus: Tensor | None = None) -> Tensor:
    """For each query, the row with the highest inner product plus ``bonus``."""
    chunks = torch.split(queries, max(_SCORES_PER_CHUNK // len(rows), 16))
    best = [linear(chunk, rows, bonus).numpy().argmax(axis=1) for chunk in chunks]
    return torch.from_numpy(np.concatenate(best))


class CosineSearch:
    """Exact if ``flat``. Otherwise it looks only in the cell of the best of sqrt(n) pivots."""

    def __init__(self, vectors: Tensor, *, flat: bool) -> None:
        self._units = normalize(vectors)
        self._cells: tuple[Tensor, ...] = ()
        if not flat:
            pivots = self._units[:: math.isqrt(len(vectors))]
            used, counts, order = grouped(best_rows(self._units, pivots))
            self._pivots, self._cells = pivots[used], torch.split(order, counts)
        self.num_groups = max(len(self._cells), 1)

    def nearest(self, queries: Tensor) -> Tensor:
        if not self._cells:
            return best_rows(queries, self._units)
        found = torch.empty(len(queries), dtype=torch.int64)
        cells, counts, order = grouped(best_rows(queries, self._pivots))
        for cell, asking in zip(cells, torch.split(order, counts), strict=True):
            members = self._cells[cell]
            found[asking] = members[best_rows(queries[asking], self._units[members])]
        return found
