"""``compare``."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

import tggbench
from tggbench.cli import options, results
from tggbench.cli.choosing import Choice
from tggbench.cli.reading import Reading, for_generated, input_files, reads_graph
from tggbench.errors import InputError

log = logging.getLogger(__name__)


@reads_graph
def compare(
    graph: options.Graph,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="NAME", help="See `models`; or package.module:Class."),
    ] = None,
    generated: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]FILE", help="A finished graph. Repeat NAME for each seed."),
    ] = None,
    fits: Annotated[int, typer.Option(min=1, help="How often to fit each model.")] = 3,
    holdout: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Keep these last snapshots for the forecast alone."),
    ] = None,
    metrics: results.Metrics = None,
    population: results.Population = None,
    controls: Annotated[bool, typer.Option(help="Score four controls too.")] = True,
    report: results.Report = None,
    requirements: results.Requirements = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="[MODEL.]KEY=VALUE", help="A model's setting, or a score's."),
    ] = None,
    profile: options.Profile = None,
    mlflow: Annotated[
        bool, typer.Option("--mlflow", help="Log each fit, with its graph and model, to mlruns.")
    ] = False,
    generated_times: results.GeneratedTimes = None,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Fit each model several times, score the samples beside controls, and rank the models."""
    from tggbench.analyses.compare import QUICK_METRICS
    from tggbench.graph import without_last
    from tggbench.metrics.conditions import conditions_on
    from tggbench.report.comparisons import comparisons_by_dataset
    from tggbench.report.printing import print_pooled, print_ranking, print_remarks

    models, files = list(dict.fromkeys(models or [])), _files_by_name(generated or [])
    if not models and not files:
        raise InputError("Give at least one --model, or a finished graph as --generated.")
    if taken := files.keys() & models:
        raise InputError(f"{min(taken)} names both a model and a file. Give the file another NAME.")
    chosen = metrics or QUICK_METRICS
    conditions = conditions_on(chosen, requirements or [])
    choice, assignments = Choice(graph, reading, profile), assignments or []
    entries: dict[str, Any] = {}
    for model in models:
        own = [each for each in assignments if each.startswith(f"{model}.")]
        entries[model] = choice.generator(model, [each.removeprefix(f"{model}.") for each in own])
        assignments = [each for each in assignments if each not in own]
    assigned = options.parse_assignments(assignments) | ({"holdout": holdout} if holdout else {})
    settings = results.evaluation_settings(assigned, population, seed)
    paths = [path for group in files.values() for path in group]
    results.check_report_destination(report, *input_files(graph, reading), *paths)

    real, shared = choice.graph(), for_generated(reading) | {"times": generated_times}
    seen = without_last(real, settings["holdout"])
    for name, group in files.items():
        entries[name] = [tggbench.load_generated(path, seen, **shared) for path in group]
    with options.prints_as_notices():
        found = tggbench.compare(
            real,
            entries,
            fits=fits,
            metrics=chosen,
            controls=controls,
            seed=seed,
            device=device,
            evaluation=settings,
            name=graph,
            log_to=_tracker(profile) if mlflow else None,
        )
    if report:
        found.write_report(report)
        log.info("Wrote the report to %s.", report)
    if as_json:
        results.print_document(found, with_details=bool(report), ranking=found.ranking())
    else:
        (comparison,) = comparisons_by_dataset(found)
        print_pooled(comparison)
        print_remarks([result for result in found if result.is_ok])
        print_ranking(comparison)
    results.enforce(conditions, [result for result in found if result.name in entries])
    if not all(result.is_ok for result in found):
        raise typer.Exit(1)


def _tracker(profile: Path | None) -> "tggbench.MLflow":
    if profile is None:
        return tggbench.MLflow()
    from tggbench.experiments.profiles import Profile

    tracking = Profile.open(profile).params.tracking.beside("compare")
    return tggbench.MLflow(tracking.experiment, profile / tracking.folder, tracking.upload_private)


def _files_by_name(given: list[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for text in given:
        name, _, path = ("", "", "") if Path(text).exists() else text.partition("=")
        files.setdefault(name or text, []).append(path or text)
    return files
