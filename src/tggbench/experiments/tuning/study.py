"""A study on disk, which several processes may work on and any of them may be killed."""

import json
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import optuna
from filelock import FileLock, Timeout
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import FrozenTrial, Trial, TrialState

from tggbench.errors import InputError
from tggbench.experiments.tuning.proposals import distributions_of, propose
from tggbench.experiments.tuning.task import Task
from tggbench.experiments.tuning.trial import TrialResult
from tggbench.io.storage.formats import Format

STUDY = Format("tggbench-study", 1)
COMPLETE, PRUNED, FAILED, INTERRUPTED = "complete", "pruned", "failed", "interrupted"
RUNNING = "running"
_STATES = {
    TrialState.COMPLETE: COMPLETE,
    TrialState.PRUNED: PRUNED,
    TrialState.FAIL: FAILED,
    TrialState.RUNNING: RUNNING,
}


class Ending(NamedTuple):
    trials: list[TrialResult]
    best: TrialResult | None
    default: TrialResult | None
    importance: dict[str, float]
    figures: list[Path]
    gave_up: bool


class Study:
    """``study.json`` says what is searched, and Optuna's journal holds the trials.

    A running trial holds a file lock, which the system releases when its process dies. That is
    how an abandoned trial is told from another worker's.
    """

    def __init__(self, folder: Path, task: Task, *, restart: bool = False) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self.folder, self.task = folder, task
        self._distributions = distributions_of(task.space)
        self._held: dict[int, FileLock] = {}
        folder.parent.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(folder.with_name(f"{folder.name}.lock"))
        with self._lock:
            if restart and folder.exists():
                self._set_aside()
            self.identity = self._identify()
            self._journal = self._open_journal()
            self._reap()
            self._earlier_trials = len(self._journal.trials)

    def begin(self, wanted: int | None) -> Trial | None:
        """The next trial, or None if enough are done or under way, or the space is used up."""
        with self._lock:
            self._reap()
            trials = self._journal.get_trials(deepcopy=False)
            counted = (TrialState.COMPLETE, TrialState.PRUNED, TrialState.RUNNING)
            if wanted is not None and sum(t.state in counted for t in trials) >= wanted:
                return None
            if not any(trial.state == TrialState.WAITING for trial in trials):
                tried = [trial for trial in trials if not self._is_worth_repeating(trial)]
                settings = propose(self.task, tried, seed=[self.task.seed, len(trials)])
                if settings is None:
                    return None
                self._journal.enqueue_trial(settings)
            trial = self._journal.ask(self._distributions)
            self._held[trial.number] = self._trial_lock(trial.number)
            self._held[trial.number].acquire()
            return trial

    def should_prune(self, trial: Trial, check: int, loss: float) -> bool:
        with self._lock:
            trial.report(loss, check)
            return not self.is_default(trial.params) and trial.should_prune()

    def finish(self, trial: Trial, state: str, result: TrialResult) -> None:
        with self._lock:
            trial.set_user_attr("record", result.as_json() | {"state": state})
            if result.value is not None:
                self._journal.tell(trial, self.task.objective.sign * result.value)
            else:
                ending = TrialState.PRUNED if state == PRUNED else TrialState.FAIL
                self._journal.tell(trial, state=ending)
            self._held.pop(trial.number).release()

    def add_seconds(self, seconds: float) -> None:
        with self._lock:
            self._journal.set_user_attr("seconds", self.seconds + seconds)

    @property
    def seconds(self) -> float:
        """What all runs of this study have taken, by the clock that its budget is stated in."""
        return float(self._journal.user_attrs.get("seconds", 0.0))

    def trials(self) -> list[TrialResult]:
        with self._lock:
            trials = self._journal.get_trials(deepcopy=False, states=list(_STATES))
        return [self._record(trial) for trial in trials]

    def in_memory(self) -> optuna.Study:
        """A copy, which stays whole when the folder is set aside."""
        copy = optuna.create_study()
        with self._lock:
            copy.add_trials(self._journal.trials)
        return copy

    def is_default(self, settings: Mapping[str, Any]) -> bool:
        return all(settings.get(name) == self.task.baseline[name] for name in self._distributions)

    def importance(self) -> dict[str, float]:
        """Each setting's share of the effect on the objective, once there are trials to compare."""
        with self._lock:
            complete = self._journal.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
            if len({trial.value for trial in complete}) < 2:
                return {}
            return optuna.importance.get_param_importances(self._journal)

    def _is_worth_repeating(self, trial: FrozenTrial) -> bool:
        """The default is the yardstick, so each run gives it another chance."""
        if state_of(trial) == FAILED:
            return self.is_default(trial.params) and trial.number < self._earlier_trials
        return state_of(trial) == INTERRUPTED

    def _record(self, trial: FrozenTrial) -> TrialResult:
        reported = [loss for _, loss in sorted(trial.intermediate_values.items())]
        fields = {
            "curves": {"validation/loss": reported} if reported else {},
            **trial.user_attrs.get("record", {}),
            "number": trial.number,
            "state": state_of(trial),
            "default": self.is_default(trial.params),
            "settings": trial.params
            | {name: self.task.baseline[name] for name in self.task.pinned},
        }
        return TrialResult.model_validate(fields)

    def _identify(self) -> str:
        path = self.folder / "study.json"
        wanted = json.loads(json.dumps(self.task.definition()))
        if not path.exists():
            STUDY.write_json(path, {"identity": uuid.uuid4().hex, "definition": wanted})
        stored = STUDY.read_json(path)
        stored["definition"].setdefault("revisions of its scores", [])
        for part, before in stored["definition"].items():
            if part == "evaluation settings":  # a study from before holdouts had none
                before = {"holdout": 0} | before
            if part == "search space":  # a setting that is newly searched is a change here
                before = dict.fromkeys(wanted[part]) | before
            if change := _change(before, wanted[part]):
                raise InputError(
                    f"The study in {self.folder} was begun with different {part} ({change}), so "
                    "new trials would not be comparable. To set it aside and start afresh, add "
                    "--restart, or RESTART=1 under make."
                )
        return str(stored["identity"])

    def _open_journal(self) -> optuna.Study:
        journal = self.folder / "journal.log"
        # Optuna's own lock outlives a killed process by half a minute.
        lock: Any = FileLock(self.folder / "journal.lock")
        try:
            return optuna.create_study(
                storage=JournalStorage(JournalFileBackend(str(journal), lock)),
                study_name="study",
                load_if_exists=True,
                pruner=optuna.pruners.MedianPruner(n_startup_trials=3, n_warmup_steps=2),
            )
        except (ValueError, KeyError) as error:
            raise InputError(f"{journal} is damaged: {error}. Add --restart.") from error

    def _reap(self) -> None:
        for trial in self._journal.get_trials(deepcopy=False, states=[TrialState.RUNNING]):
            if not _is_held(self._trial_lock(trial.number)):
                self._journal.tell(trial.number, state=TrialState.FAIL)

    def _trial_lock(self, number: int) -> FileLock:
        return FileLock(self.folder / f"trial-{number}.lock", thread_local=False)

    def _set_aside(self) -> None:
        if any(_is_held(FileLock(path)) for path in self.folder.glob("trial-*.lock")):
            raise InputError(f"The study in {self.folder} is running. Stop it before --restart.")
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"
        self.folder.rename(self.folder.with_name(f"{self.folder.name}.{stamp}"))


def stored_objective(folder: Path) -> str | None:
    path = folder / "study.json"
    return str(STUDY.read_json(path)["definition"]["objective"]) if path.exists() else None


def state_of(trial: FrozenTrial) -> str:
    """A trial that failed without a record of why was cut off."""
    if trial.state == TrialState.FAIL:
        return str(trial.user_attrs.get("record", {}).get("state", INTERRUPTED))
    return _STATES[trial.state]


def _is_held(lock: FileLock) -> bool:
    with suppress(Timeout), lock.acquire(blocking=False):
        return False
    return True


def _change(before: Any, now: Any) -> str | None:
    """A setting that a later release added is no change."""
    if isinstance(before, dict) and isinstance(now, dict):
        changes = (f"{key}: {c}" for key in before if (c := _change(before[key], now.get(key))))
        return next(changes, None)
    return None if before == now else f"{_short(before)} then, {_short(now)} now"


def _short(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 60 else f"{text[:12]}..."
