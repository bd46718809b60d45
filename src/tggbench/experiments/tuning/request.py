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
    """Search a generator's settings with Optuna. It needs the ``pipeline`` extra.

    The study is kept in ``studies/`` and logged to MLflow, and calling again resumes it. That
    takes code in a module, by which a change can be seen: an instance, or a class of a notebook or
    a script, starts afresh each time.

    Args:
        original: A graph, a dataset's name or a file.
        model: A name, a class or an instance, whose settings are then the first trial's. Its
            ``search_space`` says what may vary.
        trials: The trials wanted in all, earlier runs included. 10 unless there is a timeout.
        timeout: The study's wall time in all, in seconds. It never cuts the first trial short.
        objective: A score, a sum of scores, or ``"validation/loss"``. The default is
            ``"summary/fidelity_error + privacy/copied"``.
        metrics: Any group of scores of your own that the objective needs.
        fixed: Settings to hold at these values.
        mode: ``"full"`` or ``"one-step"``. The default is the generator's first.
        seed: Seeds the search, and the fit and sample that all trials share.
        device: ``"auto"``, ``"cpu"`` or ``"cuda"``.
        restart: Set a stored study aside, and start afresh.
        profile: A folder whose params.yaml gives the defaults, and whose tuned.yaml gets the
            result.
        jobs: Worker processes. Without it or a scheduler, trials run in this process.
        scheduler: The address of a Dask scheduler to run the trials on.
        log_to: A ``tggbench.MLflow``, or False for no logging. The default is the profile's
            store, or ``mlruns``.

    Returns:
        A named tuple of the best ``settings`` and the Optuna ``study``. The study always
        minimises, so its values are negated for an objective that is better high.

    Raises:
        InputError: No trial was completed, or a stored study was begun on other terms.

    Examples:
        >>> import tggbench
        >>> best = tggbench.tune("collegemsg", "dymond", trials=5)  # doctest: +SKIP
        >>> model = tggbench.generator("dymond", **best.settings)  # doctest: +SKIP
    """
    with needing_pipeline("tune"):
        from tggbench.experiments.tuning import command

    request = command.Request(original, model, {}, fixed or {}, objective, metrics, mode, seed)
    folder = None if profile is None else Path(profile)
    run = command.Run(trials, timeout, jobs, scheduler, device, restart, log_to)
    study, summary = command.tune(request, folder, run)
    return Best({**study.task.given, **summary["best"]["settings"]}, study.in_memory())
