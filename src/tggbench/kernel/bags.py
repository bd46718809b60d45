"""Graphs as weighted bags of unit vectors, which is all that the kernel sees of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from tggbench.arrays import Floats, Ints
from tggbench.kernel.features import Contacts
from tggbench.kernel.settings import KernelSettings

_SAME_ROW = 1e-13


@dataclass(frozen=True)
class Bags:
    """The kernel between two of these is ``counts.T @ kappa(rows @ rows.T) @ counts``."""

    rows: Floats
    """R x D distinct unit vectors."""
    counts: sparse.csr_array
    """R x G: the weight of each row in each bag."""

    @classmethod
    def of_graphs(cls, features: Floats, contacts: Contacts, settings: KernelSettings) -> Self:
        """A bag for each graph, from a row of features for each node."""
        graph_of = contacts.graph_of
        weights = np.ones(len(features))
        if settings.readout == "mean":
            weights /= np.bincount(graph_of)[graph_of]
        return cls._merged(features, weights, graph_of, len(contacts.now), settings.normalise_nodes)

    @classmethod
    def of_nodes(cls, features: Floats, *, normalise: bool = True) -> Self:
        """A bag for each row."""
        size = len(features)
        return cls._merged(features, np.ones(size), np.arange(size), size, normalise)

    @classmethod
    def _merged(
        cls, features: Floats, weights: Floats, bag_of: Ints, size: int, normalise: bool
    ) -> Self:
        """Merge equal rows, as the cost is quadratic in rows. Rows of zeros add nothing, and go."""
        lengths = np.linalg.norm(features, axis=1)
        kept = np.flatnonzero(lengths)
        rows = features[kept] / lengths[kept, None]
        # Along an arbitrary direction equal rows are neighbours, in an order that owes nothing to
        # node ids. So a renamed graph draws the same landmarks.
        order = np.argsort(rows @ np.cos(np.arange(1, rows.shape[1] + 1) ** 2), kind="stable")
        rows, kept = rows[order], kept[order]
        is_new = np.ones(len(rows), dtype=bool)
        is_new[1:] = np.abs(np.diff(rows, axis=0)).max(axis=1) > _SAME_ROW
        weights = weights if normalise else weights * lengths
        places = (np.cumsum(is_new) - 1, bag_of[kept])
        counts = sparse.csr_array((weights[kept], places), shape=(is_new.sum(), size))
        return cls(rows[is_new], counts)

    def __len__(self) -> int:
        return int(self.counts.shape[1])

    def each(self) -> list["Bags"]:
        """Every bag by itself."""
        columns = self.counts.tocsc()
        parts = map(slice, columns.indptr[:-1], columns.indptr[1:])
        return [
            Bags(self.rows[columns.indices[part]], sparse.csr_array(columns.data[part, None]))
            for part in parts
        ]
