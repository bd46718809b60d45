"""The ``tggbench`` program."""

import atexit
import gc
import logging
import sys
from io import TextIOWrapper
from typing import Annotated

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
for command in (
    graphs.describe,
    graphs.convert,
    generate.generate,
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
    app.command()(command)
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
    atexit.register(gc.freeze)  # or exiting spends half a second on collecting Numba's objects
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names need not fit the locale
    notices = logging.StreamHandler(sys.stderr)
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
