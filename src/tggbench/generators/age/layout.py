"""The rows and columns that AGE writes a snapshot in, and the way to and from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt

import numpy as np

from tggbench.arrays import Ints
from tggbench.generators.age.settings import Variant
from tggbench.generators.neural.features import FeatureScale
from tggbench.generators.neural.stepwise import Snapshot

_MOST_DENSE_NODES = 500
_MOST_SPARSE_CELLS = 2**24


@dataclass(frozen=True)
class Layout:
    """Row ``i`` holds the edges from node ``i`` to the nodes before ``limits(i)``."""

    variant: Variant
    nodes: int
    first_side: int = 0
    """In a bipartite graph, the nodes before this are one side. They are columns, not rows."""

    @property
    def is_sparse(self) -> bool:
        """Only non-empty rows get a token."""
        return self.variant in ("sparse", "block")

    @property
    def first_row(self) -> int:
        """The first that can hold an edge."""
        return self.first_side or 1

    @property
    def columns(self) -> int:
        return self.first_side or self.nodes - 1

    @property
    def block_size(self) -> int:
        """The other variants have all their columns in one block."""
        return isqrt(self.columns - 1) + 1 if self.variant == "block" else self.columns

    @property
    def blocks(self) -> int:
        return -(-self.columns // self.block_size)

    def limits(self, rows: Ints) -> Ints:
        return np.where(rows < self.first_row, 0, np.minimum(rows, self.columns))


def variant_for(nodes: int, snapshots: Sequence[Snapshot]) -> Variant:
    if nodes <= _MOST_DENSE_NODES:
        return "dense"
    most_active = max(len(np.unique(snapshot.edges)) for snapshot in snapshots)
    return "sparse" if most_active * nodes <= _MOST_SPARSE_CELLS else "block"


class Coding:
    """The network's view of a snapshot: side 0 first, and standardised features that vary."""

    def __init__(self, sides: Ints, scale: FeatureScale | None) -> None:
        self.scale = scale
        self._order = np.argsort(sides, kind="stable")
        self._rank = np.argsort(self._order)  # no ties

    def encode(self, snapshot: Snapshot) -> Snapshot:
        edges = np.sort(self._rank[snapshot.edges], axis=1)
        if self.scale is None or snapshot.features is None or self.scale.is_constant.all():
            return Snapshot(edges)
        features = self.scale.standardise(snapshot.features[self._order])
        return Snapshot(edges, features[:, ~self.scale.is_constant])

    def decode(self, snapshot: Snapshot) -> Snapshot:
        edges = np.sort(self._order[snapshot.edges], axis=1)
        if self.scale is None:
            return Snapshot(edges)
        features = np.zeros((len(self._order), len(self.scale.centre)))
        if snapshot.features is not None:
            features[:, ~self.scale.is_constant] = snapshot.features[self._rank]
        return Snapshot(edges, self.scale.restore(features, clip=True))
