"""What the report says of random graphs, on the README's example."""

from pathlib import Path

import tggbench
from tggbench.analyses.evaluate import evaluate_each, more_random
from tggbench.report.comparisons import comparisons_by_dataset
from tggbench.report.verdicts import verdict

EXAMPLE = Path(__file__).parents[2] / "data/example.csv"


def verdicts_on_random_graphs(metrics, seeds=range(100, 120)):
    """As ``evaluate --report`` scores them. Its own random graphs have other seeds."""
    real = tggbench.load(EXAMPLE)
    evaluator, random = tggbench.Evaluator(real, metrics), tggbench.generator("random").fit(real)
    graphs = [(f"seed {seed}", random.sample(seed)) for seed in seeds]
    results = evaluate_each(evaluator, "example", graphs, controls=True, seed=0, exposed=0)
    (comparison,) = comparisons_by_dataset(results + more_random(evaluator, "example", 0))
    return [verdict(comparison, row) for row in comparison.models]


def is_false_alarm(findings):
    sharing, _, utility = findings
    return sharing.tone in ("bad", "mixed") or utility.tone in ("good", "mixed")
