"""``release``."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import tggbench
from tggbench.cli import options, results
from tggbench.cli.reading import Reading, reads_graph

_SHOWN = ("summary/error", "summary/dynamics", "summary/interaction_error", "privacy/copied",
          "privacy/verbatim_snapshots", "privacy/degree_series", "privacy/replayed")  # fmt: skip
_REMEDY = (
    "A small graph may be too little to check, or be fixed by its totals. With --epsilon, "
    "likeness gives a guarantee in place of the checks."
)


@reads_graph
def release(
    graph: options.Graph,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new folder.")],
    model: options.Model = "likeness",
    epsilon: Annotated[
        float | None, typer.Option(help="Give differential privacy for each pair. Try 3.")
    ] = None,
    requirements: results.Requirements = None,
    private_report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="By default FOLDER.private.html.")
    ] = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    assignments: options.Assignments = None,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Write a synthetic graph, checked for copying, to a folder that can be shared."""
    from tggbench.analyses.release import checked_destinations
    from tggbench.terminal import printable

    report = checked_destinations(output, private_report)
    generator = tggbench.generator(model, **options.parse_assignments(assignments))
    real = tggbench.load(graph, **reading)
    try:
        with options.prints_as_notices():
            outcome = tggbench.release(
                real,
                output,
                generator,
                epsilon=epsilon,
                require=requirements or (),
                private_report=report,
                seed=seed,
                device=device,
            )
    except tggbench.ReleaseRefusedError as refusal:
        outcome = refusal.release

    if as_json:
        paths = {"folder": outcome.folder, "private_report": outcome.private_report}
        scores = outcome.result and outcome.result.scores
        told = {"scores": scores, "failures": outcome.failures}
        options.print_json({name: path and str(path) for name, path in paths.items()} | told)
    else:
        _print(outcome)
    for failure in outcome.failures:
        print(printable(f"Not met: {failure}"), file=sys.stderr)
    if outcome.folder is None:
        print(f"Refused: nothing was written to {output}. {_REMEDY}", file=sys.stderr)
        raise typer.Exit(1)
    if outcome.failures:
        print("With a guarantee the checks only inform you: the folder stands.", file=sys.stderr)


def _print(outcome: "tggbench.Release") -> None:
    from tggbench.metrics.groups import built_in_scores
    from tggbench.terminal import format_score, print_table

    if outcome.result:
        scores, declared = outcome.result.scores, built_in_scores()
        rows = [[n, format_score(scores[n]), declared[n].meaning] for n in _SHOWN if n in scores]
        print_table("Private: scores against the original", ["score", "value", "0 is best"], rows)
        print(f"Keep {outcome.private_report} to yourself: it shows the original.")
    if outcome.folder:
        print(f"Wrote {outcome.folder}. Read its report.html before you share it.")
