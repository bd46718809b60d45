"""``tggbench tune``: from what the user named to a study, and from its result to ``tuned.yaml``."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tggbench.compiled import thread_count
from tggbench.errors import InputError, require_known
from tggbench.experiments import layout
from tggbench.experiments.params import Limits, Tracking
from tggbench.experiments.profiles import Profile
from tggbench.experiments.records import digest
from tggbench.experiments.running.isolation import LocalWorker, Worker
from tggbench.experiments.tracking.request import MLflow
from tggbench.experiments.tracking.store import require_writable_store
from tggbench.experiments.tuned import Tuned, record_tuned, require_recordable
from tggbench.experiments.tuning.mirror import Mirror
from tggbench.experiments.tuning.search import AnyWorker, Search, finished
from tggbench.experiments.tuning.study import Study, stored_objective
from tggbench.experiments.tuning.task import (
    DEFAULT_OBJECTIVE,
    SMALL_GRAPH_OBJECTIVE,
    Objective,
    Task,
)
from tggbench.experiments.tuning.trial import TrialResult, TrialRunner
from tggbench.generators.contender import Contender
from tggbench.generators.guarantee import in_all
from tggbench.generators.registry import (
    Model,
    control_names,
    label_of,
    registered,
    variable_recipe_of,
)
from tggbench.io.storage.files import require_writable_folder
from tggbench.loading import load, name_of
from tggbench.metrics.groups import Metrics
from tggbench.metrics.settings import EvaluationSettings
from tggbench.plugins import address_of, is_importable
from tggbench.terminal import printable
from tggbench.training.devices import check_device

log = logging.getLogger(__name__)

DEFAULT_TRIALS = 10
_LIMITS = Limits(minutes=120, memory_gb=16)


@dataclass(frozen=True)
class Request:
    """What to search."""

    graph: Any
    model: Model
    reading: Mapping[str, Any]
    """Only the options that the user gave."""
    pinned: Mapping[str, Any]
    objective: str | None
    metrics: Metrics
    mode: str | None
    seed: int


@dataclass(frozen=True)
class Run:
    """How long, and where. Without ``jobs`` or a ``scheduler``, trials run in this process."""

    trials: int | None
    timeout: float | None
    jobs: int | None
    scheduler: str | None
    device: str
    restart: bool
    log_to: MLflow | bool | None = True
    in_cpu_seconds: bool = False
    """The timeout counts this process's CPU time, which other work on the machine leaves be."""


def tune(request: Request, folder: Path | None, run: Run) -> tuple[Study, dict[str, Any]]:
    """The study, and what ``--json`` prints of it. ``folder`` is the profile's, if there is one."""
    check_device(run.device)
    if any(count is not None and count < 1 for count in (run.trials, run.jobs)):
        raise InputError("trials and jobs are whole numbers from 1.")
    profile, folder = Profile.open(folder) if folder else None, folder or Path()
    metrics = request.metrics or (profile.params.evaluation.metrics if profile else None)
    task, is_in_profile = _task(request, profile, metrics)
    if task.is_local and (run.jobs or run.scheduler):
        raise InputError(
            "Other processes cannot find this class. Put it in a module, or omit jobs."
        )
    limits = profile.params.limits if profile else _LIMITS
    tracking = _tracking(run.log_to, profile, folder)

    place, restart = folder / layout.STUDIES / _study_name(task), run.restart or task.is_local
    require_writable_folder(place.parent)
    if tracking:
        require_writable_store(tracking)
    if is_in_profile:
        require_recordable(folder)
    if request.objective is None:
        usual = _usual_objective(task, None if restart else stored_objective(place))
        task = replace(task, objective=Objective.parse(usual, task.kind, metrics))
    study = Study(place, task, restart=restart)
    if done := len(finished(study.trials())):
        log.info("Resuming after %d trials and %.0f s.", done, study.seconds)
    trials = DEFAULT_TRIALS if run.trials is None and run.timeout is None else run.trials
    _announce_spending(task, None if trials is None else max(0, trials - done))
    with _workers(study, run, limits) as workers:
        search = Search(study, Mirror(study, tracking), trials, run.timeout, run.in_cpu_seconds)
        ending, address = search.run(workers)
    if ending.best is None:
        reasons = [trial.reason for trial in ending.trials if trial.reason]
        raise InputError(" ".join(["No trial has been completed.", *reasons[-1:]]))

    budget: dict[str, Any] = {
        "trials": len(finished(ending.trials)),
        "objective": str(task.objective),
        "seconds": round(study.seconds, 1),
    }
    if is_in_profile:
        settings, data_hash = ending.best.settings or {}, task.graph.fingerprint
        entry = Tuned(settings=settings, data_hash=data_hash, **budget)
        record_tuned(folder, task.dataset, task.model, entry)
    return study, {
        "dataset": task.dataset,
        "model": task.model,
        **budget,
        "direction": "lower" if task.objective.sign > 0 else "higher",
        "best": _shown(ending.best),
        "default": ending.default and _shown(ending.default),
        "history": [*map(_shown, ending.trials)],
        "importance": ending.importance,
        "gave_up": ending.gave_up,
        "study": str(study.folder),
        "tuned_file": str(folder / layout.TUNED) if is_in_profile else None,
        "in_grid": bool(profile and task.dataset in profile.params.grid.datasets),
        "mlflow": address,
    }


