"""TIGGER-I's model of a walk among node vectors x (Gupta et al., AAAI 2022).

    h_i   = LSTM(h_{i-1}, [W x_i ; c(k_i) ; code(t_i)])    k is a node's cluster
    g_i   = LeakyReLU(U h_i)
    k     ~ softmax(V g_i)                                 over END and the K clusters
    z     ~ q_k = N(mu_k(g_i), diag sigma_k(g_i)^2)
    x^    = MLP(z)                                         the next node's vector
    gap   ~ mixture(h_i, x^)

    loss  = -ln p(k) + |x^ - x_{i+1}|^2 + beta KL(q_k || N(0, I)) - ln p(gap)

In training, k is the true next cluster. Only that cluster's Gaussian is computed.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from tggbench.generators.tigger.batching import WalkBatch
from tggbench.generators.tigger.network import WalkNetwork
from tggbench.generators.tigger.settings import InductiveSettings
from tggbench.generators.tigger.softmax import FlatSoftmax, GroupedLinear

_LOG_VARIANCES = (-20.0, 10.0)


class InductiveNetwork(WalkNetwork):
    """Class 0 of the softmax is END, and class ``k + 1`` is cluster ``k``."""

    real_vectors: Tensor
    real_clusters: Tensor

    def __init__(self, settings: InductiveSettings, snapshots: int, clusters: int) -> None:
        size, head, latent = settings.embedding_size, settings.head_width, settings.latent_size
        super().__init__(settings, snapshots, size + settings.cluster_size)
        self._kl_weight = settings.kl_weight
        self.projection = nn.Linear(size, size)
        self.cluster_embedding = nn.Embedding(clusters, settings.cluster_size)
        self.head = nn.Sequential(nn.Linear(settings.width, head), nn.LeakyReLU())
        self.next_cluster = FlatSoftmax(head, clusters + 1)
        self.gaussians = GroupedLinear(clusters, head, 2 * latent)
        self.decoder = nn.Sequential(
            nn.Linear(latent, settings.decoder_width),
            nn.LeakyReLU(),
            nn.Linear(settings.decoder_width, size),
        )
        self.values_per_step += clusters + 2 * head + 6 * latent + settings.decoder_width

    def train_among(self, vectors: Tensor, clusters: Tensor) -> None:
        """Give the real nodes, which only ``forward`` reads. They are not saved."""
        self.register_buffer("real_vectors", vectors, persistent=False)
        self.register_buffer("real_clusters", clusters, persistent=False)

    def forward(self, batch: WalkBatch) -> Mapping[str, Tensor]:
        """The loss of a step, and its four parts."""
        inputs = self.inputs(self.real_vectors[batch.nodes], self.real_clusters[batch.nodes])
        states = self.states(inputs, batch)
        heads, targets = self.head(states), batch.next_nodes[batch.moves]
        clusters = self.real_clusters[targets]
        classes = torch.zeros_like(batch.nodes).index_put((batch.moves,), clusters + 1)
        decoded, divergence = self.decode(heads[batch.moves], clusters)

        cluster = self.next_cluster.total_nll(heads, classes) / len(states)
        vector = (decoded - self.real_vectors[targets]).square().sum() / len(states)
        kl = divergence / len(states)
        gap = self.gap_loss(states, decoded, batch)
        loss = cluster + vector + self._kl_weight * kl + gap
        return {"loss": loss, "cluster": cluster, "vector": vector, "kl": kl, "gap": gap}

    def inputs(self, vectors: Tensor, clusters: Tensor) -> Tensor:
        return torch.cat([self.projection(vectors), self.cluster_embedding(clusters)], dim=1)

    def decode(self, heads: Tensor, clusters: Tensor) -> tuple[Tensor, Tensor]:
        """A vector drawn within each given cluster, and the sum of the KL terms."""
        means, log_variances = self.gaussians(heads, clusters).chunk(2, dim=1)
        log_variances = log_variances.clamp(*_LOG_VARIANCES)
        scales = (log_variances / 2).exp()
        divergence = (means.square() + scales.square() - 1 - log_variances).sum() / 2
        return self.decoder(means + scales * torch.randn_like(scales)), divergence
