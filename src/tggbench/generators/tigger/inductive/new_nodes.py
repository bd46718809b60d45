"""The new nodes of one sample, and how walks start from them and move among them."""

import numpy as np
import torch
from torch import Tensor

from tggbench.arrays import Ints, offsets_of
from tggbench.generators.tigger.inductive.nearest import CosineSearch
from tggbench.generators.tigger.inductive.network import InductiveNetwork
from tggbench.generators.tigger.walks import END, Seeds


class NewNodes:
    def __init__(
        self, network: InductiveNetwork, vectors: Tensor, clusters: Tensor, *, flat: bool
    ) -> None:
        self._network, self._vectors, self._flat = network, vectors, flat
        self._inputs = network.inputs(vectors, clusters)
        self._search = CosineSearch(vectors, flat=flat)
        self.num_groups = self._search.num_groups

    def inputs(self, nodes: Ints) -> Tensor:
        return self._inputs[torch.from_numpy(nodes)]

    def move(
        self, states: Tensor, rows: Ints, rng: np.random.Generator
    ) -> tuple[Ints, Ints, Tensor]:
        heads = self._network.head(states)
        clusters = self._network.next_cluster.draw(heads, rows, rng) - 1
        rows, clusters = rows[clusters != END], clusters[clusters != END]
        decoded, _ = self._network.decode(heads[torch.from_numpy(rows)], torch.from_numpy(clusters))
        return rows, self._search.nearest(decoded).numpy(), decoded

    def seeds_like(self, seeds: Seeds, seed_vectors: Tensor) -> Seeds:
        """Share each real node's seeds equally among the new nodes that stand in for it.

        Ours: those are its nearest new node, and each new node whose nearest real node it is.
        With the first alone, most new nodes would never start a walk.
        """
        real, new = len(seed_vectors), len(self._vectors)
        nearest_new = self._search.nearest(seed_vectors).numpy()
        nearest_real = CosineSearch(seed_vectors, flat=self._flat).nearest(self._vectors).numpy()
        matches = np.union1d(
            np.arange(real) * new + nearest_new, nearest_real * new + np.arange(new)
        )
        offsets = offsets_of(matches // new, real)
        shares = np.diff(offsets)[seeds.nodes]
        origins = np.repeat(np.arange(len(shares)), shares)
        ranks = np.arange(len(origins)) - (np.cumsum(shares) - shares)[origins]
        nodes = matches[offsets[seeds.nodes[origins]] + ranks] % new
        return Seeds(nodes, seeds.times[origins], (seeds.counts / shares)[origins])
