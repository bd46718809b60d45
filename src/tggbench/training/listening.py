"""Hearing of validation losses while a fit runs, which is how tuning prunes a trial."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[int, float], None]
"""Takes the number of a check, from 0, and its loss. It ends the fit by raising."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(check: int, loss: float) -> None:
    if listener := _listener.get():
        listener(check, loss)
