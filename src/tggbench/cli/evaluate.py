"""``evaluate``."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import tggbench
from tggbench.cli import options, results
from tggbench.cli.reading import Reading, for_generated, input_files, reads_graph
from tggbench.errors import InputError

if TYPE_CHECKING:
    from tggbench.metrics.conditions import Condition

log = logging.getLogger(__name__)


@reads_graph
def evaluate(
    original: Annotated[str, typer.Argument(metavar="ORIGINAL", help="A file or a dataset name.")],
    generated: Annotated[
        list[str] | None, typer.Argument(metavar="GENERATED...", help="The graphs to score.")
    ] = None,
    metrics: results.Metrics = None,
    population: results.Population = None,
    controls: Annotated[bool, typer.Option("--controls", help="Score the controls too.")] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write a report, which includes the controls."),
    ] = None,
    requirements: results.Requirements = None,
    exposed: results.Exposed = 0,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    assignments: options.Assignments = None,
    generated_times: Annotated[
        str | None,
        typer.Option(metavar="snapshots|original", help="What a generated file's times mean."),
    ] = None,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Score generated graphs against the original. The reading options are the original's."""
    from tggbench.generators.registry import control_names

    generated = generated or []
    if not generated and not (controls or report):
        raise InputError("Give at least one generated graph, or --controls.")
    conditions = _conditions(requirements or [], metrics, generated)
    settings = results.evaluation_settings(assignments, population, seed)
    if report:
        _check_report_destination(report, *input_files(original, reading), *generated)
    real = tggbench.load(original, **reading)
    evaluator = tggbench.Evaluator(real, metrics, device=device, portraits=bool(report), **settings)
    candidates = [
        (
            name,
            tggbench.load_generated(name, real, times=generated_times, **for_generated(reading)),
        )
        for name in generated
    ]
    for name, graph in [(original, real), *candidates]:
        if graph.counts.rows > graph.num_edges:
            loops, merged = graph.counts.self_loops, graph.counts.merged
            log.info("%s: %d self loops dropped, %d rows merged.", name, loops, merged)

    def row(name: str, graph: "tggbench.TemporalGraph", mode: str | None) -> results.Row:
        log.info("Scoring %s.", name)
        kind = {"name": name, "control": mode is not None, "mode": mode, **vars(graph.counts)}
        return kind | evaluator.evaluate(graph).as_json(with_details=bool(report))

    rows = [row(name, graph, None) for name, graph in candidates]
    for name in control_names() if controls or report else []:
        control = tggbench.generator(name).fit(real, seed=seed)
        rows.append(row(name, control.sample(seed), control.modes[0]))
    document = results.document(original, real, evaluator.settings, rows)
    if report:
        _write_report(document, report)
    if exposed:  # after the report, which must hold no real id
        from tggbench.metrics.privacy.copying.overlap import Overlap

        overlap = Overlap(real)
        for own, (_, graph) in zip(rows, candidates, strict=False):
            own["exposed"] = overlap.most_exposed(graph, exposed)

    if as_json:
        options.print_json(document)
    else:
        _print_results(original, rows)
    if report:
        log.info("Wrote the report to %s.", report)
    results.enforce(conditions, rows[: len(candidates)])


def _conditions(
    texts: Sequence[str], metrics: str | None, generated: Sequence[str]
) -> list["Condition"]:
    from tggbench.metrics.catalogue import groups_for, metric_groups, parts_of
    from tggbench.metrics.conditions import Condition

    conditions = [Condition.parse(text) for text in texts]
    if conditions and not generated:
        raise InputError("--require applies to generated graphs, not to controls. Give one.")
    for score in (condition.score for condition in conditions):
        needed = groups_for(score)
        if not needed:
            raise InputError(f"Only `audit` computes {score}. Give it the --require.")
        if not parts_of(metric_groups(metrics)) >= set(needed):
            raise InputError(f"--require needs {score}. Add {','.join(needed)} to --metrics.")
    return conditions


def _check_report_destination(report: Path, *inputs: str | Path) -> None:
    from tggbench.report import report_paths

    for path in report_paths(report):
        options.refuse_overwriting_inputs(path, *inputs)


def _write_report(document: results.Row, path: Path) -> None:
    from tggbench.report import records_of, write_report

    write_report(records_of(document), path)


def _print_results(original: str, rows: list[results.Row]) -> None:
    titles = {
        None: f"Scores against {original}",
        "full": "Controls",
        "one-step": "Controls that see the real previous snapshot",
    }
    for mode, title in titles.items():
        results.print_rows(title, [row for row in rows if row["mode"] == mode])
    results.print_remarks(rows)
