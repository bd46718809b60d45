import pickle
import sys
from contextlib import redirect_stdout

import pytest

from tggbench.experiments.running.isolation import LocalWorker


class _WorkerHere(LocalWorker):
    """Gets a copy of the work, as a child process does, but has nothing to import."""

    def __init__(self, work, limits):
        super().__init__(pickle.loads(pickle.dumps(work)))

    def call(self, *arguments, answer=None, should_stop=lambda: False):
        with redirect_stdout(sys.stderr):
            return super().call(*arguments, answer=answer, should_stop=should_stop)


@pytest.fixture
def in_one_process(monkeypatch):
    """For tests that are not about workers, each of which takes seconds to start."""
    monkeypatch.setenv("TGGBENCH_THREADS", "1")  # a trial sets it
    # In this order, or importing the first would bind it to the stand-in for good.
    for module in ("tuning.command", "running.isolation"):
        monkeypatch.setattr(f"tggbench.experiments.{module}.Worker", _WorkerHere)


@pytest.fixture
def without_figures(monkeypatch):
    monkeypatch.setattr("tggbench.experiments.tuning.search.draw_study", lambda *_: [])
