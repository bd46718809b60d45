"""A temporal graph as the encoder reads it, cut into windows of a few snapshots."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tggbench.arrays import Floats, Ints, adjacency
from tggbench.graph import TemporalGraph


@dataclass(frozen=True)
class Vertices:
    """All snapshots as one CSR graph. A *vertex* is a node in a snapshot that links it."""

    keys: Ints
    """``t * N + node``, ascending."""
    indptr: Ints
    neighbours: Ints
    ends: Ints
    """E x 2: the two vertices of each event."""

    @classmethod
    def of(cls, graph: TemporalGraph) -> Self:
        visits = graph.events[:, 2:] * graph.num_nodes + graph.events[:, :2]
        keys, ends = np.unique(visits, return_inverse=True)
        indptr, neighbours, _ = adjacency(ends[:, 0], ends[:, 1], len(keys))
        return cls(keys, indptr, neighbours, ends)

    @property
    def degrees(self) -> Ints:
        return np.diff(self.indptr)

    @property
    def owners(self) -> Ints:
        """The vertex whose neighbour each entry of ``neighbours`` is."""
        return np.repeat(np.arange(len(self.keys)), self.degrees)


class Laplacian(NamedTuple):
    """Chebyshev's rescaled Laplacian, -D^-1/2 A D^-1/2, in CSR form without its empty rows."""

    rows: Tensor
    """Where the rows that are kept stand among all."""
    indptr: Tensor
    columns: Tensor
    """Positions in ``rows``."""
    values: Tensor


class Window(NamedTuple):
    """L consecutive snapshots. Row ``t * N + node`` counts ``t`` from ``start``."""

    start: int
    snapshots: list[Laplacian]
    union: Laplacian
    """All L snapshots side by side, over L * N rows."""
    structure: Tensor
    features: Tensor

    @property
    def stop(self) -> int:
        return self.start + len(self.snapshots)

    @property
    def num_nodes(self) -> int:
        return self.features.shape[1]

    def singly(self) -> Iterator["Window"]:
        """A window for each snapshot."""
        structures = torch.split(self.structure, [len(each.rows) for each in self.snapshots])
        for t, laplacian in enumerate(self.snapshots):
            features = self.features[t : t + 1]
            yield Window(self.start + t, [laplacian], laplacian, structures[t], features)

    def inputs(self) -> Tensor:
        """L x N x F: the structural features, 0 for an isolated node, then the node features."""
        length, nodes, _ = self.features.shape
        columns = self.structure.shape[1]
        structure = self.structure.new_zeros(length * nodes, columns)
        structure.index_copy_(0, self.union.rows, self.structure)
        return torch.cat([structure.view(length, nodes, columns), self.features], dim=2)


@dataclass(frozen=True)
class Series:
    """Either kind of input may have no columns."""

    graph: TemporalGraph
    """Every one of its nodes is linked."""
    vertices: Vertices
    structure: Floats
    """A row for each vertex."""
    features: NDArray[np.float32]
    """T x N x D."""

    @property
    def num_inputs(self) -> int:
        return int(self.structure.shape[1] + self.features.shape[2])

    def windows(self, length: int, start: int = 0, stop: int | None = None) -> list[Window]:
        """The snapshots from ``start`` to ``stop``, in even runs of at most ``length``."""
        span = (self.graph.num_snapshots if stop is None else stop) - start
        count = -(-span // length)
        bounds = [start + span * part // max(count, 1) for part in range(count + 1)]
        return [self._window(*run) for run in pairwise(bounds)]

    def _window(self, start: int, stop: int) -> Window:
        origins = np.arange(start, stop + 1) * self.graph.num_nodes
        firsts = np.searchsorted(self.vertices.keys, origins)
        return Window(
            start,
            [self._laplacian(firsts[t], firsts[t + 1], origins[t]) for t in range(stop - start)],
            self._laplacian(firsts[0], firsts[-1], origins[0]),
            torch.tensor(self.structure[firsts[0] : firsts[-1]], dtype=torch.float32),
            torch.from_numpy(self.features[start:stop]),
        )

    def _laplacian(self, first: int, last: int, origin: int) -> Laplacian:
        indptr = self.vertices.indptr[first : last + 1]
        columns = self.vertices.neighbours[indptr[0] : indptr[-1]] - first
        degrees = np.diff(indptr)
        values = -1 / np.sqrt(np.repeat(degrees, degrees) * degrees[columns])
        rows = self.vertices.keys[first:last] - origin
        parts = rows, indptr - indptr[0], columns, values.astype(np.float32)
        return Laplacian(*map(torch.from_numpy, parts))
