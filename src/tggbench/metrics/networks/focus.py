"""A window over only the nodes that a step needs, which in a large graph are few."""

import torch
from torch import Tensor

from tggbench.metrics.networks.series import Laplacian, Window


class Focus:
    """Keeps the nodes of the given ``rows`` of a window, and a uniform ``sample`` of all nodes.

    Only if every linked node is kept can the Laplacians of ``window`` be multiplied by.
    Otherwise their ``rows`` alone hold, and the products must come from a ``Recording``.
    """

    def __init__(self, whole: Window, rows: Tensor, sample: int = 0) -> None:
        self.whole, size = whole, whole.num_nodes
        counts = whole.structure.new_zeros(size)
        if sample:
            counts[torch.randperm(size, device=rows.device)[:sample]] = max(1, size / sample)
        counts[rows % size] = 1
        self._is_kept = counts > 0
        self._places = self._is_kept.cumsum(0) - 1
        self.nodes = self._is_kept.nonzero().squeeze(1)
        self.shares = counts[self.nodes] / size
        """What each kept node weighs in an unbiased estimate of a mean over all nodes."""
        self.window = Window(
            whole.start,
            [self._renumbered(laplacian) for laplacian in whole.snapshots],
            self._renumbered(whole.union),
            self.kept(whole.structure, whole.union),
            whole.features[:, self.nodes],
        )

    def rows(self, rows: Tensor) -> Tensor:
        """Where rows of the whole window stand in this one."""
        size = self.whole.num_nodes
        return rows // size * len(self.nodes) + self._places[rows % size]

    def kept(self, values: Tensor, laplacian: Laplacian) -> Tensor:
        """Of values for the rows of one of the whole window's Laplacians, the kept nodes'."""
        return values[self._is_kept[laplacian.rows % self.whole.num_nodes]]

    def _renumbered(self, laplacian: Laplacian) -> Laplacian:
        return laplacian._replace(rows=self.rows(self.kept(laplacian.rows, laplacian)))
