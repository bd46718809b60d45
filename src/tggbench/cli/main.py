"""The ``tggbench`` program."""

import atexit
import functools
import gc
import logging
import sys
from collections.abc import Callable
from io import TextIOWrapper
from typing import Annotated, Any

import typer

import tggbench
from tggbench.cli import (
    analyses,
    check,
    compare,
    evaluate,
    generate,
    graphs,
    kernel,
    listings,
    release,
    report,
    tune,
)
from tggbench.errors import InputError
from tggbench.stopping import ending_on_signals

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _never_quitting(command: Callable[..., None]) -> Callable[..., None]:
    """An ``exit()`` in a user's generator or score would otherwise pass a gate, with status 0."""

    @functools.wraps(command)
    def guarded(**given: Any) -> None:
        try:
            command(**given)
        except SystemExit as ended:
            if isinstance(ended.code, int) and ended.code > 128:  # a caller's own signal handler
                raise
            raise InputError(f"A generator or a score called exit({ended.code!r}).") from ended

    return guarded


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because a progress bar stands in for stderr while it shows.
        print(self.format(record), file=sys.stderr, flush=True)


for command in (
    graphs.describe,
    graphs.convert,
    generate.generate,
    release.release,
    evaluate.evaluate,
    compare.compare,
    analyses.audit,
    analyses.sensitivity,
    tune.tune,
    report.report,
    check.check,
    listings.datasets,
    listings.models,
):
    app.command()(_never_quitting(command))
app.add_typer(kernel.app, name="kernel")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tggbench {tggbench.__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Generate temporal graphs, and score them against the original."""


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(50_000)  # importing and compiling make many objects, and little garbage
    atexit.register(gc.freeze)  # or exiting spends half a second on collecting Numba's objects
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names need not fit the locale
    notices = _Notices()
    log = logging.getLogger("tggbench")
    level = log.level
    log.addHandler(notices)
    log.setLevel(logging.INFO)
    try:
        with ending_on_signals():
            app(arguments, prog_name="tggbench")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        log.removeHandler(notices)
        log.setLevel(level)
