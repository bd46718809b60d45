"""All that TIGGER-I learns, and the order in which it does."""

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from tggbench.generators.tigger.inductive import wgan
from tggbench.generators.tigger.inductive.adversarial import train_wgan
from tggbench.generators.tigger.inductive.clusters import cluster_centres, clusters_of
from tggbench.generators.tigger.inductive.embedding import embed_nodes
from tggbench.generators.tigger.inductive.network import InductiveNetwork
from tggbench.generators.tigger.inductive.new_nodes import NewNodes
from tggbench.generators.tigger.module import train_on_walks
from tggbench.generators.tigger.settings import InductiveSettings
from tggbench.generators.tigger.walks import WalkIndex
from tggbench.graph import TemporalGraph
from tggbench.training.memory import require_memory

_BYTES_PER_VALUE = 16
_BYTES_PER_NODE = 1500  # the WGAN's hidden layers, and an id


class InductiveModel(nn.Module):
    centres: Tensor
    seed_vectors: Tensor
    """The real nodes' vectors. A sample reads them only to place its seeds."""

    def __init__(
        self, settings: InductiveSettings, snapshots: int, centres: Tensor, seed_vectors: Tensor
    ) -> None:
        super().__init__()
        self.network = InductiveNetwork(settings, snapshots, len(centres))
        self.node_generator = wgan.new_generator(settings.embedding_size)
        self.register_buffer("centres", centres)
        self.register_buffer("seed_vectors", seed_vectors.clone())

    @classmethod
    def fitted(
        cls,
        graph: TemporalGraph,
        index: WalkIndex,
        settings: InductiveSettings,
        rng: np.random.Generator,
        device: str,
    ) -> tuple[Self, dict[str, list[float]]]:
        """The model and its curves, of which the walk model's have no prefix."""
        vectors, sage_curves = embed_nodes(graph, settings, rng, device)
        centres = cluster_centres(vectors, settings.most_clusters(graph.num_nodes), rng)
        model = cls(settings, graph.num_snapshots, centres, vectors)
        wgan_curves = train_wgan(model.node_generator, vectors, settings, rng, device)
        model.network.train_among(vectors, clusters_of(vectors, centres))
        curves = train_on_walks(
            model.network, index, settings, rng, label="tigger-i: walks", device=device
        )
        return model, curves | sage_curves | wgan_curves

    def new_nodes(self, count: int, *, flat: bool) -> NewNodes:
        require_memory(
            count * (_BYTES_PER_NODE + _BYTES_PER_VALUE * self.network.lstm.input_size),
            f"Drawing {count:,} new nodes",
            "Ask for fewer nodes.",
        )
        vectors = self.node_generator(torch.randn(count, wgan.NOISE_SIZE))
        return NewNodes(self.network, vectors, clusters_of(vectors, self.centres), flat=flat)
