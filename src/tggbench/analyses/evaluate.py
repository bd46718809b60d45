"""Scoring finished graphs beside every control, as the command ``evaluate`` does."""

import logging
from collections.abc import Sequence

from tggbench.generators.registry import control_names, generator
from tggbench.graph import TemporalGraph
from tggbench.metrics.evaluation import Evaluator
from tggbench.report.results import Results
from tggbench.results import Result

log = logging.getLogger(__name__)


def evaluate_each(
    evaluator: Evaluator,
    dataset: str,
    graphs: Sequence[tuple[str, TemporalGraph]],
    *,
    controls: bool,
    seed: int,
    exposed: int,
) -> Results:
    """In the order given, controls last."""

    def result(name: str, graph: TemporalGraph, mode: str | None) -> Result:
        log.info("Scoring %s.", name)
        about = {"dataset": dataset, "model": name, "control": mode is not None, "mode": mode}
        return Result.model_validate(about) | scored(evaluator, graph)

    real = evaluator.original
    results = [
        result(name, graph, None) | most_exposed(real, graph, exposed) for name, graph in graphs
    ]
    for name in control_names() if controls else []:
        control = generator(name).fit(real, seed=seed)
        results.append(result(name, control.sample(seed), control.modes[0]))
    return Results(results)


def scored(evaluator: Evaluator, graph: TemporalGraph) -> Result:
    """With the counts of the rows that the graph was built from."""
    return Result(**vars(graph.counts)) | evaluator.result(graph)


def most_exposed(original: TemporalGraph, graph: TemporalGraph, count: int) -> Result:
    if not count:
        return Result()
    from tggbench.metrics.privacy.copying.overlap import Overlap

    return Result(exposed=Overlap(original).most_exposed(graph, count))
