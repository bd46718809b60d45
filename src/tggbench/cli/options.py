"""Options that several commands share."""

import json
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, redirect_stdout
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
SpreadsheetSafe = Annotated[
    bool, typer.Option("--spreadsheet-safe", help="In CSV, keep an id such as =1+1 from running.")
]
Model = Annotated[
    str, typer.Option(metavar="NAME", help="See `models`; or your own package.module:Class.")
]
Mode = Annotated[
    str | None, typer.Option(metavar="full|one-step", help="By default the model's first.")
]
Profile = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="Take settings from its params.yaml and tuned.yaml."),
]
Device = Annotated[str, typer.Option(metavar="auto|cpu|cuda", help="Where to train.")]


def parse_assignments(assignments: list[str] | None) -> dict[str, Any]:
    """Values are JSON where they can be, and text otherwise.

    >>> parse_assignments(["rate=0.5", "encoder.cell=TGCN"])
    {'rate': 0.5, 'encoder': {'cell': 'TGCN'}}
    """
    settings: dict[str, Any] = {}
    for assignment in assignments or []:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}.")
        *parents, leaf = key.strip().split(".")
        section = settings
        for parent in parents:
            section = section.setdefault(parent, {})
            if not isinstance(section, dict):
                raise InputError(f"--set gives {parent} both a value and the setting {key}.")
        try:
            section[leaf] = json.loads(text)
        except ValueError:
            section[leaf] = text
    return settings


def given(reading: Mapping[str, Any]) -> dict[str, Any]:
    """The reading options that the user set."""
    return {
        name: value for name, value in reading.items() if value is not None and value is not False
    }


def prints_as_notices() -> AbstractContextManager[object]:
    """Round a generator's work: someone else's may print, and stdout is for the result."""
    return redirect_stdout(sys.stderr)


def refuse_overwriting_inputs(written: Path, *others: str | Path | None) -> None:
    for other in filter(None, others):
        if written.resolve() == Path(other).resolve():
            raise InputError(f"Writing {written} would replace {other}. Choose another name.")


def print_json(result: object) -> None:
    print(json.dumps(result, allow_nan=False))
