"""The names of devices, and a record of those that a piece of work used."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec

from tggbench.errors import require_known
from tggbench.training.listening import holding

DEVICES = ("auto", "cpu", "cuda")

_P = ParamSpec("_P")
_used: ContextVar[set[str] | None] = ContextVar("used", default=None)


def check_device(device: str) -> None:
    require_known("device", device, DEVICES)


@contextmanager
def noting_device() -> Iterator[Callable[[], str]]:
    """Gives a function that says ``cuda`` if any work in the block noted that, and else ``cpu``."""
    used: set[str] = set()
    with holding(_used, used):
        yield lambda: "cuda" if "cuda" in used else "cpu"


def adding_device(task: Callable[_P, dict[str, Any]]) -> Callable[_P, dict[str, Any]]:
    """The task's result gains the ``device`` that it used."""

    @wraps(task)
    def run(*args: _P.args, **kwargs: _P.kwargs) -> dict[str, Any]:
        with noting_device() as device:
            return task(*args, **kwargs) | {"device": device()}

    return run


def note_device(device: str) -> None:
    if (used := _used.get()) is not None:
        used.add(device)
