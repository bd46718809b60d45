"""Bringing one experiment into line with a list of results."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from tggbench.experiments.params import Tracking
from tggbench.experiments.records import digest
from tggbench.experiments.tracking.attachments import attach_files
from tggbench.experiments.tracking.cells import fit_hash
from tggbench.experiments.tracking.commits import AWAITING_TAG, commit_so_far
from tggbench.experiments.tracking.live import FIT_TAG
from tggbench.experiments.tracking.runs import (
    RunContent,
    create_run,
    find_runs,
    log_content,
)
from tggbench.experiments.tracking.store import Experiment, open_experiment
from tggbench.experiments.tracking.variants import (
    BASELINE_TAG,
    COMMIT_TAG,
    commit_tags,
    dvc_experiment,
    is_of_this_variant,
    variant_tags,
)
from tggbench.experiments.tracking.views import CURRENT_TAG, VIEW_TAG, View
from tggbench.results import SKIPPED, UNOBTAINABLE, Outcome, Result

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

log = logging.getLogger(__name__)

_Ended = TypeVar("_Ended", bound=Outcome)
_RESULT_TAG = "result_hash"
_ENDED = ("FINISHED", "FAILED")


def mirror(
    tracking: Tracking,
    results: Sequence[_Ended],
    content_of: Callable[[_Ended], RunContent],
    view: View,
) -> dict[str, "Run"]:
    """Returns the current runs, by their results' hashes. Other variants' runs are left alone."""
    wanted = {_identity(r): r for r in results if r.state not in (SKIPPED, UNOBTAINABLE)}
    tags = variant_tags() | commit_tags() | {"mlflow.source.name": "dvc repro"}
    with open_experiment(tracking) as experiment:
        client = experiment.client
        known = find_runs(client, [experiment.id], f"tags.{_RESULT_TAG} LIKE '%'")
        has_variants = bool(dvc_experiment()) or any(BASELINE_TAG in r.data.tags for r in known)
        shown = replace(view, has_variants=has_variants).as_json()
        client.set_experiment_tag(experiment.id, VIEW_TAG, shown)
        runs = _still_current(client, [r for r in known if is_of_this_variant(r.data.tags)], wanted)
        runs |= _adopted(experiment, wanted, runs)

        logged = 0
        for identity, result in wanted.items():
            content, own = content_of(result), {_RESULT_TAG: identity, CURRENT_TAG: "true"}
            if identity not in runs:
                runs[identity] = create_run(client, experiment.id, content, tags | own)
            run = runs[identity]
            if run.info.status not in _ENDED:
                if not content.seconds and run.info.end_time:  # a failed fit, timed by its run
                    lasted = (run.info.end_time - run.info.start_time) / 1000
                    content = replace(content, seconds=lasted)
                log_content(client, run, replace(content, tags={**tags, **content.tags}))
                logged += 1
            if isinstance(result, Result):
                attach_files(experiment, run, result)
        if dvc_experiment():
            _await_commit(client, [*runs.values()])
    log.info("%s holds %d current runs, %d of them new.", tracking.experiment, len(wanted), logged)
    return runs


def _identity(result: Outcome) -> str:
    """Times and memory are left out, so that recomputing a cell does not add a twin run."""
    return digest(result.model_dump(exclude_unset=True, exclude={"cost", "key"}))


def _still_current(
    client: "MlflowClient", runs: list["Run"], wanted: dict[str, _Ended]
) -> dict[str, "Run"]:
    """Retires the others."""
    current = {}
    for run in runs:
        identity, run_id = run.data.tags[_RESULT_TAG], run.info.run_id
        is_current = identity in wanted and identity not in current
        if is_current:
            current[identity] = run
        elif run.info.status not in _ENDED:
            client.delete_run(run_id)  # half logged, and no longer wanted
            continue
        if run.data.tags.get(CURRENT_TAG) != json.dumps(is_current):
            client.set_tag(run_id, CURRENT_TAG, json.dumps(is_current))
    return current


def _adopted(
    experiment: Experiment, wanted: dict[str, _Ended], have: dict[str, "Run"]
) -> dict[str, "Run"]:
    """The runs that followed a fit, each of which becomes the run of its cell."""
    client, adopted = experiment.client, {}
    cells = {fit_hash(r): identity for identity, r in wanted.items() if isinstance(r, Result)}
    condition = f"tags.{FIT_TAG} LIKE '%' and tags.{CURRENT_TAG} = 'true'"
    for run in find_runs(client, [experiment.id], condition):
        tags, run_id = run.data.tags, run.info.run_id
        if _RESULT_TAG in tags or not is_of_this_variant(tags):
            continue
        if (identity := cells.get(tags[FIT_TAG])) is None:  # cut off, or outdated before scoring
            if run.info.status == "RUNNING":
                client.set_terminated(run_id, "KILLED", run.info.start_time)
            client.set_tag(run_id, CURRENT_TAG, "false")
        elif identity in have or identity in adopted:  # it repeated what is already logged
            client.delete_run(run_id)
        else:
            client.update_run(run_id, "RUNNING")
            client.set_tag(run_id, _RESULT_TAG, identity)
            adopted[identity] = client.get_run(run_id)
    return adopted


def _await_commit(client: "MlflowClient", runs: list["Run"]) -> None:
    before = commit_so_far()
    for run in runs:
        client.set_tag(run.info.run_id, AWAITING_TAG, before)
        if COMMIT_TAG in run.data.tags:
            client.delete_tag(run.info.run_id, COMMIT_TAG)
