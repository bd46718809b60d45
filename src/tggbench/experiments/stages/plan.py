"""The first stage: queue what must be tried again, and stamp the code that each stage runs."""

import logging
import os
from itertools import product
from pathlib import Path

from tggbench.errors import InputError
from tggbench.experiments import layout
from tggbench.experiments.dvc_options import keys_set
from tggbench.experiments.params import Params
from tggbench.experiments.provenance import scorers_of, stage_code
from tggbench.experiments.records import digest
from tggbench.experiments.tuned import add_missing_keys, read_yaml
from tggbench.io.storage.files import sha256_of, write_text
from tggbench.io.storage.results import STATUS
from tggbench.results import FAILED, UNOBTAINABLE

log = logging.getLogger(__name__)

_ANALYSES = ("audit", "sensitivity", "kernel")


def plan(params: Params) -> None:
    _refuse_lost_dataset_options()
    for dataset, model in product(params.grid.datasets, params.models):
        _say_what_tuning_overrides(params, dataset, model)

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
    grid = params.grid
    later_keys: list[object] = [grid.fit_seeds, grid.random_draws, params.evaluation.holdout]
    later_keys += [rule.model_dump_json() for rule in grid.left_out]
    for group in params.groups:
        kinds = [contender.kind for contender in params.contenders(group)]
        stamps[f"models/{group}"] = [stage_code("generation", kinds), later_keys]
    for name, content in stamps.items():
        write_text(layout.PLAN / name, digest(content) + "\n")


def _say_what_tuning_overrides(params: Params, dataset: str, model: str) -> None:
    (entry,) = params.contenders(model, dataset)
    overridden = {
        f"models.{model}.{key}": f"{key} is {entry.given[key]}, not {value}"
        for key, value in params.models[model].items()
        if entry.given.get(key, value) != value
    }
    if not (entry.tuned and overridden):
        return
    notice = (
        f"{layout.TUNED} overrides models.{model} on {dataset}: {', '.join(overridden.values())}."
    )
    if entry.tuned.over is None and "DVC_EXP_BASELINE_REV" in os.environ:
        raise InputError(
            f"{notice} Its entry does not record what it was tuned over, so a value from -S might "
            "be lost. Delete those keys from one of the two files, or tune again."
        )
    if overridden.keys() & keys_set():
        raise InputError(f"{notice} To use the value from -S, delete that key from {layout.TUNED}.")
    log.info(notice)


def _refuse_lost_dataset_options() -> None:
    """Where YAML shares an entry between two places, DVC undoes a change to just one of them."""
    given = keys_set()
    for key in sorted(each.removeprefix("grid.") for each in given):
        if key.startswith("datasets.") and not {key, f"grid.{key}"} <= given:
            in_grid = read_yaml(layout.PARAMS)["grid"]["datasets"]
            if isinstance(in_grid, dict) and key.split(".")[1] in in_grid:
                raise InputError(f"DVC drops this value unless -S sets both {key} and grid.{key}.")


def _needs_another_try(status: Path) -> bool:
    try:
        return STATUS.read(status).state in (FAILED, UNOBTAINABLE)
    except InputError:
        return True
