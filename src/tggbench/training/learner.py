"""Training by gradient steps, with curves, early stopping and a guard against NaN."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import torch
from pytorch_lightning import LightningModule

from tggbench.progress import progress
from tggbench.training.monitor import Monitor, Plan, diverged
from tggbench.training.options import fit_options
from tggbench.training.resuming import Batches, Bookmark
from tggbench.training.trainer import run_trainer


class Learner(LightningModule):
    """A subclass writes ``losses`` and ``configure_optimizers``."""

    steps_taken = 0
    """Unlike ``global_step``, it counts on under a second ``Trainer``, and in a resumed fit."""
    clip: float | None = None
    """The largest norm of the gradient, unless the ``Trainer`` has one."""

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

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        self.steps_taken += 1

    def configure_gradient_clipping(
        self,
        optimizer: torch.optim.Optimizer,
        gradient_clip_val: float | None = None,
        gradient_clip_algorithm: str | None = None,
    ) -> None:
        clip = self.clip if gradient_clip_val is None else gradient_clip_val
        self.clip_gradients(optimizer, clip, gradient_clip_algorithm)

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
    rename: Callable[[str], str] = str,
) -> dict[str, list[float]]:
    """Take up to ``steps`` optimiser steps from ``batches``, which may be endless.

    Curves get a point every ``check_every`` steps and after the last; ``step`` says when. With
    ``validation`` batches, training stops after ``patience`` checks without a new best, and the
    best weights are restored. ``rename`` tells the curves of a fit's stages apart. The module
    ends on the CPU, in evaluation mode.
    """
    if not steps:
        module.cpu().eval()
        return {}
    module.clip = clip
    plan = Plan(label, steps, check_every, device, validation, patience, rename)
    data = Batches(islice(batches, steps))
    with progress(label, steps) as show:
        monitor = Monitor(plan, module.steps_taken, show)
        bookmark = Bookmark(fit_options(), module, monitor, data)
        if not bookmark.catch_up():
            run_trainer(
                module.train(),
                data,
                device=device,
                callbacks=[monitor, bookmark],
                curves=monitor.curves,
                log_every_n_steps=check_every,
                # These two make EarlyStopping and ModelCheckpoint act at the checks.
                val_check_interval=check_every,
                check_val_every_n_epoch=None,
            )
            if monitor.best_weights is not None:
                module.load_state_dict(monitor.best_weights)
    module.cpu().eval()
    if not all(weight.isfinite().all() for weight in module.parameters()):
        raise diverged(label, "a weight", monitor.step)
    bookmark.finish()
    return monitor.curves
