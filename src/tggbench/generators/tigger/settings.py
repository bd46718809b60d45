"""The settings of TIGGER and TIGGER-I."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from tggbench.generators.neural.settings import NeuralSettings

MAX_FLAT_NODES = 5000

EdgeChoice = Literal["sample", "top"]


class TiggerSettings(NeuralSettings):
    authors: ClassVar[Mapping[str, Any]] = {
        "epochs": 200,
        "walks_per_epoch": None,
        "walk_length": 20,
        "width": 200,
        "layers": 2,
        "embedding_size": 100,
        "time_size": 64,
        "components": 128,
        "learning_rate": 1e-3,
        "decay": False,
        "batch_size": 128,
        "clip": 0.5,
        "edge_choice": "top",
        "node_choice": "flat",
    }

    epochs: int = Field(default=20, ge=0)
    """Rounds of fresh training walks. With more, the model copies more real events."""
    walks_per_epoch: int | None = Field(default=8192, ge=1)
    """The most walks in an epoch, which otherwise starts one from each end of each event."""
    walk_length: int = Field(default=4, ge=1, le=1000)
    """The most edges in a training walk."""
    window: int = Field(default=6, ge=1, le=100)
    """How many of a node's next events decide when a training walk leaves it."""
    width: int = Field(default=128, ge=1)
    """Units in each layer of the LSTM."""
    layers: int = Field(default=1, ge=1, le=16)
    """Layers of the LSTM."""
    embedding_size: int = Field(default=64, ge=1)
    """Values in a node's vector."""
    time_size: int = Field(default=16, ge=2)
    """Values in the code of a time."""
    components: int = Field(default=8, ge=1)
    """Log-normals in the mixture of gaps."""
    learning_rate: float = Field(default=1e-2, gt=0)
    """Adam's rate for the walk model."""
    decay: bool = True
    """Lower that rate linearly to 0 over the second half of training."""
    batch_size: int = Field(default=256, ge=1)
    """The most walks in a training step."""
    clip: float = Field(default=1.0, gt=0)
    """The limit on the gradient's norm."""
    walks_per_event: float = Field(default=10.0, gt=0)
    """Walks generated for each edge wanted."""
    sample_steps: int = Field(default=2, ge=1, le=1000)
    """The most edges in a generated walk."""
    edge_choice: EdgeChoice = "sample"
    """Keep pairs in proportion to their crossings, or those crossed most, which copies more."""
    node_choice: Literal["auto", "flat", "two-level"] = "auto"
    """``two-level`` picks a group of nodes and then a member; ``auto`` does above 5,000 nodes."""

    def node_choice_for(self, nodes: int) -> str:
        if self.node_choice == "auto":
            return "flat" if nodes <= MAX_FLAT_NODES else "two-level"
        return self.node_choice


class InductiveSettings(TiggerSettings):
    authors: ClassVar[Mapping[str, Any]] = {
        **TiggerSettings.authors,
        "epochs": 1000,
        "walk_length": 10,
        "width": 128,
        "embedding_size": 128,
        "components": 32,
        "clip": 1.0,
        "edge_choice": "sample",
        "nodes_per_cluster": 1,
        "cluster_size": 64,
        "head_width": 200,
        "latent_size": 100,
        "decoder_width": 400,
        "wgan_learning_rate": 1e-4,
        "wgan_steps": 20_000,  # ours, to suit their lower rate
    }

    epochs: int = Field(default=15, ge=0)
    """Rounds of fresh training walks. With 0 the walk model stays untrained."""
    embedding_size: int = Field(default=32, ge=1)
    """Values in a node's GraphSAGE vector."""
    embedding_steps: int = Field(default=300, ge=0)
    """Training steps of GraphSAGE."""
    clusters: int = Field(default=500, ge=1)
    """The most clusters of node vectors."""
    nodes_per_cluster: int = Field(default=4, ge=1)
    """There is at most one cluster for this many nodes."""
    cluster_size: int = Field(default=32, ge=1)
    """Values in a cluster's embedding."""
    head_width: int = Field(default=64, ge=1)
    """Units in the layer that predicts the next cluster and its Gaussian."""
    latent_size: int = Field(default=16, ge=1)
    """Dimensions of that Gaussian."""
    decoder_width: int = Field(default=64, ge=1)
    """Hidden units of the decoder, which turns a latent into a node vector."""
    kl_weight: float = Field(default=1e-5, ge=0)
    """The weight of the latent's divergence from a standard normal."""
    wgan_steps: int = Field(default=600, ge=0)
    """Steps of the WGAN's generator, each after four of its critic."""
    wgan_learning_rate: float = Field(default=2e-3, gt=0)
    """Adam's rate for the WGAN."""

    def most_clusters(self, nodes: int) -> int:
        return min(self.clusters, max(nodes // self.nodes_per_cluster, 1))
