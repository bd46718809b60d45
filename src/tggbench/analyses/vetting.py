"""The checks of a release: scoring its graph against the original, for the owner's eyes only."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from tggbench.analyses.evaluate import evaluate_control, scored
from tggbench.generators.base import Generator
from tggbench.generators.registry import keeps_only_totals
from tggbench.graph import TemporalGraph
from tggbench.metrics.conditions import Condition
from tggbench.metrics.evaluation import Evaluator
from tggbench.metrics.groups import Catalogue, DefaultMetrics
from tggbench.metrics.interactions.groups import REPLAY_LIMIT, REPLAYED
from tggbench.report.comparisons import comparisons_of
from tggbench.report.ranking import COPIED, VERBATIM
from tggbench.report.records import checked_results
from tggbench.report.results import Results
from tggbench.report.sharing import DEGREE_SERIES, LIMITS, sharing
from tggbench.results import Result

log = logging.getLogger(__name__)

_METRICS = ("quality", "temporal", "dynamics", "overlap")


@dataclass(frozen=True)
class Vetting:
    results: Results
    """The sample's, and then that of a random graph, which shows what chance gives."""
    conditions: list[Condition]
    failures: list[str]


def metrics_for(conditions: Sequence[Condition]) -> DefaultMetrics:
    needed = (str(name) for each in conditions for name in Catalogue().needed_for(each.score))
    return DefaultMetrics(dict.fromkeys([*_METRICS, *needed]))


def vet(
    original: TemporalGraph,
    sample: TemporalGraph,
    model: Generator,
    asked: Sequence[Condition],
    seed: int,
) -> Vetting:
    """``sample`` still has its generator's ids, with which the checks find more."""
    log.info("Checking the sample against the original, and then a random graph for comparison.")
    evaluator = Evaluator(
        original, metrics_for(asked), device=model.device, portraits=True, seed=seed
    )
    about = Result.model_validate(
        {
            "dataset": "the original",
            "model": model.name,
            "generator": model.name,
            "mode": model.modes[0],
            "control": False,
        }
    )
    result = about | scored(evaluator, sample)
    results = Results([result, evaluate_control(evaluator, about.dataset, "random", seed)])

    conditions = [Condition(score, "<", LIMITS[score]) for score in (COPIED, VERBATIM)]
    # A short graph has no such score. Only a model that keeps nothing of any node can do without.
    if result.scores.get(DEGREE_SERIES) is not None or not keeps_only_totals(model):
        conditions.append(Condition(DEGREE_SERIES, "<", LIMITS[DEGREE_SERIES]))
    if sample.interactions is not None:
        conditions.append(Condition(REPLAYED, "<", REPLAY_LIMIT))
    conditions += asked
    failures = [why for condition in conditions if (why := condition.broken_by(result))]
    # The report's verdict also weighs the overlaps, and a release must not contradict it.
    (comparison,) = comparisons_of(checked_results(results))
    verdict = sharing(comparison, next(row for row in comparison.rows if not row.first.control))
    if verdict.tone == "bad" and not failures:
        failures.append(verdict.sentences[0])
    return Vetting(results, conditions, failures)
