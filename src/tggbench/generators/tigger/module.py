"""Training the walk model of either variant."""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR

from tggbench.generators.tigger.batching import Epochs, WalkBatch
from tggbench.generators.tigger.network import WalkNetwork
from tggbench.generators.tigger.settings import TiggerSettings
from tggbench.generators.tigger.walks import WalkIndex
from tggbench.graph import TemporalGraph
from tggbench.training.learner import Learner, train
from tggbench.training.memory import BYTES_PER_WEIGHT, require_memory

_BYTES_PER_VALUE = 16  # an activation, its gradient and their temporaries
_BYTES_PER_SLOT = 48  # while the table of successors is built


class WalkLearner(Learner):
    """Minimises the ``loss`` that its network gives for a batch, with teacher forcing."""

    def __init__(self, network: WalkNetwork, settings: TiggerSettings, steps: int) -> None:
        super().__init__()
        self.network, self._settings, self._steps = network, settings, steps

    def losses(self, batch: WalkBatch) -> Mapping[str, Tensor]:
        losses: Mapping[str, Tensor] = self.network(batch)
        return losses

    def batch_weight(self, batch: WalkBatch) -> float:
        return len(batch.nodes)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        adam = torch.optim.Adam(self.parameters(), self._settings.learning_rate, fused=True)
        if not self._settings.decay:
            return adam
        decay = LambdaLR(adam, lambda step: min(1.0, 2 * (1 - step / self._steps)))
        return {"optimizer": adam, "lr_scheduler": {"scheduler": decay, "interval": "step"}}


def require_training_memory(
    build: Callable[[], WalkNetwork],
    graph: TemporalGraph,
    settings: TiggerSettings,
    label: str,
    device: str,
) -> None:
    with torch.device("meta"):
        network = build()
    weights = sum(weight.numel() for weight in network.parameters())
    arcs = 2 * graph.num_edges
    steps = min(settings.batch_size, arcs) * min(settings.walk_length, graph.num_snapshots + 1)
    require_memory(
        BYTES_PER_WEIGHT * weights + _BYTES_PER_VALUE * steps * network.values_per_step,
        f"Training {label} on {graph.num_nodes:,} nodes",
        "Lower width, embedding_size or batch_size, and leave node_choice at auto.",
        device,
    )
    visits = min(arcs, graph.num_nodes * graph.num_snapshots)
    require_memory(
        _BYTES_PER_SLOT * (arcs + visits * settings.window),
        f"Indexing the walks of {label}",
        "Lower window, or choose a wider bin.",
    )


def train_on_walks(
    network: WalkNetwork,
    index: WalkIndex,
    settings: TiggerSettings,
    rng: np.random.Generator,
    *,
    label: str,
    device: str,
) -> dict[str, list[float]]:
    """The curves have a point for each epoch."""
    epochs = Epochs(index, settings, rng)
    steps = settings.epochs * epochs.batches_per_epoch
    network.gaps.standardise_by(epochs.typical_gaps())
    return train(
        WalkLearner(network, settings, steps),
        epochs,
        steps=steps,
        check_every=epochs.batches_per_epoch,
        device=device,
        label=label,
        clip=settings.clip,
    )
