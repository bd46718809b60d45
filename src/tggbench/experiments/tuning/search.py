"""Running a study's trials in worker processes, until it has enough or is stopped."""

import logging
import math
import threading
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from optuna.trial import Trial

from tggbench.experiments.running.isolation import LocalWorker, Worker, WorkFailedError
from tggbench.experiments.tuning.figures import draw_study
from tggbench.experiments.tuning.mirror import Mirror
from tggbench.experiments.tuning.study import COMPLETE, FAILED, INTERRUPTED, PRUNED, Ending, Study
from tggbench.experiments.tuning.trial import Check, CurvePoint, TrialResult
from tggbench.progress import Show, progress
from tggbench.terminal import printable

if TYPE_CHECKING:
    from tggbench.experiments.running.cluster.driver import ClusterWorker

AnyWorker: TypeAlias = "Worker | LocalWorker | ClusterWorker"

log = logging.getLogger(__name__)

_MOST_FAILURES_IN_A_ROW = 6


class Search:
    """``trials`` and ``timeout`` are totals, which count what earlier runs of the study did."""

    def __init__(
        self,
        study: Study,
        mirror: Mirror,
        trials: int | None,
        timeout: float | None,
        in_cpu_seconds: bool = False,
    ) -> None:
        self._study, self._mirror, self._trials = study, mirror, trials
        self._clock = time.process_time if in_cpu_seconds else time.monotonic
        self._time_left = math.inf if timeout is None else timeout - study.seconds
        self._stop, self._lock = threading.Event(), threading.Lock()
        self._failures = 0

    def run(self, workers: Sequence[AnyWorker]) -> tuple[Ending, str | None]:
        """How it ended, and its address in MLflow."""
        if address := self._mirror.update():
            log.info("Follow it in MLflow (make ui): %s", address)
        self._accounted = self._clock()  # only now, since opening MLflow takes seconds
        self._deadline = self._accounted + self._time_left
        try:
            with progress("Tuning", self._trials) as show:
                if len(workers) == 1:  # on this thread, where Ctrl-C can stop a trial
                    self._work(workers[0], show)
                else:
                    self._work_in_threads(workers, show)
        except KeyboardInterrupt:
            log.warning("Finished trials are kept in %s.", self._study.folder)
            self._end()
            raise
        return self._end()

    def _work_in_threads(self, workers: Sequence[AnyWorker], show: Show) -> None:
        with ThreadPoolExecutor(len(workers)) as pool:
            try:
                threads = [pool.submit(self._work, worker, show) for worker in workers]
                wait(threads, return_when=FIRST_EXCEPTION)
            finally:
                self._stop.set()
        for thread in threads:
            thread.result()

    def _work(self, worker: AnyWorker, show: Show) -> None:
        with closing(worker):
            while not self._should_stop() and (trial := self._study.begin(self._trials)):
                state, result = INTERRUPTED, TrialResult()
                try:
                    self._mirror.update()
                    state, result = self._attempt(worker, trial)
                finally:
                    self._study.finish(trial, state, result)
                    self._note(trial, state, result, show)
            self._mirror.update()

    def _attempt(self, worker: AnyWorker, trial: Trial) -> tuple[str, TrialResult]:
        # Without the default's score there is nothing to compare with, so time never cuts it off.
        is_default = self._study.is_default(trial.params)
        should_stop = self._stop.is_set if is_default else self._should_stop
        stream = self._mirror.stream(trial.number)

        @cache  # because a trial that a cluster reruns reports all of it again
        def answer(report: Check | CurvePoint) -> bool:
            if isinstance(report, Check):
                return self._study.should_prune(trial, *report)
            stream.add(dict(report.values), report.step)
            return False

        try:
            with stream:
                result = worker.call(trial.params, answer=answer, should_stop=should_stop)
        except WorkFailedError as error:
            return INTERRUPTED if should_stop() else FAILED, TrialResult(reason=str(error))
        return PRUNED if result.value is None else COMPLETE, result

    def _should_stop(self) -> bool:
        return self._stop.is_set() or self._clock() > self._deadline

    def _note(self, trial: Trial, state: str, result: TrialResult, show: Show) -> None:
        with self._lock:
            now = self._clock()
            self._study.add_seconds(now - self._accounted)
            self._accounted = now
            self._failures = self._failures + 1 if state == FAILED else 0
            done = len(finished(self._study.trials()))
            count = f"{done} of {self._trials}" if self._trials else str(done)
            found = f"{result.value:.4g}" if state == COMPLETE else state
            settings = ", ".join(f"{name}={_short(value)}" for name, value in trial.params.items())
            line = f"[{count}] Trial {trial.number}: {found} ({settings}) {result.reason or ''}"
            log.info("%s", printable(line.rstrip()))
            show(done, f"trial {trial.number}: {found}")
            if self._failures == _MOST_FAILURES_IN_A_ROW:
                log.warning("Stopping, since %d trials in a row have failed.", self._failures)
                self._stop.set()

    def _end(self) -> tuple[Ending, str | None]:
        study, objective = self._study, self._study.task.objective
        trials, importance = study.trials(), study.importance()
        complete = [trial for trial in trials if trial.state == COMPLETE]
        ending = Ending(
            trials,
            min(complete, key=lambda trial: objective.sign * (trial.value or 0), default=None),
            next((trial for trial in complete if trial.default), None),
            importance,
            draw_study(study.folder, complete, objective, importance),
            gave_up=self._failures >= _MOST_FAILURES_IN_A_ROW,
        )
        return ending, self._mirror.update(ending=ending)


def finished(trials: list[TrialResult]) -> list[TrialResult]:
    return [trial for trial in trials if trial.state in (COMPLETE, PRUNED)]


def _short(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
