"""Curves and system metrics in MLflow while a model trains.

A thread does the writing, so a slow or broken store neither holds up a fit nor fails it. What it
misses is added later from the result, which is the truth.
"""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from tggbench.experiments.params import ON_CLUSTER, Tracking
from tggbench.experiments.tracking.cells import begun_run, fit_hash, status_of
from tggbench.experiments.tracking.runs import (
    CURVE,
    as_metrics,
    create_run,
    log_content,
)
from tggbench.experiments.tracking.store import open_experiment
from tggbench.experiments.tracking.variants import commit_tags, variant_tags
from tggbench.experiments.tracking.views import CURRENT_TAG
from tggbench.results import Result

if TYPE_CHECKING:
    from mlflow import MlflowClient

log = logging.getLogger(__name__)

FIT_TAG = "fit_hash"
"""On a run that followed a fit of the pipeline. ``track`` finds it by that, and completes it."""
_UNFINISHED = "unfinished"
_FLUSH_SECONDS, _SYSTEM_SECONDS, _PATIENCE_SECONDS = 1, 5, 30
Opened = tuple["MlflowClient", str]
"""A client, and the id of the run to write to."""


class Stream:
    """Opens its run only once it has lasted ``delay`` seconds, and never if that is None."""

    def __init__(self, open_run: Callable[[], Opened], delay: float | None = 0) -> None:
        self._open_run, self._delay = open_run, delay
        self._waiting: deque[tuple[Mapping[str, float], int, int]] = deque()
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self.opened: Opened | None = None

    def add(self, point: Mapping[str, float], step: int) -> None:
        self._waiting.append((dict(point), step, round(1000 * time.time())))

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join(_PATIENCE_SECONDS)
        if self._thread.is_alive():
            log.warning("MLflow does not answer. The work goes on without it.")
            self.opened = None

    def _follow(self) -> None:
        if self._delay != 0 and self._over.wait(self._delay):
            return
        try:
            self.opened = client, run_id = self._open_run()
            with _system_metrics(client, run_id):
                while not self._over.wait(_FLUSH_SECONDS):
                    self._flush(client, run_id)
                self._flush(client, run_id)
        except Exception as error:
            log.warning("The curves cannot be followed in MLflow, and the work goes on. %s", error)
            self.opened = None

    def _flush(self, client: "MlflowClient", run_id: str) -> None:
        metrics = []
        while self._waiting:
            point, step, stamp = self._waiting.popleft()
            metrics += as_metrics([(CURVE + n, float(v), step) for n, v in point.items()], stamp)
        if metrics:
            client.log_batch(run_id, metrics)


@contextmanager
def following_fit(
    tracking: Tracking, about: Result, record: Callable[[], Result]
) -> Iterator[Stream]:
    """Round one fit of the pipeline. ``record`` reads what became of its first cell, ``about``."""
    began = time.monotonic()

    def open_run() -> Opened:
        tags = variant_tags() | commit_tags() | {FIT_TAG: _UNFINISHED, CURRENT_TAG: "true"}
        with open_experiment(tracking) as experiment:
            content = replace(begun_run(about), seconds=time.monotonic() - began)
            run = create_run(experiment.client, experiment.id, content, tags)
            log_content(experiment.client, run, content)
        return experiment.client, run.info.run_id

    # SQLite must not be shared between machines.
    stream = Stream(open_run, None if ON_CLUSTER in os.environ else tracking.live_after_seconds)
    ended = None
    try:
        with stream:
            yield stream
        ended = record()
    finally:
        if stream.opened:
            _end_fit(*stream.opened, ended)


def _end_fit(client: "MlflowClient", run_id: str, ended: Result | None) -> None:
    from mlflow.exceptions import MlflowException

    try:
        if ended:
            client.set_tag(run_id, FIT_TAG, fit_hash(ended))
        client.set_terminated(run_id, status_of(ended) if ended else "KILLED")
    except MlflowException as error:
        log.warning("The fit's run could not be ended in MLflow. %s", error)


@contextmanager
def _system_metrics(client: "MlflowClient", run_id: str) -> Iterator[None]:
    from mlflow.system_metrics.system_metrics_monitor import SystemMetricsMonitor

    untyped: Any = SystemMetricsMonitor
    logging.getLogger("mlflow.system_metrics").setLevel(logging.ERROR)  # four lines for each fit
    monitor = untyped(run_id, _SYSTEM_SECONDS, tracking_uri=client.tracking_uri)
    monitor.start()
    try:
        yield
    finally:
        monitor.finish()
