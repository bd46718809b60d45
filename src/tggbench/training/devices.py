"""The names of devices, and a record of those that a piece of work used."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tggbench.errors import require_known
from tggbench.training.listening import holding

DEVICES = ("auto", "cpu", "cuda")

_used: ContextVar[set[str] | None] = ContextVar("used", default=None)


def check_device(device: str) -> None:
    require_known("device", device, DEVICES)


@contextmanager
def noting_devices() -> Iterator[set[str]]:
    """Gathers what ``note_device`` is told inside the block."""
    used: set[str] = set()
    with holding(_used, used):
        yield used


def note_device(device: str) -> None:
    if (used := _used.get()) is not None:
        used.add(device)
