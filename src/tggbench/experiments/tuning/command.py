"""``tggbench tune``: from what the user named to a study, and from its result to ``tuned.yaml``."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tggbench.compiled import thread_count
from tggbench.errors import require_known
from tggbench.experiments import layout
from tggbench.experiments.params import Limits, Tracking
from tggbench.experiments.profiles import Profile
from tggbench.experiments.records import Record, digest
from tggbench.experiments.running.isolation import Worker
from tggbench.experiments.tuned import Tuned, record_tuned
from tggbench.experiments.tuning.mirror import Mirror
from tggbench.experiments.tuning.search import Search, finished
from tggbench.experiments.tuning.study import Study
from tggbench.experiments.tuning.task import DEFAULT_OBJECTIVE, Objective, Task
from tggbench.experiments.tuning.trial import TrialRunner
from tggbench.generators.registry import control_names, generator_class, registered
from tggbench.loading import load
from tggbench.metrics.catalogue import EvaluationSettings
from tggbench.training.devices import check_device

if TYPE_CHECKING:
    from tggbench.experiments.running.cluster.driver import ClusterWorker

log = logging.getLogger(__name__)

DEFAULT_TRIALS = 10
_LIMITS = Limits(minutes=120, memory_gb=16)
_TRACKING = Tracking(experiment="tggbench", folder="mlruns")


@dataclass(frozen=True)
class Request:
    graph: str
    model: str
    reading: Mapping[str, Any]
    """Only the options that the user gave."""
    pinned: Mapping[str, Any]
    objective: str | None
    mode: str | None
    seed: int


def tune(
    request: Request,
    folder: Path | None,
    *,
    trials: int | None,
    timeout: float | None,
    jobs: int | None,
    device: str,
    restart: bool,
    scheduler: str | None = None,
) -> Record:
    """``folder`` is the profile's. By default it is this one, if it holds a profile."""
    check_device(device)
    is_profile = folder is not None or (layout.PARAMS.exists() and layout.TUNED.exists())
    folder = folder or Path()
    profile = Profile.open(folder) if is_profile else None
    task, is_in_profile = _task(request, profile)
    limits = profile.params.limits if profile else _LIMITS
    tracking = profile.params.tracking if profile else _TRACKING
    tracking = Tracking(experiment=tracking.experiment, folder=str(folder / tracking.folder))

    study = Study(folder / layout.STUDIES / _study_name(task), task, restart=restart)
    if done := len(finished(study.trials())):
        log.info("Resuming after %d trials and %.0f s.", done, study.seconds)
    if trials is None and timeout is None:
        trials = DEFAULT_TRIALS
    with _workers(study, jobs, scheduler, limits, device) as workers:
        results = Search(study, Mirror(study, tracking), trials, timeout).run(workers)

    best, written = results["best"], None
    budget: Record = {
        "trials": len(finished(results["trials"])),
        "objective": str(task.objective),
        "seconds": round(study.seconds, 1),
    }
    if best and is_in_profile:
        entry = Tuned(settings=best["settings"], data_hash=task.graph.fingerprint, **budget)
        record_tuned(folder, task.dataset, task.model, entry)
        written = str(folder / layout.TUNED)
    shown = ("number", "state", "value", "settings", "scores", "reason")
    return {
        "dataset": task.dataset,
        "model": task.model,
        **budget,
        "direction": "lower" if task.objective.sign > 0 else "higher",
        **{
            key: results[key] and {name: results[key].get(name) for name in shown}
            for key in ("best", "default")
        },
        "history": [{name: trial.get(name) for name in shown} for trial in results["trials"]],
        "importance": results["importance"],
        "gave_up": results["gave_up"],
        "study": str(study.folder),
        "tuned_file": written,
        "in_grid": bool(profile and task.dataset in profile.params.grid.datasets),
        "mlflow": results["address"],
    }


@contextmanager
def _workers(
    study: Study, jobs: int | None, scheduler: str | None, limits: Limits, device: str
) -> Iterator[Sequence["Worker | ClusterWorker"]]:
    if scheduler is None:
        jobs = jobs or 1
        runner = TrialRunner(study.task, device, max(1, thread_count() // jobs))
        yield [Worker(runner, limits) for _ in range(jobs)]
        return
    from tggbench.experiments.running.cluster.driver import ClusterWorker, connect

    with connect(scheduler, jobs, study.folder) as cluster:
        yield [ClusterWorker(cluster, TrialRunner(study.task, device), limits)] * cluster.slots


def _task(request: Request, profile: Profile | None) -> tuple[Task, bool]:
    """Also whether the profile runs this model on this very data."""
    entry = profile.find(request.model) if profile else None
    if entry is None and ":" not in request.model:
        names = dict.fromkeys([*registered(), *(profile.params.models if profile else ())])
        require_known("model", request.model, [n for n in names if n not in control_names()])
    label, generator = (entry.label, entry.generator) if entry else (request.model, request.model)
    kind = generator_class(generator)
    given = {**(entry.given if entry else {}), **request.pinned}
    objective = Objective.parse(request.objective or DEFAULT_OBJECTIVE, kind)
    mode = kind.checked_mode(request.mode)

    evaluation = profile.params.evaluation if profile else EvaluationSettings()
    if profile and request.graph in profile.params.datasets and not request.reading:
        graph, is_in_profile = profile.graph(request.graph), entry is not None
    else:
        graph, is_in_profile = load(request.graph, **request.reading), False
    task = Task(
        dataset=request.graph,
        model=label,
        generator=generator,
        graph=graph,
        mode=mode,
        objective=objective,
        given=given,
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
