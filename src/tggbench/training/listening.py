"""Hearing of a fit while it runs: tuning prunes a trial by it, and tracking draws its curves."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

Listener = Callable[[int, float], None]
"""Takes the number of a check, from 0, and its validation loss. It ends the fit by raising."""
Watcher = Callable[[Mapping[str, float], int], None]
"""Takes a point of a generator's curves, and its step. It ends the fit by raising."""

_T = TypeVar("_T")
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_watchers: ContextVar[tuple[Watcher, ...]] = ContextVar("watchers", default=())


def listening(listener: Listener) -> AbstractContextManager[None]:
    return holding(_listener, listener)


def announce(check: int, loss: float) -> None:
    if listener := _listener.get():
        listener(check, loss)


def watching(watcher: Watcher) -> AbstractContextManager[None]:
    """Inside the block it hears each generator's fit, and none of the networks that score."""
    return holding(_watchers, (*watchers(), watcher))


def watchers() -> tuple[Watcher, ...]:
    return _watchers.get()


@contextmanager
def holding(variable: ContextVar[_T], value: _T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
