"""Where each stage writes, relative to its ``dvc.yaml``, which must agree with this."""

from dataclasses import dataclass
from pathlib import Path

from tggbench.results import Result

OUTPUTS = Path("outputs")
PLAN = OUTPUTS / "plan"
STATUS = OUTPUTS / "status"
LOCKS = OUTPUTS / "locks"
METRICS = OUTPUTS / "metrics"
RESULTS = OUTPUTS / "summary" / "results.json"
RANKING = OUTPUTS / "summary" / "ranking.json"
TIMED_RESULTS = OUTPUTS / "costs" / "results.json"
HEADLINE = OUTPUTS / "headline.json"
SCORES_CSV = OUTPUTS / "summary" / "scores.csv"
ERROR_PLOT = OUTPUTS / "plots" / "error.json"
TRACKED = OUTPUTS / "tracked.json"
REPORT = OUTPUTS / "report" / "report.html"
PARAMS = Path("params.yaml")
TUNED = Path("tuned.yaml")
STUDIES = Path("studies")


def raw(dataset: str) -> Path:
    return OUTPUTS / "raw" / dataset


def prepared(dataset: str) -> Path:
    return OUTPUTS / "prepared" / dataset / "graph.npz"


def generated(dataset: str, group: str) -> Path:
    return OUTPUTS / "generated" / dataset / group


def models(dataset: str, group: str) -> Path:
    return OUTPUTS / "models" / dataset / group


def cost(key: str | None) -> Path:
    return OUTPUTS / "costs" / "cells" / f"{key}.json"


def scores(dataset: str, group: str) -> Path:
    return OUTPUTS / "scores" / dataset / group


def memo(dataset: str) -> Path:
    return OUTPUTS / "memo" / dataset


def analysis(kind: str, *target: str) -> Path:
    return OUTPUTS.joinpath("analyses", kind, *target, "result.json")


def status(stage: str, *target: str) -> Path:
    return STATUS.joinpath(stage, *target).with_suffix(".json")


def lock(stage: str, *target: str) -> Path:
    return LOCKS.joinpath(stage, *target).with_suffix(".lock")


@dataclass(frozen=True)
class Cell:
    """One sample of one generator on one dataset."""

    dataset: str
    group: str
    model: str
    mode: str
    seed: int
    fit_seed: int

    @property
    def graph_path(self) -> Path:
        return generated(self.dataset, self.group) / f"{self.model}.{self.mode}.{self.seed}.npz"

    @property
    def checkpoint_path(self) -> Path:
        return models(self.dataset, self.group) / f"fit-{self.fit_seed}.npz"

    @property
    def record_path(self) -> Path:
        return self.graph_path.with_suffix(".json")

    @property
    def result_path(self) -> Path:
        return scores(self.dataset, self.group) / self.record_path.name

    def __str__(self) -> str:
        return run_name(self)


def run_name(cell: Cell | Result) -> str:
    return f"{cell.dataset}/{cell.model}/{cell.mode}/{cell.seed}"
