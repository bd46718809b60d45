"""Fitting AGE's network by maximum likelihood."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor

from tggbench.generators.age.batches import Pair, endless_batches, make_pair
from tggbench.generators.age.calibration import MOST_LOGITS, calibrate
from tggbench.generators.age.layout import Layout
from tggbench.generators.age.network import Network, Prediction
from tggbench.generators.age.settings import AgeSettings
from tggbench.generators.neural.stepwise import Transition
from tggbench.training.learner import Learner, train
from tggbench.training.memory import BYTES_PER_WEIGHT, require_memory
from tggbench.training.runtime import count_weights

_CHECK_EVERY = 25
_GRADIENT_CLIP = 5.0
# Early stopping may keep one of the first checks, and after a faster start those overshoot.
_WARM_UP_SHARE = 0.15
# In nats of a whole transition. A tiny one lets Adam move the weights of a node that is seen once
# as fast as a hub's, and the network memorises such nodes before it has learned anything else.
_EPSILON = 0.03


class AgeModule(Learner):
    """Losses are negative log-likelihoods of a transition, in nats for each node."""

    def __init__(self, network: Network, settings: AgeSettings) -> None:
        super().__init__()
        self.network, self._settings = network, settings

    def losses(self, batch: Sequence[Pair]) -> Mapping[str, Tensor]:
        return self._losses(self.network(batch), self._settings.feature_weight)

    def validation_losses(self, batch: Sequence[Pair]) -> Mapping[str, Tensor]:
        predictions = self.network(batch)
        losses = self._losses(predictions, feature_weight=1.0)
        for name in self.network.heads():
            tables = [prediction.flips[name] for prediction in predictions]
            expected = torch.stack([table.moments()[0][0] for table in tables])
            observed = expected.new_tensor([len(table.chosen) for table in tables])
            losses |= {f"expected_{name}": expected.mean(), f"observed_{name}": observed.mean()}
        return losses

    def batch_weight(self, batch: Sequence[Pair]) -> float:
        return len(batch)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        settings, weights = self._settings, list(self.parameters())
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in weights if weight.ndim > 1]},
            {"params": [weight for weight in weights if weight.ndim == 1], "weight_decay": 0},
        ]
        optimiser = torch.optim.AdamW(
            groups,
            lr=settings.learning_rate,
            weight_decay=settings.weight_decay,
            eps=_EPSILON / self.network.layout.nodes,
            fused=True,
        )
        warm_up = math.ceil(_WARM_UP_SHARE * settings.steps)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / warm_up, 1 - step / settings.steps)
        )
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def _losses(self, predictions: list[Prediction], feature_weight: float) -> dict[str, Tensor]:
        nodes = self.network.layout.nodes
        edges = -torch.stack([p.edge_log_probability for p in predictions]).mean() / nodes
        if self.network.feature_head is None:
            return {"loss": edges, "edge_loss": edges}
        features = -torch.stack([p.feature_log_probability for p in predictions]).mean() / nodes
        loss = edges + feature_weight * features
        return {"loss": loss, "edge_loss": edges, "feature_loss": features}


def fit_network(
    build: Callable[[], Network],
    layout: Layout,
    settings: AgeSettings,
    transitions: tuple[Sequence[Transition], Sequence[Transition]],
    rng: np.random.Generator,
    device: str,
) -> tuple[Network, dict[str, list[float]]]:
    """Returns the network and its curves. ``transitions`` are for training, and for validation."""
    training, validation = ([make_pair(*one, layout) for one in part] for part in transitions)
    size = min(settings.batch_size, len(training))
    activations = sorted(
        _activation_bytes(pair, layout, settings) for pair in training + validation
    )
    require_memory(
        BYTES_PER_WEIGHT * count_weights(build) + sum(activations[-size:]) + 4 * MOST_LOGITS,
        f"age ({layout.variant}) on {layout.nodes:,} nodes",
        "Lower batch_size, width or layers"
        + ("." if layout.variant == "block" else ", or set variant=block."),
        device,
    )
    network = build()
    network.start_from(transitions[0])
    calibrate(network, training, rng, is_untrained=True)
    curves = train(
        AgeModule(network, settings),
        endless_batches(training, size, rng),
        steps=settings.steps,
        check_every=_CHECK_EVERY,
        device=device,
        label="age",
        validation=[validation[start : start + size] for start in range(0, len(validation), size)],
        patience=settings.patience,
        clip=_GRADIENT_CLIP,
    )
    if settings.steps:
        calibrate(network, training, rng, is_untrained=False)
    return network, curves


def _activation_bytes(pair: Pair, layout: Layout, settings: AgeSettings) -> int:
    """Roughly what the backward pass keeps of one pair: so many float32 copies of each part."""
    tokens = len(pair.source.nodes) + len(pair.target.nodes)
    logits = (len(pair.choices["edges"].owners) + len(pair.target.nodes)) * layout.block_size
    features = 0 if pair.source.features is None else pair.source.features.numel()
    in_layers = 24 * tokens * settings.width * settings.layers
    return 4 * (in_layers + 3 * logits + 8 * (layout.nodes * settings.width + features))
