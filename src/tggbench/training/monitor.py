"""The checks of a training run: its curves, early stopping, and the guard against NaN."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import ProgressBar

from tggbench.errors import InputError, TrainingError
from tggbench.training.listening import announce
from tggbench.training.trainer import callbacks_of, log_point

_WATCHED = "validation/loss"


@dataclass(frozen=True)
class Plan:
    label: str
    steps: int
    check_every: int
    device: str
    validation: Sequence[Any]
    patience: int | None
    rename: Callable[[str], str]


class Monitor(Callback):
    """Validates here, not in Lightning's loop, which would skip the steps after the last check."""

    PROGRESS = ("step", "curves", "sums", "checks", "best_check", "best_loss", "best_weights")
    """The attributes that a resumed fit needs."""

    def __init__(self, plan: Plan, earlier_steps: int, show: Callable[[int, str], None]) -> None:
        self.plan, self._earlier_steps, self._show, self._remark = plan, earlier_steps, show, ""
        self.step, self.checks, self.best_check, self.best_loss = 0, 0, 0, math.inf
        self.curves: dict[str, list[float]] = {}
        self.sums: dict[str, list[float]] = {}
        """Since the last check: each loss's weighted sum, and its weight."""
        self.best_weights: dict[str, torch.Tensor] | None = None

    def on_fit_start(self, trainer: Trainer, module: Any) -> None:
        place, device = trainer.strategy.root_device, self.plan.device
        if place.type != device or place.index:
            raise InputError(
                f"The Trainer is on {place}, and the fit is seeded and sized for {device}. Give "
                "both the same device, and choose among GPUs with CUDA_VISIBLE_DEVICES."
            )
        if trainer.accumulate_grad_batches != 1:
            raise InputError(
                "accumulate_grad_batches would put the learning rate's schedule out of step. "
                "Raise the generator's own size of batch."
            )

    def on_train_batch_end(
        self, trainer: Trainer, module: Any, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        self.step += 1
        if not math.isfinite(outputs["loss"]):
            raise diverged(self.plan.label, "the loss", self.step)
        _add(self.sums, outputs, module.batch_weight(batch))
        if self.step % self.plan.check_every == 0 or self.step == self.plan.steps:
            self._check(trainer, module)
        self._show(self.step, self._remark)

    def on_train_epoch_end(self, trainer: Trainer, module: Any) -> None:
        if self.sums:  # it was stopped between two checks
            self._check(trainer, module)

    def _check(self, trainer: Trainer, module: Any) -> None:
        step = self._earlier_steps + self.step
        point = {"step": float(step)} | _means("train", self.sums) | self._validate(module)
        self.sums = {}
        log_point(module, {self.plan.rename(name): value for name, value in point.items()}, step)
        watched = _WATCHED if self.plan.validation else "train/loss"
        self._remark = f"{watched} {point[watched]:.4g}"
        if self.plan.validation:
            self._judge(trainer, module, point[watched])
        self.checks += 1

    def _judge(self, trainer: Trainer, module: Any, loss: float) -> None:
        if not math.isfinite(loss):
            raise diverged(self.plan.label, "the validation loss", self.step)
        if loss < self.best_loss:
            self.best_check, self.best_loss = self.checks, loss
            self.best_weights = {k: v.clone() for k, v in module.state_dict().items()}
        elif self.plan.patience and self.checks - self.best_check >= self.plan.patience:
            trainer.should_stop = True
        if self.plan.rename(_WATCHED) != _WATCHED:
            return
        announce(self.checks, loss)
        for callback in callbacks_of(trainer):
            if not isinstance(callback, ProgressBar):  # it would close a bar that was never opened
                callback.on_validation_epoch_end(trainer, module)
                callback.on_validation_end(trainer, module)

    @torch.no_grad()
    def _validate(self, module: Any) -> dict[str, float]:
        sums: dict[str, list[float]] = {}
        module.eval()
        for batch in self.plan.validation:
            moved = module.transfer_batch_to_device(batch, module.device, 0)
            _add(sums, module.validation_losses(moved), module.batch_weight(batch))
        module.train()
        return _means("validation", sums)


def diverged(label: str, what: str, step: int) -> TrainingError:
    return TrainingError(
        f"{label} diverged: {what} became NaN or infinite by step {step}. Lower the learning rate."
    )


def _add(sums: dict[str, list[float]], losses: Mapping[str, torch.Tensor], weight: float) -> None:
    for name, value in losses.items():
        total, weights = sums.get(name, (0.0, 0.0))
        sums[name] = [total + weight * float(value), weights + weight]


def _means(prefix: str, sums: Mapping[str, Sequence[float]]) -> dict[str, float]:
    return {f"{prefix}/{name}": total / weights for name, (total, weights) in sums.items()}
