"""The ``tggbench`` program."""

import logging
import sys
from io import TextIOWrapper
from typing import Annotated

import typer

import tggbench
from tggbench.cli import evaluate, generate, graphs, listings
from tggbench.errors import InputError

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
    listings.datasets,
    listings.models,
):
    app.command()(command)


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
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names need not fit the locale
    notices = logging.StreamHandler(sys.stderr)
    log = logging.getLogger("tggbench")
    level = log.level
    log.addHandler(notices)
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="tggbench")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        log.removeHandler(notices)
        log.setLevel(level)
