"""Training DAMNETS by its exact likelihood."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch

from tggbench.arrays import Ints
from tggbench.generators.damnets.batching import Batch, Examples
from tggbench.generators.damnets.network import DamnetsNetwork
from tggbench.generators.damnets.settings import DamnetsSettings
from tggbench.generators.neural.stepwise import Transition
from tggbench.training.learner import Learner, train
from tggbench.training.memory import BYTES_PER_WEIGHT, require_memory
from tggbench.training.runtime import count_weights

_GRADIENT_CLIP = 5.0
_WARM_UP_SHARE = 0.05
_AVERAGED_STEPS = 50
_MAX_VALIDATION_WORK = 100_000
_BYTES_PER_AVERAGE = 8  # a weight's moving average, and early stopping's copy of that
# States of ``width`` floats that a step holds.
_STATES_PER_INTERVAL, _STATES_PER_ROW_AND_LAYER = 100, 25
_STATES_PER_MESSAGE, _STATES_PER_NODE = 4, 4


class DamnetsModule(Learner):
    """Trains ``network``, and validates ``average``, a moving average of its weights.

    A full series compounds any bias in the number of changes, and a single step's weights have one.
    """

    def __init__(self, network: DamnetsNetwork) -> None:
        super().__init__()
        self.network, self.average = network, deepcopy(network).requires_grad_(False)

    def losses(self, batch: Batch) -> Mapping[str, torch.Tensor]:
        return {"loss": _nats_per_row(self.network, batch)}

    def validation_losses(self, batch: Batch) -> Mapping[str, torch.Tensor]:
        return {"loss": _nats_per_row(self.average, batch)}

    def batch_weight(self, batch: Batch) -> float:
        return batch.decided_rows

    def optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        super().optimizer_step(*args, **kwargs)
        share = 1 / min(1 + self.steps_taken // 8, _AVERAGED_STEPS)  # soon forgets the start
        for mean, weight in zip(self.average.parameters(), self.network.parameters(), strict=True):
            mean.lerp_(weight.detach(), share)

    def configure_optimizers(self) -> Any:
        settings = self.network.settings
        optimiser = torch.optim.AdamW(
            self.network.parameters(),
            settings.learning_rate,
            betas=(0.9, 0.98),
            weight_decay=settings.weight_decay,
            fused=True,
        )

        def share_of_rate(step: int) -> float:
            rising = (step + 1) / (_WARM_UP_SHARE * settings.steps)
            return min(rising, 1.0, (1 - step / settings.steps) / (1 - _WARM_UP_SHARE))

        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, share_of_rate)
        return [optimiser], [{"scheduler": schedule, "interval": "step"}]


def fit_network(
    training: Sequence[Transition],
    validation: Sequence[Transition],
    num_nodes: int,
    settings: DamnetsSettings,
    rng: np.random.Generator,
    device: str,
) -> tuple[DamnetsNetwork, dict[str, list[float]]]:
    """A trained network and its curves."""
    examples = Examples(training, num_nodes, settings)
    count = _examples_per_step(examples, settings)
    largest = np.argsort(examples.work, kind="stable")[-count:]
    _require_room(examples.batch(largest), num_nodes, settings, device)
    held = _validation_batches(validation, num_nodes, settings, count, rng)
    network = DamnetsNetwork(num_nodes, settings)
    batches = map(examples.batch, _shuffled(len(examples.work), count, rng))
    network.calibrate(next(batches).decisions)
    module = DamnetsModule(network)
    curves = train(
        module,
        batches,
        steps=settings.steps,
        check_every=settings.check_every,
        device=device,
        label="damnets",
        validation=held,
        patience=settings.patience,
        clip=_GRADIENT_CLIP,
    )
    return module.average, curves


def _nats_per_row(network: DamnetsNetwork, batch: Batch) -> torch.Tensor:
    """The negative log-likelihood of a transition, divided by the nodes."""
    log_probabilities: torch.Tensor = network(batch)
    return -log_probabilities.sum() / batch.decided_rows


def _examples_per_step(examples: Examples, settings: DamnetsSettings) -> int:
    """A fixed number, since filling each step up would give a busy example more weight."""
    affordable = max(int(settings.batch_work / examples.work.mean()), 1)
    return min(affordable, settings.batch_size * examples.per_transition, len(examples.work))


def _shuffled(total: int, count: int, rng: np.random.Generator) -> Iterator[Ints]:
    while True:
        yield from rng.permutation(total)[: total - total % count].reshape(-1, count)


def _validation_batches(
    transitions: Sequence[Transition],
    num_nodes: int,
    settings: DamnetsSettings,
    count: int,
    rng: np.random.Generator,
) -> list[Batch]:
    """All the held-out blocks, or on a large graph one random sample of them."""
    if not transitions:
        return []
    examples = Examples(transitions, num_nodes, settings)
    affordable = max(int(_MAX_VALIDATION_WORK / examples.work.mean()), 1)
    chosen = rng.permutation(len(examples.work))[:affordable]
    return [examples.batch(chosen[first : first + count]) for first in range(0, len(chosen), count)]


def _require_room(heaviest: Batch, num_nodes: int, settings: DamnetsSettings, device: str) -> None:
    states = (
        _STATES_PER_INTERVAL * sum(len(level.left_changed) for level in heaviest.levels)
        + _STATES_PER_ROW_AND_LAYER * heaviest.rows.numel() * (settings.layers + 1)
        + _STATES_PER_MESSAGE * sum(len(hop.senders) for hop in heaviest.neighbourhood.hops)
        + _STATES_PER_NODE * num_nodes
    )
    weights = count_weights(lambda: DamnetsNetwork(num_nodes, settings))
    require_memory(
        (BYTES_PER_WEIGHT + _BYTES_PER_AVERAGE) * weights + 4 * settings.width * states,
        f"Training damnets on {num_nodes:,} nodes",
        "Lower width, layers, batch_work or window.",
        device,
    )
