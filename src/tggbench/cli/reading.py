"""The reading options, declared once for every command that takes a graph."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

Reading: TypeAlias = dict[str, Any]
"""The keyword arguments of ``tggbench.load``."""


def _options(
    columns: Annotated[
        str | None, typer.Option(metavar="SRC,DST,TIME", help="Column names, or positions from 1.")
    ] = None,
    bin: Annotated[
        str | None,
        typer.Option(
            metavar="WIDTH", help="A snapshot's width: a number, or 15min, 1h, 1d, 1w, 1mo."
        ),
    ] = None,
    snapshots: Annotated[
        int | None, typer.Option(help="Cut the time span into this many snapshots.")
    ] = None,
    drop_empty: Annotated[
        bool, typer.Option("--drop-empty", help="Leave out bins with no edge.")
    ] = False,
    bipartite: Annotated[
        bool, typer.Option("--bipartite", help="Sources and targets are separate id spaces.")
    ] = False,
    weights: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Keep edge weights; auto takes the usual column."),
    ] = None,
    features: Annotated[
        str | None, typer.Option(metavar="FILE", help="Node features: id, perhaps t, and numbers.")
    ] = None,
    labels: Annotated[
        str | None, typer.Option(metavar="FILE", help="Node labels: id and label.")
    ] = None,
    time_format: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="day-first, month-first, year-first, compact, serial, seconds, milliseconds, "
            "microseconds, nanoseconds, number, or a pattern such as %d.%m.%Y.",
        ),
    ] = None,
    decimal: Annotated[
        str | None, typer.Option(metavar="point|comma", help="The decimal mark of numbers.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of text that is not Unicode.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="A workbook's sheet, or a file in a zip.")
    ] = None,
) -> None:
    """Only the signature is used."""


def reads_graph(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the reading options in place of the command's parameter ``reading``."""
    options = inspect.signature(_options).parameters

    @functools.wraps(command)
    def with_reading(**given: Any) -> None:
        reading = {name: given.pop(name) for name in options}
        command(reading=reading, **given)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    shown = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *options.values())]
    vars(with_reading)["__signature__"] = inspect.Signature(shown)
    with_reading.__annotations__ = {p.name: p.annotation for p in shown}
    return with_reading


def for_generated(reading: Reading) -> Reading:
    """Those of the original's options that ``tggbench.load_generated`` takes."""
    from tggbench.loading import SHARED_OPTIONS

    return {name: reading[name] for name in SHARED_OPTIONS}


def input_files(graph: str, reading: Reading) -> list[Path]:
    """What an output must not replace."""
    from tggbench.loading import source_files

    return source_files(graph, features=reading["features"], labels=reading["labels"])
