"""``evaluate``."""

import logging
from typing import Annotated

import typer

import tggbench
from tggbench.cli import options, results
from tggbench.cli.reading import Reading, for_generated, input_files, reads_graph
from tggbench.errors import InputError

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
    report: results.Report = None,
    requirements: results.Requirements = None,
    exposed: results.Exposed = 0,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    assignments: options.Assignments = None,
    generated_times: results.GeneratedTimes = None,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Score generated graphs against the original. The reading options are the original's."""
    from tggbench.analyses.evaluate import evaluate_each, more_random
    from tggbench.io.storage.results import printed_form
    from tggbench.metrics.conditions import conditions_on
    from tggbench.report.printing import print_each, print_remarks

    generated = generated or []
    if not generated and not (controls or report):
        raise InputError("Give at least one generated graph, or --controls.")
    if requirements and not generated:
        raise InputError("--require applies to generated graphs, not to controls. Give one.")
    conditions = conditions_on(metrics, requirements or [])
    settings = results.evaluation_settings(options.parse_assignments(assignments), population, seed)
    results.check_report_destination(report, *input_files(original, reading), *generated)
    real = tggbench.load(original, **reading)
    evaluator = tggbench.Evaluator(real, metrics, device=device, portraits=bool(report), **settings)
    shared = for_generated(reading) | {"times": generated_times}
    graphs = [
        (name, tggbench.load_generated(name, evaluator.original, **shared)) for name in generated
    ]
    for name, graph in [(original, real), *graphs]:
        if graph.counts.rows > graph.num_edges:
            loops, merged = graph.counts.self_loops, graph.counts.merged
            log.info("%s: %d self loops dropped, %d rows merged.", name, loops, merged)

    with options.prints_as_notices():
        found = evaluate_each(
            evaluator,
            original,
            graphs,
            controls=controls or bool(report),
            seed=seed,
            exposed=exposed,
        )
        floor = more_random(evaluator, original, seed) if report else tggbench.Results()
    if report:
        (found + floor).write_report(report)
    if as_json:
        more = {"more_random": printed_form(floor)["results"]} if floor else {}
        results.print_document(found, with_details=bool(report), **more)
    else:
        titles = {
            None: f"Scores against {original}",
            "full": "Controls",
            "one-step": "Controls that see the real previous snapshot",
        }
        for mode, title in titles.items():
            print_each(title, [result for result in found if result.mode == mode])
        print_remarks(found)
    if report:
        log.info("Wrote the report to %s.", report)
    results.enforce(conditions, found[: len(graphs)])
