"""The published results, pooled over fits as the report pools them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from tggbench import Result, Results
from tggbench.generators.registry import generator_class
from tggbench.report.comparisons import Comparison, Estimate, Row, comparisons_by_dataset
from tggbench.report.grid import RANKING
from tggbench.report.ranking import TERMS

RESULTS_FOLDER = Path(__file__).parent / "results"
FIVE = {
    "england_covid": "England Covid",
    "insecta": "Insecta",
    "wiki_small": "Wiki-small",
    "bitcoin": "Bitcoin",
    "twitter_tennis": "Twitter Tennis",
}
FURTHER = {
    "collegemsg": "CollegeMsg",
    "high_school": "High school",
    "primary_school": "Primary school",
}
DATASETS = FIVE | FURTHER
MODELS = {
    "likeness": "Likeness",
    "likeness-private": "Likeness, ε = 3",
    "tigger": "TIGGER",
    "tigger-i": "TIGGER-I",
    "dymond": "DYMOND",
    "damnets": "DAMNETS",
    "age": "AGE (ours)",
    "age-plain": "AGE (plain)",
    "d2g2": "D2G2 (ours)",
    "d2g2-paper": "D2G2 (paper-like)",
    "etn-gen": "ETN-gen",
    "mtm": "MTM",
}
NETWORKS = ("tigger", "tigger-i", "damnets", "age", "d2g2")
UNTRAINED = {f"{name}-untrained": f"{MODELS[name]}, untrained" for name in NETWORKS}
CONTROLS = ("random", "markov", "configuration", "rewire", "shuffle", "relabel", "copy")
# Each generator declares what it is given in a phrase, which is too long for a column.
_BRIEFLY = {
    "the edges": "real edges",
    "the first snapshot": "first snapshot",
    "the edge count of each snapshot": "sizes",
    "the edge count of the first snapshot": "first size",
    "the first snapshot's degrees": "first degrees",
    "when each node was active": "active times",
    "each node's degree in each snapshot": "real degrees",
    "each snapshot's degree counts and other totals (with noise, if epsilon is set)": "totals",
    "the degrees and rough times of the events that start chains": "chain starts",
    "the mean density (fitted on rollouts, in its sparse variants)": "fitted density",
}


class Study:
    def __init__(self) -> None:
        self.comparisons: dict[str, Comparison] = {}
        for dataset in DATASETS:
            results = Results.load(RESULTS_FOLDER / f"{dataset}.json")
            # More than one would mean that the cells were not scored alike.
            (self.comparisons[dataset],) = comparisons_by_dataset(results)
        self.analyses = Results.load(RESULTS_FOLDER / "analyses.json").analyses

    def row(self, dataset: str, model: str, mode: str = "full") -> Row:
        (row,) = (r for r in self.comparisons[dataset].rows if (r.name, r.mode) == (model, mode))
        return row

    def estimate(self, dataset: str, model: str, score: str, mode: str = "full") -> Estimate | None:
        """One value for each fit, or None unless the row is whole."""
        row = self.row(dataset, model, mode)
        return row.over_fits(TERMS if score == RANKING else [score]) if is_whole(row) else None

    def mean(self, dataset: str, model: str, score: str, mode: str = "full") -> float | None:
        return found.mean if (found := self.estimate(dataset, model, score, mode)) else None

    def over(self, datasets: Iterable[str], model: str, score: str) -> Estimate | None:
        """The mean over the datasets, for each fit. None unless the model has them all."""
        found = [self.estimate(dataset, model, score) for dataset in datasets]
        if not (found and all(found)):
            return None
        return Estimate((*map(fmean, zip(*(each.values for each in found), strict=True)),))

    def scored_on(self, model: str) -> list[str]:
        """Which of the five datasets it has a ranking score on."""
        return [dataset for dataset in FIVE if self.estimate(dataset, model, RANKING)]

    def given(self, datasets: Iterable[str], model: str, mode: str = "full") -> str:
        """What the model takes from the original on any of these, and does not learn."""
        rows = [self.row(dataset, model, mode) for dataset in datasets]
        parts = [_BRIEFLY[part] for part in generator_class(rows[0].first.generator).given]
        if not any(sample.info.get("row_offset") for row in rows for sample in row.samples):
            parts = [part for part in parts if part != "fitted density"]
        return "previous snapshot" if mode == "one-step" else ", ".join(parts)

    def sensitivity(self, dataset: str) -> Sequence[Result]:
        wanted = "sensitivity", dataset
        (rows,) = (a.rows for a in self.analyses if (a.analysis, a.dataset) == wanted)
        return rows


def is_whole(row: Row) -> bool:
    """Every fit gave a result. If one failed, the rest would flatter the model."""
    return len(row.samples) == len(row.results)


def coverage(datasets: Sequence[str]) -> str:
    return f", on {len(datasets)} of {len(FIVE)}" if len(datasets) < len(FIVE) else ""


def title(model: str) -> str:
    return (MODELS | UNTRAINED).get(model, f"`{model}`")
