"""Training by gradient steps, with curves, early stopping and a guard against NaN."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer

from tggbench.errors import TrainingError
from tggbench.progress import progress
from tggbench.training.listening import announce
from tggbench.training.trainer import run_trainer


class Learner(LightningModule):
    """A subclass writes ``losses`` and ``configure_optimizers``."""

    def losses(self, batch: Any) -> Mapping[str, torch.Tensor]:
        """Scalars, of which ``loss`` is minimised. Each becomes a curve ``train/NAME``."""
        raise NotImplementedError

    def validation_losses(self, batch: Any) -> Mapping[str, torch.Tensor]:
        """The curves ``validation/NAME``. The weights with the lowest ``loss`` are kept."""
        return self.losses(batch)

    def batch_weight(self, batch: Any) -> float:
        """What a batch counts for in a curve's mean, such as its number of examples."""
        return 1.0

    def training_step(self, batch: Any) -> dict[str, torch.Tensor]:
        losses = self.losses(batch)
        return {name: value if name == "loss" else value.detach() for name, value in losses.items()}

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Any:
        if device.type == "cpu":  # Lightning's walk through a batch can cost more than a step
            return batch
        return super().transfer_batch_to_device(batch, device, dataloader_idx)


def train(
    module: Learner,
    batches: Iterable[Any],
    *,
    steps: int,
    check_every: int,
    device: str,
    label: str,
    validation: Sequence[Any] = (),
    patience: int | None = None,
    clip: float | None = None,
) -> dict[str, list[float]]:
    """Take up to ``steps`` optimiser steps from ``batches``, which may be endless.

    Curves get a point every ``check_every`` steps and after the last; ``step`` says when. With
    ``validation`` batches, training stops after ``patience`` checks without a new best, and the
    best weights are restored. The module ends on the CPU, in evaluation mode.
    """
    curves: dict[str, list[float]] = {}
    if steps:
        with progress(label, steps) as show:
            monitor = _Monitor(label, steps, check_every, validation, patience, show)
            curves = run_trainer(
                module.train(),
                _Batches(islice(batches, steps)),
                device=device,
                callbacks=[monitor],
                gradient_clip_val=clip,
            )
        if monitor.best_weights is not None:
            module.load_state_dict(monitor.best_weights)
        if not all(weight.isfinite().all() for weight in module.parameters()):
            raise _diverged(label, "a weight", int(curves["step"][-1]))
    module.cpu().eval()
    return curves


class _Batches:
    """Hides the batches' type: Lightning takes a list or a tuple for several loaders."""

    def __init__(self, batches: Iterator[Any]) -> None:
        self._batches = batches

    def __iter__(self) -> Iterator[Any]:
        return self._batches


class _Means:
    def __init__(self) -> None:
        self._sums: dict[str, float] = defaultdict(float)
        self._weights: dict[str, float] = defaultdict(float)

    def add(self, losses: Mapping[str, torch.Tensor], weight: float) -> None:
        for name, value in losses.items():
            self._sums[name] += weight * float(value)
            self._weights[name] += weight

    def named(self, prefix: str) -> dict[str, float]:
        return {f"{prefix}/{name}": sum_ / self._weights[name] for name, sum_ in self._sums.items()}


class _Monitor(Callback):
    """Validates here, not in Lightning's loop, which would skip the steps after the last check."""

    def __init__(
        self,
        label: str,
        steps: int,
        check_every: int,
        validation: Sequence[Any],
        patience: int | None,
        show: Callable[[int, str], None],
    ) -> None:
        self.best_weights: dict[str, torch.Tensor] | None = None
        self._label, self._steps, self._check_every = label, steps, check_every
        self._validation, self._patience, self._show = validation, patience, show
        self._training = _Means()
        self._checks, self._best_check, self._best_loss = 0, 0, math.inf
        self._remark = ""

    def on_train_batch_end(
        self, trainer: Trainer, module: Any, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        step = batch_idx + 1
        if not math.isfinite(outputs["loss"]):
            raise _diverged(self._label, "the loss", step)
        self._training.add(outputs, module.batch_weight(batch))
        if step % self._check_every == 0 or step == self._steps or trainer.is_last_batch:
            self._check(trainer, module, step)
        self._show(step, self._remark)

    def _check(self, trainer: Trainer, module: Learner, step: int) -> None:
        point = {"step": float(step)} | self._training.named("train") | self._validate(module)
        self._training = _Means()
        for logger in trainer.loggers:
            logger.log_metrics(point, step)
        watched = "validation/loss" if self._validation else "train/loss"
        self._remark = f"{watched} {point[watched]:.4g}"
        if self._validation:
            if not math.isfinite(point[watched]):
                raise _diverged(self._label, "the validation loss", step)
            if point[watched] < self._best_loss:
                self._best_check, self._best_loss = self._checks, point[watched]
                self.best_weights = {k: v.clone() for k, v in module.state_dict().items()}
            elif self._patience and self._checks - self._best_check >= self._patience:
                trainer.should_stop = True
            announce(self._checks, point[watched])
        self._checks += 1

    @torch.no_grad()
    def _validate(self, module: Learner) -> dict[str, float]:
        means = _Means()
        module.eval()
        for batch in self._validation:
            moved = module.transfer_batch_to_device(batch, module.device, 0)
            means.add(module.validation_losses(moved), module.batch_weight(batch))
        module.train()
        return means.named("validation")


def _diverged(label: str, what: str, step: int) -> TrainingError:
    return TrainingError(
        f"{label} diverged: {what} became NaN or infinite by step {step}. Lower the learning rate."
    )
