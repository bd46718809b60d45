"""Scoring finished graphs beside every control, as the command ``evaluate`` does."""

import logging
from collections.abc import Sequence

from tggbench.generators.controls.base import Control
from tggbench.generators.registry import control_names, generator, generator_class
from tggbench.graph import TemporalGraph
from tggbench.metrics.evaluation import Evaluator
from tggbench.report.results import Results
from tggbench.results import Result

log = logging.getLogger(__name__)

_FLOOR_DRAWS = 5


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
    results = []
    for name, graph in graphs:
        log.info("Scoring %s.", name)
        about = Result(dataset=dataset, model=name, control=False, mode=None)
        results.append(
            about | scored(evaluator, graph) | most_exposed(evaluator.original, graph, exposed)
        )
    if controls:
        names = telling_controls(evaluator.original)
        results += (evaluate_control(evaluator, dataset, name, seed) for name in names)
    return Results(results)


def telling_controls(original: TemporalGraph) -> list[str]:
    """All the controls, but for those that spoil something which the original does not have."""
    kinds = {name: generator_class(name) for name in control_names()}
    return [n for n, k in kinds.items() if issubclass(k, Control) and k.is_telling_for(original)]


def more_random(evaluator: Evaluator, dataset: str, seed: int) -> Results:
    """Further draws of ``random``, so that a report knows how far luck goes."""
    return Results(
        evaluate_control(evaluator, dataset, "random", seed + n) for n in range(1, _FLOOR_DRAWS)
    )


def evaluate_control(evaluator: Evaluator, dataset: str, name: str, seed: int) -> Result:
    log.info("Scoring %s, seed %d.", name, seed)
    control = generator(name).fit(evaluator.original, seed=seed)
    about = {"dataset": dataset, "model": name, "control": True, "mode": control.modes[0]}
    return Result.model_validate(about | {"seed": seed}) | scored(evaluator, control.sample(seed))


def scored(evaluator: Evaluator, graph: TemporalGraph, fit: int = 0) -> Result:
    """With the counts of the rows that the graph was built from."""
    return Result(**vars(graph.counts)) | evaluator.result(graph, fit)


def most_exposed(original: TemporalGraph, graph: TemporalGraph, count: int) -> Result:
    if not count:
        return Result()
    from tggbench.metrics.privacy.copying.overlap import Overlap

    return Result(exposed=Overlap(original).most_exposed(graph, count))
