"""A progress bar in a terminal or a notebook, and an occasional line in a log."""

import html
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from typing import TypeAlias

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

log = logging.getLogger(__name__)

Show: TypeAlias = Callable[[int, str], None]
"""Takes the steps done, and a remark."""
_open_consoles: list[Console] = []


def progress(label: str, total: int | None) -> AbstractContextManager[Show]:
    console = _open_consoles[-1] if _open_consoles else Console(stderr=True)
    if console.is_jupyter:
        return _notebook_bar(label, total)
    if console.is_terminal:
        return _terminal_bar(label, total, console)

    def line(done: int, remark: str) -> None:
        log.info("%s: step %d of %s. %s", label, done, total or "any number", remark)

    return nullcontext(_at_most_every(15, line))


@contextmanager
def _terminal_bar(label: str, total: int | None, console: Console) -> Iterator[Show]:
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[remark]}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(label, total=total, remark="")
        _open_consoles.append(console)  # bars nest only on one console
        try:
            yield lambda done, remark: bar.update(task, completed=done, remark=remark)
        finally:
            _open_consoles.pop()


@contextmanager
def _notebook_bar(label: str, total: int | None) -> Iterator[Show]:
    """Plain HTML, because Rich's bar needs ipywidgets."""
    display = import_module("IPython.display").display
    place, shown = display(_bar(label, 0, total), raw=True, display_id=True), ""

    def show(done: int, remark: str) -> None:
        nonlocal shown
        if shown != (shown := f"{remark} {total and 50 * done // total}"):
            place.update(_bar(f"{label}: {remark}", done, total), raw=True)

    try:
        yield show
    finally:
        place.update({"text/plain": ""}, raw=True)


def _bar(text: str, done: int, total: int | None) -> dict[str, str]:
    amount = f'value="{done}" max="{total}"' if total else ""
    return {"text/plain": text, "text/html": f"<progress {amount}></progress> {html.escape(text)}"}


def _at_most_every(seconds: float, show: Show) -> Show:
    last = time.monotonic()

    def seldom(done: int, remark: str) -> None:
        nonlocal last
        if time.monotonic() - last >= seconds:
            last = time.monotonic()
            show(done, remark)

    return seldom
