"""Running a Lightning ``Trainer`` quietly, and keeping what its module logs."""

import logging
import signal
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.loggers import Logger
from pytorch_lightning.plugins.environments import LightningEnvironment  # type: ignore[attr-defined]

_ADVICE = (".*no optimizer", ".*many workers", "GPU available", ".*LeafSpec", ".*srun")


class CurveLogger(Logger):
    """Holds each logged value in memory, so that a network needs no tracking server."""

    def __init__(self) -> None:
        super().__init__()
        self.curves: dict[str, list[float]] = {}

    @property
    def name(self) -> str:
        return "curves"

    @property
    def version(self) -> int:
        return 0

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        for name, value in metrics.items():
            if name != "epoch":
                self.curves.setdefault(name, []).append(float(value))

    def log_hyperparams(self, params: Any, *args: Any, **kwargs: Any) -> None:
        """The settings are the record of these."""


def run_trainer(
    module: LightningModule,
    batches: Iterable[Any],
    *,
    device: str,
    **options: Any,
) -> dict[str, list[float]]:
    """One pass over ``batches`` on one device, writing no file. Returns the curves."""
    logger = CurveLogger()
    with _without_banners():
        trainer = Trainer(
            accelerator=device,
            devices=1,
            max_epochs=1,
            logger=logger,
            log_every_n_steps=1,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
            # Under Slurm, Lightning would otherwise take the job for a distributed run.
            plugins=[LightningEnvironment()],
            **options,
        )
        with _leaving_signals(trainer):
            trainer.fit(module, batches)
    return logger.curves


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
def _without_banners() -> Iterator[None]:
    loggers = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    levels = [logger.level for logger in loggers]
    with warnings.catch_warnings():
        for advice in _ADVICE:
            warnings.filterwarnings("ignore", advice)
        for logger in loggers:
            logger.setLevel(logging.WARNING)
        try:
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)
