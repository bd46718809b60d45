"""Running a module under a Lightning ``Trainer``, ours or the user's, and keeping what it logs."""

import logging
import signal
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from inspect import signature
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.callbacks import Checkpoint, ProgressBar
from pytorch_lightning.loggers import Logger
from pytorch_lightning.plugins.environments import LightningEnvironment  # type: ignore[attr-defined]

from tggbench.errors import InputError, require_known
from tggbench.results import is_step
from tggbench.training.options import FitOptions, applying, fit_options, listed

_ADVICE = (".*no optimizer", ".*many workers", "GPU available", ".*LeafSpec", ".*srun")


def run_trainer(
    module: LightningModule,
    batches: Iterable[Any],
    *,
    device: str,
    callbacks: Sequence[Callback] = (),
    curves: dict[str, list[float]] | None = None,
    **defaults: Any,
) -> dict[str, list[float]]:
    """One pass over ``batches`` on one device. Returns ``curves``, with what the module logged."""
    options = fit_options()
    recorder = _Recorder(options, {} if curves is None else curves)
    # The module brings these along, so that it trains alike under any Trainer.
    vars(module)["configure_callbacks"] = lambda: [recorder, *callbacks]
    try:
        with applying(None):  # what a user's callback trains is no part of this fit
            if options.train_with:
                options.train_with(module, batches)
            else:
                _fit(module, batches, device, options, defaults)
    finally:
        del vars(module)["configure_callbacks"]
    if not recorder.has_stepped:
        raise InputError(
            f"The Trainer took no step on {type(module).__name__}. With train_with, make a new "
            "Trainer for each call, and call its fit(module, batches)."
        )
    options.has_trained = True
    return recorder.curves


def log_point(module: LightningModule, point: Mapping[str, float], step: int = 0) -> None:
    """In place of ``self.log``, which would round large counts to float32."""
    trainer = module.trainer
    shown = {name: float(value) for name, value in point.items() if not is_step(name)}
    trainer.callback_metrics.update(
        {name: torch.tensor(value, dtype=torch.float64) for name, value in shown.items()}
    )
    for logger in trainer.loggers:
        logger.log_metrics(dict(shown), step)
    for callback in callbacks_of(trainer):
        if isinstance(callback, _Recorder):
            for name, value in point.items():
                callback.curves.setdefault(name, []).append(float(value))
            for watcher in callback.options.watchers:
                watcher(dict(shown), step)


def callbacks_of(trainer: Trainer) -> list[Callback]:
    return trainer.callbacks  # type: ignore[attr-defined, no-any-return]


class _Recorder(Callback):
    def __init__(self, options: FitOptions, curves: dict[str, list[float]]) -> None:
        self.options, self.curves, self.has_stepped = options, curves, False

    def on_fit_start(self, trainer: Trainer, module: LightningModule) -> None:
        if trainer.world_size > 1:
            raise InputError("A generator trains on one device. Give its Trainer devices=1.")
        if trainer.ckpt_path:
            raise InputError("ckpt_path would not restore a fit's batches. Use fit's resume.")
        if trainer.precision != "32-true":
            raise InputError(f"The networks work only in float32. Leave out {trainer.precision}.")
        if not self.options.has_trained:
            for logger in trainer.loggers:
                logger.log_hyperparams(dict(self.options.settings))

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        self.has_stepped = True

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        trainer.should_stop = True  # whatever its max_epochs


def _fit(
    module: LightningModule,
    batches: Iterable[Any],
    device: str,
    options: FitOptions,
    defaults: Mapping[str, Any],
) -> None:
    """It prints nothing and writes no file, unless the user's options do."""
    _check(options)
    given = {
        "log_every_n_steps": 1,
        "enable_checkpointing": any(isinstance(one, Checkpoint) for one in options.callbacks),
        "enable_progress_bar": any(isinstance(one, ProgressBar) for one in options.callbacks),
        "enable_model_summary": False,
        **defaults,
        **options.trainer_options,
    }
    # Under Slurm, Lightning would otherwise take the job for a distributed run.
    given["plugins"] = [LightningEnvironment(), *listed(given.get("plugins"))]
    with _without_advice(logging.NOTSET if options.concern_lightning else logging.WARNING):
        trainer = Trainer(
            accelerator=device,
            devices=1,
            max_epochs=1,
            logger=list(options.loggers) or False,
            callbacks=list(options.callbacks),
            **given,
        )
        with _leaving_signals(trainer):
            trainer.fit(module, batches)


def _check(options: FitOptions) -> None:
    for name in options.trainer_options:
        require_known("option of Trainer", name, signature(Trainer).parameters)
    for kind, given in ((Callback, options.callbacks), (Logger, options.loggers)):
        for one in given:
            if not isinstance(one, kind):
                raise InputError(
                    f"{one!r:.80} is no {kind.__name__} of pytorch_lightning. Give an instance, "
                    "and import its class from that package, not from lightning.pytorch."
                )


@contextmanager
def _leaving_signals(trainer: Trainer) -> Iterator[None]:
    """Lightning would turn SIGTERM into exit status 0, and Ctrl-C into 1. It has no switch."""
    vars(trainer._signal_connector)["register_signal_handlers"] = lambda: None
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        yield
    except SystemExit as ended:
        if not isinstance(ended.__context__, KeyboardInterrupt):
            raise
        signal.signal(signal.SIGINT, on_interrupt)  # Lightning ignores it while it shuts down
        raise ended.__context__ from None


@contextmanager
def _without_advice(least_level: int) -> Iterator[None]:
    loggers = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    levels = [logger.level for logger in loggers]
    with warnings.catch_warnings():
        for advice in _ADVICE:
            warnings.filterwarnings("ignore", advice)
        for logger in loggers:
            logger.setLevel(max(logger.level, least_level))
        try:
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)
