"""``report``."""

from pathlib import Path
from typing import Annotated

import typer

from tggbench.cli import options

_PIPELINE_RESULTS = Path("outputs/summary/results.json")


def report(
    results: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[RESULTS...]",
            help=f"JSON from evaluate, audit or the pipeline. By default {_PIPELINE_RESULTS}.",
        ),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.html", help="The page to write.")
    ] = Path("report.html"),
    as_json: options.Json = False,
) -> None:
    """Write stored results as one HTML page, with its tables as CSV, Markdown and LaTeX."""
    from tggbench.report import read_results, report_paths, write_report
    from tggbench.terminal import printable

    sources = results or [_PIPELINE_RESULTS]
    for path in report_paths(output):
        options.refuse_overwriting_inputs(path, *sources)
    records, datasets = read_results(sources)
    page, *tables = map(str, write_report(records, output, datasets=datasets))
    if as_json:
        options.print_json({"report": page, "tables": tables})
    else:
        print(printable(f"Wrote {page}, and its tables to {', '.join(tables)}."))
