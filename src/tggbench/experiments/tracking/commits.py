"""Giving the runs of a DVC experiment its commit, which exists only once the pipeline has ended.

``track`` marks the runs, and starts this module as a process that waits for the commit. If that
is cut off, the next ``track`` or ``make ui`` does the same.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from tggbench.experiments.params import Tracking
from tggbench.experiments.tracking.runs import find_runs
from tggbench.experiments.tracking.store import folder_of, open_experiment
from tggbench.experiments.tracking.variants import (
    BASELINE_TAG,
    COMMIT_TAG,
    git,
    in_workspace,
    variant_tags,
)
from tggbench.experiments.tracking.views import CURRENT_TAG, VARIANT_TAG

if TYPE_CHECKING:
    from mlflow import MlflowClient

AWAITING_TAG = "dvc.awaits_commit"
"""Holds the commit that the name had before, as under ``dvc exp run --force``, or ``none``."""
_PATIENCE_SECONDS, _POLL_SECONDS = 600, 0.25
_GRACE_SECONDS = 30
"""A queued experiment's commit reaches the workspace only after DVC's process has ended."""


def commit_so_far() -> str:
    """Of the experiment that is running."""
    tags = variant_tags()
    return _commit_of(tags[VARIANT_TAG], tags[BASELINE_TAG])


def fill_in_commits(client: "MlflowClient") -> None:
    commits: dict[tuple[str, str], str] = {}
    experiments = [each.experiment_id for each in client.search_experiments()]
    for run in find_runs(client, experiments, f"tags.`{AWAITING_TAG}` LIKE '%'"):
        tags = run.data.tags
        variant = tags[VARIANT_TAG], tags[BASELINE_TAG]
        if variant not in commits:
            commits[variant] = _commit_of(*variant)
        if tags[CURRENT_TAG] == "true" and commits[variant] not in ("none", tags[AWAITING_TAG]):
            client.set_tag(run.info.run_id, COMMIT_TAG, commits[variant])
            client.delete_tag(run.info.run_id, AWAITING_TAG)


def fill_in_later(tracking: Tracking) -> None:
    # DVC's own process is the nearest above us that did not get the stage's variables.
    dvc = next((each.pid for each in psutil.Process().parents() if not _is_in_stage(each)), 0)
    tags = variant_tags()
    store = tracking.experiment, str(folder_of(tracking))
    arguments = [*store, tags[VARIANT_TAG], tags[BASELINE_TAG], commit_so_far(), str(dvc)]
    subprocess.Popen(
        [sys.executable, "-m", __name__, *arguments],
        cwd=in_workspace(Path()),
        env={name: value for name, value in os.environ.items() if not name.startswith("DVC_EXP")},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _is_in_stage(process: psutil.Process) -> bool:
    try:
        return "DVC_STAGE" in process.environ()
    except psutil.Error:
        return False


def _commit_of(name: str, baseline: str) -> str:
    ref = f"refs/exps/{baseline[:2]}/{baseline[2:]}/{name}"
    return git("rev-parse", "--verify", "--quiet", ref) or "none"


def _wait_and_fill_in(
    experiment: str, folder: str, name: str, baseline: str, before: str, dvc: str
) -> None:
    tracking = Tracking(experiment=experiment, folder=folder)
    with open_experiment(tracking):  # the slow part, done while DVC finishes
        deadline = time.monotonic() + _PATIENCE_SECONDS
    while _commit_of(name, baseline) == before:
        if not psutil.pid_exists(int(dvc)):
            deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
        if time.monotonic() > deadline:
            return
        time.sleep(_POLL_SECONDS)
    with open_experiment(tracking) as opened:
        fill_in_commits(opened.client)


if __name__ == "__main__":
    _wait_and_fill_in(*sys.argv[1:])