def _tracking(log_to: object, profile: Profile | None, folder: Path) -> Tracking | None:
    if isinstance(log_to, MLflow):
        return log_to.for_job("tuning")
    if log_to not in (True, False, None):
        raise InputError(f"log_to takes a tggbench.MLflow() or False, not {log_to!r}.")
    if not log_to:
        return None
    if profile is None:
        return MLflow().for_job("tuning")
    tracking = profile.params.tracking.beside("tuning")
    return tracking.model_copy(update={"folder": str(folder / tracking.folder)})


def _announce_spending(task: Task, trials: int | None) -> None:
    """``trials`` are those still to run. Some may share a fit, so the count is an upper bound."""
    if (guarantee := task.guarantee) is None:
        return
    each = 2 if task.objective.needs_audit else 1
    if trials is None:
        plan = f"{_fits(each)} for each trial, until the timeout. Give trials to bound them"
        total = ""
    else:
        plan = f"up to {_fits(each * trials)}, and more if a trial fails or is interrupted"
        total = f": {in_all([guarantee] * each * trials)}"
    log.warning(
        "Tuning %s will make %s. Each fit spends the privacy budget of %s again%s. Settings chosen "
        "on the real data are outside the guarantee, so a later fit with them is not covered "
        "either. Tune on public or made-up data to keep it. %s",
        *(printable(task.model), plan, guarantee, total, guarantee.limits),
    )


def _fits(count: int) -> str:
    return "1 fit" if count == 1 else f"{count} fits"


def _shown(trial: TrialResult) -> dict[str, Any]:
    given = trial.as_json()
    return {n: given.get(n) for n in ("number", "state", "value", "settings", "scores", "reason")}


@contextmanager
def _workers(study: Study, run: Run, limits: Limits) -> Iterator[Sequence[AnyWorker]]:
    if run.scheduler:
        from tggbench.experiments.running.cluster.driver import ClusterWorker, connect

        with connect(run.scheduler, run.jobs, study.folder) as cluster:
            worker = ClusterWorker(cluster, TrialRunner(study.task, run.device), limits)
            yield [worker] * cluster.slots
    elif run.jobs:
        runner = TrialRunner(study.task, run.device, max(1, thread_count() // run.jobs))
        yield [Worker(runner, limits) for _ in range(run.jobs)]
    else:
        yield [LocalWorker(TrialRunner(study.task, run.device))]


def _usual_objective(task: Task, stored: str | None) -> str:
    """A stored study's own; else the ranking's, unless not even a copy would get a value."""
    if stored:
        return stored
    scores = task.evaluator().evaluate(task.seen).scores
    if None not in (scores[term] for term in task.objective.terms):
        return DEFAULT_OBJECTIVE
    log.info("The graph is too small for %s. Using %s.", DEFAULT_OBJECTIVE, SMALL_GRAPH_OBJECTIVE)
    return SMALL_GRAPH_OBJECTIVE


def _task(request: Request, profile: Profile | None, metrics: Metrics) -> tuple[Task, bool]:
    """Also whether the profile runs this model on this very data."""
    model, source = request.model, request.graph
    if isinstance(model, type) and is_importable(model):
        model = address_of(model)
    entry = profile.find(model) if profile and isinstance(model, str) else None
    if entry:
        contender: Contender = entry
    elif isinstance(model, str):
        if ":" not in model:
            names = dict.fromkeys([*registered(), *(profile.params.models if profile else ())])
            require_known("model", model, [n for n in names if n not in control_names()])
        contender = Contender(model, model, {})
    else:
        contender = Contender(label_of(model), *variable_recipe_of(model))
    objective = Objective.parse(request.objective or DEFAULT_OBJECTIVE, contender.kind, metrics)
    mode = contender.kind.checked_mode(request.mode)

    evaluation = profile.params.evaluation if profile else EvaluationSettings()
    is_named = isinstance(source, str) and not request.reading
    if profile and is_named and source in profile.params.datasets:
        graph, is_in_profile = profile.graph(source), entry is not None
    else:
        graph, is_in_profile = load(source, **request.reading), False
    task = Task(
        dataset=name_of(source, graph),
        model=contender.label,
        generator=contender.generator,
        graph=graph,
        mode=mode,
        objective=objective,
        given={**contender.given, **request.pinned},
        pinned=tuple(request.pinned),
        evaluation=evaluation.model_dump(mode="json", exclude={"metrics", "seed"}),
        seed=request.seed,
    )
    return task, is_in_profile


def _study_name(task: Task) -> str:
    """Safe as a folder's name, and distinct for distinct paths and addresses."""
    name = f"{task.dataset}.{task.model}"
    plain = re.sub(r"[^A-Za-z0-9_.-]+", "_", name).strip("._")[-100:]
    return name if plain == name else f"{plain}.{digest(name)[:6]}"
