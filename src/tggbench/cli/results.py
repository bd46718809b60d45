"""What the commands that score share: their options, and their conditions."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tggbench.cli import options

if TYPE_CHECKING:
    from tggbench.metrics.conditions import Condition
    from tggbench.results import Result

Metrics = Annotated[
    str | None,
    typer.Option(
        metavar="GROUPS",
        help="Groups of scores, such as quality,temporal,overlap; or a package.module:Class.",
    ),
]
Population = Annotated[
    str | None, typer.Option(metavar="active|all", help="The nodes described in each snapshot.")
]
Requirements = Annotated[
    list[str] | None,
    typer.Option(
        "--require",
        metavar="'SCORE<NUMBER'",
        help="Exit with status 1 unless it holds; repeatable.",
    ),
]
Report = Annotated[
    Path | None,
    typer.Option(metavar="FILE.html", help="Write a report, which includes the controls."),
]
GeneratedTimes = Annotated[
    str | None,
    typer.Option(metavar="snapshots|original", help="What a generated file's times mean."),
]
Exposed = Annotated[
    int, typer.Option(min=0, metavar="N", help="Name the N real nodes that are most repeated.")
]


def evaluation_settings(
    assigned: dict[str, Any], population: str | None, seed: int
) -> dict[str, Any]:
    from tggbench.metrics.settings import EvaluationSettings

    settings = {"seed": seed} | assigned
    if population is not None:
        settings["population"] = population
    return EvaluationSettings.checked(settings, "--set").model_dump(mode="json")


def check_report_destination(report: Path | None, *inputs: str | Path) -> None:
    if report:
        from tggbench.report import report_paths

        for path in report_paths(report):
            options.refuse_overwriting_inputs(path, *inputs)


def print_document(results: Sequence["Result"], *, with_details: bool = False, **more: Any) -> None:
    from tggbench.io.storage.results import printed_form

    options.print_json(printed_form(results, with_details=with_details) | more)


def enforce(conditions: Sequence["Condition"], results: Sequence["Result"]) -> None:
    """Exit with status 1 if a result breaks a condition."""
    from tggbench.terminal import printable

    broken = [
        f"Not met by {result.name}: {why}"
        for result in results
        for condition in conditions
        if (why := condition.broken_by(result))
    ]
    for line in broken:
        print(printable(line), file=sys.stderr)
    if broken:
        raise typer.Exit(1)
