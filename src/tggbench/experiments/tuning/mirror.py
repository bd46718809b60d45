"""A study in MLflow: a run for the study, and under it a run for each trial."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tggbench.experiments.params import Tracking
from tggbench.experiments.tracking.live import Opened, Stream
from tggbench.experiments.tracking.runs import (
    Point,
    RunContent,
    create_run,
    find_runs,
    guarantee_tags,
    log_content,
    points_of,
    remarks_of,
    seconds_of,
)
from tggbench.experiments.tracking.store import open_experiment, server_of
from tggbench.experiments.tracking.variants import commit_tags
from tggbench.experiments.tracking.views import CURRENT_TAG, View, comparison_address
from tggbench.experiments.tuning.study import (
    COMPLETE,
    FAILED,
    INTERRUPTED,
    PRUNED,
    RUNNING,
    Ending,
    Study,
)
from tggbench.experiments.tuning.trial import TrialResult
from tggbench.report.ranking import TERMS
from tggbench.results import Result
from tggbench.settings import flattened
from tggbench.versions import versions

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

_STATUSES = {
    RUNNING: "RUNNING",
    COMPLETE: "FINISHED",
    PRUNED: "FINISHED",
    FAILED: "FAILED",
    INTERRUPTED: "KILLED",
}
_VIEW = View((), ("objective", *TERMS, "cost/fit_seconds"))


class Mirror:
    """Without ``tracking``, it logs nothing."""

    def __init__(self, study: Study, tracking: Tracking | None) -> None:
        self._study, self._tracking = study, tracking
        self._name = f"{study.task.dataset}/{study.task.model}"
        self._tags = {"study": study.identity, "study_name": study.folder.name, CURRENT_TAG: "true"}
        self._tags |= commit_tags() | guarantee_tags(study.task.guarantee, is_tuned=True)
        self._dataset = study.task.dataset, study.task.graph.data_hash
        self._opened: dict[int, Opened] = {}

    def update(self, *, ending: Ending | None = None) -> str | None:
        """Log what MLflow lacks, and return its address. ``ending`` holds the study's results."""
        if self._tracking is None:
            return None
        with open_experiment(self._tracking, _VIEW) as opened:
            client, experiment = opened.client, opened.id
            runs = self._our_runs(client, experiment)
            parent = runs.get("") or client.create_run(experiment, None, self._tags, self._name)
            trials = self._study.trials()
            for trial in trials:
                number, content = str(trial.number), self._trial_run(trial)
                if (run := runs.get(number)) is None:  # if it has ended, the store was deleted
                    tags = self._tags | {"trial": number, "mlflow.parentRunId": parent.info.run_id}
                    if trial.state != RUNNING:
                        content = replace(content, seconds=seconds_of(trial))
                    run = create_run(client, experiment, content, tags)
                if (run.data.tags.get("state"), run.info.status) != (trial.state, content.status):
                    log_content(client, run, content)
                self._opened[trial.number] = client, run.info.run_id
            log_content(client, parent, self._study_run(trials, ending))
        return comparison_address(server_of(self._tracking), experiment)

    def stream(self, number: int) -> Stream:
        """To the run of a trial that ``update`` has seen."""
        return Stream(lambda: self._opened[number], 0 if self._tracking else None)

    def _our_runs(self, client: "MlflowClient", experiment: str) -> dict[str, "Run"]:
        """By trial number, the study's own under "". Retires those of a study set aside."""
        ours = {}
        condition = f"tags.study_name = '{self._study.folder.name}' and tags.{CURRENT_TAG} = 'true'"
        for run in find_runs(client, [experiment], condition):
            if run.data.tags["study"] == self._study.identity:
                ours[run.data.tags.get("trial", "")] = run
                continue
            if run.info.status == "RUNNING":
                client.set_terminated(run.info.run_id, "KILLED")
            client.set_tag(run.info.run_id, CURRENT_TAG, "false")
        return ours

    def _params(self) -> dict[str, Any]:
        task = self._study.task
        shared = {"dataset": task.dataset, "model": task.model, "mode": task.mode}
        return shared | {"objective": str(task.objective), "seed": task.trial_seed}

    def _trial_run(self, trial: TrialResult) -> RunContent:
        settings = {**self._study.task.baseline, **(trial.settings or {})}
        if trial.state not in (COMPLETE, PRUNED):  # the study has its checks, but not their steps
            trial |= Result(curves={})
        value: list[Point] = [("objective", trial.value, 0)] if trial.value is not None else []
        return RunContent(
            f"{self._name}/trial {trial.number}",
            _STATUSES[trial.state],
            self._params() | flattened("settings", settings),
            [*value, *points_of(trial)],
            {"state": trial.state} | remarks_of(trial),
            dataset=self._dataset,
        )

    def _study_run(self, trials: list[TrialResult], ending: Ending | None) -> RunContent:
        task, sign = self._study.task, self._study.task.objective.sign
        points: list[Point] = []
        values = []
        for trial in trials:
            if trial.state == RUNNING:
                break  # the best so far is not settled beyond it, and a logged point stays
            if trial.value is not None:
                values.append(trial.value)
                points.append(("history/objective", values[-1], trial.number))
                points.append(("history/best", sign * min(sign * v for v in values), trial.number))
        tags = {"data_hash": task.graph.fingerprint} | flattened("version", versions())
        is_over = ending is not None and all(trial.state != RUNNING for trial in trials)
        files: list[Path] = []
        if ending is not None:
            files = ending.figures
            shares = ending.importance.items()
            points += [(f"importance/{name}", share, len(trials)) for name, share in shares]
            best = (ending.best and ending.best.settings) or {}
            tags |= {name: str(value) for name, value in flattened("best", best).items()}
        status = "FINISHED" if is_over else "RUNNING"
        return RunContent(
            self._name, status, self._params(), points, tags, files, None, self._dataset
        )
