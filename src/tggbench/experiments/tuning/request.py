"""``tggbench.tune``. This file imports without Optuna and MLflow, which are an extra."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tggbench.errors import needing_pipeline
from tggbench.experiments.tracking.request import MLflow
from tggbench.generators.registry import Model
from tggbench.graph import TemporalGraph
from tggbench.metrics.groups import Metrics

if TYPE_CHECKING:
    import optuna


class Best(NamedTuple):
    settings: dict[str, Any]
    study: "optuna.Study"
    """It always minimises, so its values are negated where the objective is better high."""


def tune(
    original: TemporalGraph | str | os.PathLike[str],
    model: Model,
    *,
    trials: int | None = None,
    timeout: float | None = None,
    objective: str | None = None,
    metrics: Metrics = None,
    fixed: Mapping[str, Any] | None = None,
    mode: str | None = None,
    seed: int = 0,
    device: str = "auto",
    restart: bool = False,
    profile: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    log_to: MLflow | bool | None = True,
) -> Best:
    """Search a generator's ``search_space`` with Optuna. Returns the best settings and the study.

    ``model`` is a name, a class or an instance, whose settings are then the first trial's. The
    study is kept in ``studies/`` and logged to MLflow. Calling again resumes it, up to ``trials``
    or ``timeout`` seconds in all. That takes code in a module, by which a change can be seen: an
    instance, or a class of a notebook or a script, starts afresh each time.

    ``objective`` is a score or a sum of them, and ``metrics`` holds any group of your own that it
    needs. ``fixed`` settings are not searched. Trials run in this process, unless ``jobs`` or a
    Dask ``scheduler`` is given. ``profile`` is a folder whose params.yaml gives the defaults, and
    whose tuned.yaml gets the result. ``log_to`` is a ``tggbench.MLflow``, or False for no logging.
    By default it is the profile's store, or ``mlruns``.
    """
    with needing_pipeline("tune"):
        from tggbench.experiments.tuning import command

    request = command.Request(original, model, {}, fixed or {}, objective, metrics, mode, seed)
    folder = None if profile is None else Path(profile)
    run = command.Run(trials, timeout, jobs, scheduler, device, restart, log_to)
    study, summary = command.tune(request, folder, run)
    return Best({**study.task.given, **summary["best"]["settings"]}, study.in_memory())
