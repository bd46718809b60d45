"""What the caller of a generator's ``fit`` chose, on its way to each ``Trainer`` of that fit.

It travels beside the calls, so that a generator's own code need not hand it on.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from tggbench.arrays import AnyArray
from tggbench.errors import InputError
from tggbench.training.listening import Watcher, holding

if TYPE_CHECKING:
    from pytorch_lightning import Callback, LightningModule
    from pytorch_lightning.loggers import Logger

TrainWith = Callable[["LightningModule", Iterable[Any]], object]

_ONE_DEVICE = "Choose with device=, and among GPUs with CUDA_VISIBLE_DEVICES."
_ONE_PASS = "A fit is one pass over its steps, and the generator's settings give their number."
_NOT_OPTIONS = {
    **dict.fromkeys(("accelerator", "devices", "num_nodes", "strategy"), _ONE_DEVICE),
    **dict.fromkeys(("max_epochs", "min_epochs"), _ONE_PASS),
    **dict.fromkeys(("callbacks", "logger"), "Give it to fit itself."),
}


class Store(Protocol):
    """Where a fit keeps its progress."""

    saved: tuple[Any, Mapping[str, AnyArray]] | None
    """What an earlier attempt wrote last."""

    def write(self, content: Any, arrays: Mapping[str, AnyArray]) -> None: ...

    def reading(self) -> AbstractContextManager[None]:
        """Blames the file for what goes wrong inside."""


@dataclass
class FitOptions:
    callbacks: Sequence["Callback"] = ()
    loggers: Sequence["Logger"] = ()
    trainer_options: Mapping[str, Any] = field(default_factory=dict)
    train_with: TrainWith | None = None
    watchers: Sequence[Watcher] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The loggers' hyperparameters."""
    store: Store | None = None
    finished: list[Any] = field(default_factory=list)
    """With a store, how each stage so far has ended."""
    has_trained: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.trainer_options, Mapping):
            raise InputError(
                "trainer_options is a dict. For a Trainer of your own, use train_with."
            )
        for name in self.trainer_options:
            if name in _NOT_OPTIONS:
                raise InputError(f"trainer_options cannot hold {name}. {_NOT_OPTIONS[name]}")
        if self.train_with is not None and not callable(self.train_with):
            raise InputError(
                "train_with is a function that takes a module and its batches, such as "
                "lambda module, batches: Trainer().fit(module, batches)."
            )
        if self.train_with and (self.callbacks or self.loggers or self.trainer_options):
            raise InputError("With train_with, give callbacks, loggers and options to its Trainer.")

    @property
    def concern_lightning(self) -> bool:
        return bool(self.callbacks or self.loggers or self.trainer_options or self.train_with)


_options: ContextVar[FitOptions | None] = ContextVar("options", default=None)


def applying(options: FitOptions | None) -> AbstractContextManager[None]:
    return holding(_options, options)


def fit_options() -> FitOptions:
    return _options.get() or FitOptions()


def listed(given: Any) -> list[Any]:
    """Lightning takes one callback or logger, several, or none."""
    if given is None or given is False:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
