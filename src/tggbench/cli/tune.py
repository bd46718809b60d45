"""``tune``."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from tggbench.cli import options
from tggbench.cli.reading import Reading, reads_graph
from tggbench.errors import needing_pipeline


@reads_graph
def tune(
    graph: options.Graph,
    model: options.Model,
    trials: Annotated[
        int | None, typer.Option(min=1, help="The total wanted; 10 unless there is a timeout.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="The study's total time.")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, help="Trials to run side by side: 1, or all that a cluster can hold."),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="tcp://HOST:PORT", help="Run the trials on a Dask cluster."),
    ] = None,
    objective: Annotated[
        str | None,
        typer.Option(
            metavar="SCORE[+SCORE]",
            help="Or validation/loss. By default summary/fidelity_error + privacy/copied.",
        ),
    ] = None,
    metrics: Annotated[
        str | None,
        typer.Option(metavar="GROUPS", help="Any group of your own that the objective needs."),
    ] = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="Set the existing study aside, and start afresh.")
    ] = False,
    profile: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Where params.yaml and tuned.yaml are, if not here."),
    ] = None,
    mode: options.Mode = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    assignments: options.Assignments = None,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Search a generator's settings with Optuna. --set fixes one. Run it again to resume."""
    with needing_pipeline("tune"):
        from tggbench.experiments import layout
        from tggbench.experiments.tuning import command

    if profile is None and layout.PARAMS.exists() and layout.TUNED.exists():
        profile = Path()
    given, pinned = options.given(reading), options.parse_assignments(assignments)
    request = command.Request(graph, model, given, pinned, objective, metrics, mode, seed)
    workers = jobs if scheduler else jobs or 1
    run = command.Run(trials, timeout, workers, scheduler, device, restart)
    _, result = command.tune(request, profile, run)
    if as_json:
        options.print_json(result)
    else:
        _print_result(result)
    if result["gave_up"]:
        raise typer.Exit(1)


def _print_result(result: dict[str, Any]) -> None:
    from tggbench.terminal import format_score, print_scores, printable

    def column(trial: dict[str, Any]) -> dict[str, str]:
        names = result["objective"].split(" + ")
        scores = {"objective": trial["value"]} | {name: trial["scores"][name] for name in names}
        settings = {
            name: f"{value:.4g}" if isinstance(value, float) else _as_typed(value)
            for name, value in trial["settings"].items()
        }
        return {name: format_score(value) for name, value in scores.items()} | settings

    best, default = result["best"], result["default"]
    title = (
        f"{result['model']} on {result['dataset']}: {result['trials']} trials in "
        f"{result['seconds']:.0f} s; {result['direction']} {result['objective']} is better"
    )
    columns = [(f"best (trial {best['number']})", column(best))]
    print_scores(title, [*columns, ("default", column(default) if default else {})])
    print("\nThe best score was selected on these draws, so expect a worse one on others.")
    if result["tuned_file"]:
        when = "" if result["in_grid"] else ", once the dataset is under grid.datasets"
        print(printable(f"Saved in {result['tuned_file']}. The next `dvc repro` uses them{when}."))
    else:
        flags = [f"--set {shlex.quote(f'{n}={_as_typed(v)}')}" for n, v in best["settings"].items()]
        print(printable(f"To use these settings: {' '.join(flags)}"))
    print(f"In MLflow, after `make ui`: {result['mlflow']}")


def _as_typed(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
