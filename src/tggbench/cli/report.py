"""``report``."""

from pathlib import Path
from typing import Annotated

import typer

import tggbench
from tggbench.cli import options

_PIPELINE_RESULTS = Path("outputs/summary/results.json")


def report(
    results: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[RESULTS...]",
            help=f"JSON from a command or the pipeline. By default {_PIPELINE_RESULTS}.",
        ),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.html", help="The page to write.")
    ] = Path("report.html"),
    as_json: options.Json = False,
) -> None:
    """Write stored results as one HTML page, with its tables as CSV, Markdown and LaTeX."""
    from tggbench.report import report_paths
    from tggbench.terminal import printable

    sources = results or [_PIPELINE_RESULTS]
    for path in report_paths(output):
        options.refuse_overwriting_inputs(path, *sources)
    page, *tables = map(str, tggbench.Results.load(*sources).write_report(output))
    if as_json:
        options.print_json({"report": page, "tables": tables})
    else:
        print(printable(f"Wrote {page}, and its tables to {', '.join(tables)}."))
