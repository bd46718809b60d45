"""Running a study's trials in worker processes, until it has enough or is stopped."""

import logging
import math
import threading
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING

from optuna.trial import Trial

from tggbench.experiments.records import Record
from tggbench.experiments.running.isolation import Worker, WorkFailedError
from tggbench.experiments.tuning.figures import draw_study
from tggbench.experiments.tuning.mirror import Mirror
from tggbench.experiments.tuning.study import COMPLETE, FAILED, INTERRUPTED, PRUNED, Study
from tggbench.terminal import printable

if TYPE_CHECKING:
    from tggbench.experiments.running.cluster.driver import ClusterWorker

log = logging.getLogger(__name__)

_MOST_FAILURES_IN_A_ROW = 6


class Search:
    """``trials`` and ``timeout`` are totals, which count what earlier runs of the study did."""

    def __init__(
        self, study: Study, mirror: Mirror, trials: int | None, timeout: float | None
    ) -> None:
        self._study, self._mirror, self._trials = study, mirror, trials
        self._accounted = time.monotonic()
        self._deadline = math.inf if timeout is None else self._accounted + timeout - study.seconds
        self._stop, self._lock = threading.Event(), threading.Lock()
        self._failures = 0

    def run(self, workers: Sequence["Worker | ClusterWorker"]) -> Record:
        log.info("Follow it in MLflow (make ui): %s", self._mirror.update())
        try:
            with ThreadPoolExecutor(len(workers)) as pool:
                try:
                    threads = [pool.submit(self._work, worker) for worker in workers]
                    wait(threads, return_when=FIRST_EXCEPTION)
                finally:
                    self._stop.set()
        except KeyboardInterrupt:
            log.warning("Finished trials are kept, and the same call resumes the study.")
            self._results()  # ends the study's run in MLflow
            raise
        for thread in threads:
            thread.result()
        return self._results()

    def _work(self, worker: "Worker | ClusterWorker") -> None:
        with closing(worker):
            while not self._should_stop() and (trial := self._study.begin(self._trials)):
                self._mirror.update()
                state, record = self._attempt(worker, trial)
                self._study.finish(trial, state, record)
                self._note(trial, state, record)
            self._mirror.update()

    def _attempt(self, worker: "Worker | ClusterWorker", trial: Trial) -> tuple[str, Record]:
        # Without the default's score there is nothing to compare with, so time never cuts it off.
        is_default = self._study.is_default(trial.params)
        should_stop = self._stop.is_set if is_default else self._should_stop
        try:
            record = worker.call(
                trial.params,
                # Cached, because a trial that a cluster reruns reports its checks again.
                answer=cache(lambda report: self._study.should_prune(trial, *report)),
                should_stop=should_stop,
            )
        except WorkFailedError as error:
            return INTERRUPTED if should_stop() else FAILED, {"reason": str(error)}
        return COMPLETE if "value" in record else PRUNED, record

    def _should_stop(self) -> bool:
        return self._stop.is_set() or time.monotonic() > self._deadline

    def _note(self, trial: Trial, state: str, record: Record) -> None:
        with self._lock:
            now = time.monotonic()
            self._study.add_seconds(now - self._accounted)
            self._accounted = now
            self._failures = self._failures + 1 if state == FAILED else 0
            done = len(finished(self._study.trials()))
            count = f"{done} of {self._trials}" if self._trials else str(done)
            result = f"{record['value']:.4g}" if state == COMPLETE else state
            settings = ", ".join(f"{name}={_short(value)}" for name, value in trial.params.items())
            line = (
                f"[{count}] Trial {trial.number}: {result} ({settings}) {record.get('reason', '')}"
            )
            log.info("%s", printable(line.rstrip()))
            if self._failures == _MOST_FAILURES_IN_A_ROW:
                log.warning("Stopping, since %d trials in a row have failed.", self._failures)
                self._stop.set()

    def _results(self) -> Record:
        study, objective = self._study, self._study.task.objective
        trials = study.trials()
        complete = [trial for trial in trials if trial["state"] == COMPLETE]
        importance = study.importance()
        results = {
            "best": min(complete, key=lambda trial: objective.sign * trial["value"], default=None),
            "default": next((trial for trial in complete if trial["default"]), None),
            "trials": trials,
            "gave_up": self._failures >= _MOST_FAILURES_IN_A_ROW,
            "importance": importance,
            "files": draw_study(study.folder, complete, objective, importance),
        }
        return results | {"address": self._mirror.update(ending=results)}


def finished(trials: list[Record]) -> list[Record]:
    return [trial for trial in trials if trial["state"] in (COMPLETE, PRUNED)]


def _short(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
