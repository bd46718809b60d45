"""The published results, pooled over seeds as the report pools them."""

from pathlib import Path

from tggbench import Result, Results
from tggbench.report.comparisons import Comparison, Row, comparisons_by_dataset

RESULTS_FOLDER = Path(__file__).parent / "results"
ANALYSES = "analyses"
DATASETS = {
    "england_covid": "England Covid",
    "insecta": "Insecta",
    "wiki_small": "Wiki-small",
    "bitcoin": "Bitcoin",
    "twitter_tennis": "Twitter Tennis",
}
MODELS = {
    "tigger": "TIGGER",
    "tigger-i": "TIGGER-I",
    "dymond": "DYMOND",
    "damnets": "DAMNETS",
    "age": "AGE",
    "d2g2": "D2G2",
    "likeness": "Likeness",
    "likeness-private": "Likeness, epsilon 3",
    "etn-gen": "ETN-gen",
    "mtm": "MTM",
}


class Study:
    def __init__(self) -> None:
        self.comparisons: dict[str, Comparison] = {}
        for dataset in DATASETS:
            results = Results.load(RESULTS_FOLDER / f"{dataset}.json")
            # More than one would mean that the cells were not scored alike.
            (self.comparisons[dataset],) = comparisons_by_dataset(results)
        self.analyses = Results.load(RESULTS_FOLDER / f"{ANALYSES}.json").analyses
        published = [{row.name for row in each.models} for each in self.comparisons.values()]
        self.models = [model for model in MODELS if all(model in names for names in published)]
        """Those with results on every dataset, which the tables show."""

    def row(self, dataset: str, model: str, mode: str = "full") -> Row:
        (row,) = (r for r in self.comparisons[dataset].rows if (r.name, r.mode) == (model, mode))
        return row

    def mean(self, dataset: str, model: str, score: str, mode: str = "full") -> float | None:
        return self.row(dataset, model, mode).mean(score)

    def sensitivity(self, dataset: str) -> list[Result]:
        wanted = "sensitivity", dataset
        (rows,) = (a.rows for a in self.analyses if (a.analysis, a.dataset) == wanted)
        return rows
