"""``evaluate``."""

import logging
from typing import Annotated, Any

import typer

import tggbench
from tggbench.cli import options
from tggbench.cli.reading import Reading, reads_graph

log = logging.getLogger(__name__)


@reads_graph
def evaluate(
    original: Annotated[str, typer.Argument(metavar="ORIGINAL", help="A file or a dataset name.")],
    generated: Annotated[
        list[str] | None, typer.Argument(metavar="GENERATED...", help="The graphs to score.")
    ] = None,
    metrics: Annotated[
        str | None, typer.Option(metavar="quality,temporal", help="By default, all groups.")
    ] = None,
    population: Annotated[
        str | None,
        typer.Option(metavar="active|all", help="The nodes described in each snapshot."),
    ] = None,
    controls: Annotated[bool, typer.Option("--controls", help="Score the controls too.")] = False,
    seed: options.Seed = 0,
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
    from tggbench.metrics.catalogue import PROTOCOL, EvaluationSettings

    if not generated and not controls:
        raise tggbench.InputError("Give at least one generated graph, or --controls.")
    settings = options.parse_assignments(assignments)
    if population is not None:
        settings["population"] = population
    used = EvaluationSettings.checked(settings, "--set").model_dump(mode="json")
    real = tggbench.load(original, **reading)
    evaluator = tggbench.Evaluator(real, metrics, **used)
    candidates = [
        (
            name,
            tggbench.load_generated(name, real, times=generated_times, columns=reading["columns"]),
        )
        for name in generated or []
    ]
    for name, graph in [(original, real), *candidates]:
        if graph.counts.rows > graph.num_edges:
            loops, merged = graph.counts.self_loops, graph.counts.merged
            log.info("%s: %d self loops dropped, %d rows merged.", name, loops, merged)

    def result(name: str, graph: "tggbench.TemporalGraph", mode: str | None) -> dict[str, Any]:
        scored = evaluator.evaluate(graph)
        kind = {"name": name, "control": mode is not None, "mode": mode, **vars(graph.counts)}
        return {**kind, "scores": scored.scores, "reasons": scored.reasons, "values": scored.values}

    results = [result(name, graph, None) for name, graph in candidates]
    for name in control_names() if controls else []:
        control = tggbench.generator(name).fit(real, seed=seed)
        results.append(result(name, control.sample(seed), control.modes[0]))

    if as_json:
        context = {"protocol": PROTOCOL, "settings": used, "data_hash": real.fingerprint}
        options.print_json({**context, "results": results})
    else:
        _print_results(original, results)


def _print_results(original: str, results: list[dict[str, Any]]) -> None:
    from tggbench.tables import format_score, print_scores, printable

    titles = {
        None: f"Distance from {original} (lower is better)",
        "full": "Controls",
        "one-step": "Controls that see the real previous snapshot",
    }
    for mode, title in titles.items():
        print_scores(
            title,
            [
                (row["name"], {name: format_score(v) for name, v in row["scores"].items()})
                for row in results
                if row["mode"] == mode
            ],
        )
    affected: dict[tuple[str, str], list[str]] = {}
    for row in results:
        for score_and_reason in row["reasons"].items():
            affected.setdefault(score_and_reason, []).append(row["name"])
    for (score, reason), names in affected.items():
        whose = "" if len(names) == len(results) else f" for {', '.join(names)}"
        print(printable(f"No {score}{whose}: {reason}"))
