"""Options that several commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from tggbench.errors import InputError

Graph = Annotated[str, typer.Argument(metavar="GRAPH", help="A file or a dataset name.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="A .npz, .csv or .parquet file.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result alone, as JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="Equal seeds give equal results.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting; repeatable.")
]
Times = Annotated[
    str,
    typer.Option(metavar="snapshots|original", help="Write snapshot numbers, or each bin's start."),
]
Device = Annotated[str, typer.Option(metavar="auto|cpu|cuda", help="Where to train.")]


def parse_assignments(assignments: list[str] | None) -> dict[str, Any]:
    """Values are JSON where they can be, and text otherwise.

    >>> parse_assignments(["rate=0.5", "arrivals=shuffled"])
    {'rate': 0.5, 'arrivals': 'shuffled'}
    """
    settings = {}
    for assignment in assignments or []:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}.")
        try:
            settings[key.strip()] = json.loads(text)
        except ValueError:
            settings[key.strip()] = text
    return settings


def refuse_overwriting_inputs(written: Path, *others: str | Path | None) -> None:
    for other in filter(None, others):
        if written.resolve() == Path(other).resolve():
            raise InputError(f"Writing {written} would replace {other}. Choose another name.")


def print_json(result: object) -> None:
    print(json.dumps(result, allow_nan=False))
