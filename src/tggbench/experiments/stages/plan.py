"""The first stage: queue what must be tried again, and stamp the code that each stage runs."""

from itertools import product
from pathlib import Path

from tggbench.errors import InputError
from tggbench.experiments import layout
from tggbench.experiments.params import Params
from tggbench.experiments.provenance import scorers_of, stage_code
from tggbench.experiments.records import digest
from tggbench.experiments.tuned import add_missing_keys
from tggbench.io.storage.files import sha256_of, write_text
from tggbench.io.storage.results import STATUS
from tggbench.results import FAILED, UNOBTAINABLE

_ANALYSES = ("audit", "sensitivity", "kernel")


def plan(params: Params) -> None:
    # DVC never repeats a stage that exited with 0, unless one of its outputs is gone.
    for path in layout.STATUS.rglob("*"):
        if path.is_file() and _needs_another_try(path):
            path.unlink()

    add_missing_keys(Path(), product(params.grid.datasets, params.models))

    ours, scorers = scorers_of(None), scorers_of(params.evaluation.metrics)
    reading = stage_code("datasets")
    stamps: dict[str, object] = {
        "scoring": stage_code("scoring", scorers),
        "report": stage_code("reporting", ours),
        "analyses": [stage_code(stage, [*ours, *scorers]) for stage in _ANALYSES],
    }
    for name, dataset in params.datasets.items():
        stamps[f"datasets/{name}"] = [reading, [(str(f), sha256_of(f)) for f in dataset.files()]]
    # A user's dvc.yaml may be older than these keys, and so not depend on them.
    later_keys = [params.grid.fit_seeds, params.grid.random_draws, params.evaluation.holdout]
    for group in params.groups:
        kinds = [contender.kind for contender in params.contenders(group)]
        stamps[f"models/{group}"] = [stage_code("generation", kinds), later_keys]
    for name, content in stamps.items():
        write_text(layout.PLAN / name, digest(content) + "\n")


def _needs_another_try(status: Path) -> bool:
    try:
        return STATUS.read(status).state in (FAILED, UNOBTAINABLE)
    except InputError:
        return True
