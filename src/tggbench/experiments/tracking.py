"""The stage ``track``: bring MLflow into line with the result files.

The files are the truth, and this is the only writer. So it can be killed and rerun at any time,
and it rebuilds a store that was deleted.
"""

import json
import logging
import math
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from tggbench.experiments import layout
from tggbench.experiments.params import Params
from tggbench.experiments.records import OK, RESULTS, SKIPPED, Record, digest
from tggbench.experiments.store import CURRENT_TAG, open_experiment
from tggbench.io.files import write_json

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

log = logging.getLogger(__name__)

_RESULT_TAG = "result_hash"
_ENDED = ("FINISHED", "FAILED")


def track(params: Params) -> None:
    results = RESULTS.read_json(layout.RESULTS)["results"]
    wanted = {_identity(result): result for result in results if result["state"] != SKIPPED}
    with open_experiment(params.tracking) as (client, experiment):
        runs = {}
        for run in _our_runs(client, experiment):
            identity, run_id = run.data.tags[_RESULT_TAG], run.info.run_id
            is_current = identity in wanted and identity not in runs
            if is_current:
                runs[identity] = run
            elif run.info.status not in _ENDED:
                client.delete_run(run_id)  # half logged, and no longer wanted
                continue
            if run.data.tags.get(CURRENT_TAG) != json.dumps(is_current):
                client.set_tag(run_id, CURRENT_TAG, json.dumps(is_current))

        logged = 0
        for identity, result in wanted.items():
            tags = {_RESULT_TAG: identity, CURRENT_TAG: "true"}
            run = runs.get(identity) or client.create_run(
                experiment, None, tags, layout.run_name(result)
            )
            if run.info.status not in _ENDED:
                _log_result(client, run, result)
                logged += 1
    log.info("MLflow holds %d current runs, %d of them new.", len(wanted), logged)
    write_json(layout.TRACKED, sorted(wanted))


def _identity(result: Record) -> str:
    """Times and memory are left out, so that recomputing a cell does not add a twin run."""
    return digest({name: value for name, value in result.items() if name not in ("cost", "key")})


def _our_runs(client: "MlflowClient", experiment: str) -> list["Run"]:
    runs: list[Run] = []
    token = None
    while True:
        page = client.search_runs([experiment], f"tags.{_RESULT_TAG} LIKE '%'", page_token=token)
        runs += page
        if not (token := page.token):
            return runs


def _log_result(client: "MlflowClient", run: "Run", result: Record) -> None:
    from mlflow.entities import Metric, Param, RunTag

    # One fixed time stamp makes logging idempotent, so a half-logged run can be completed.
    metrics = [
        Metric(_valid_name(name), math.nan if value is None else value, run.info.start_time, step)
        for name, value, step in _metrics(result)
    ]
    params = [Param(_valid_name(name), _text(value)) for name, value in _params(result).items()]
    tags = [RunTag(_valid_name(name), str(value)) for name, value in _tags(result).items() if value]
    client.log_batch(run.info.run_id, metrics, params, tags)
    client.set_terminated(run.info.run_id, "FINISHED" if result["state"] == OK else "FAILED")


def _params(result: Record) -> Record:
    plain = ("dataset", "model", "mode", "seed", "fit_seed", "generator", "control", "protocol")
    return (
        {name: result[name] for name in plain}
        | {f"settings.{name}": value for name, value in result["settings"].items()}
        | {f"reading.{name}": value for name, value in result["reading"].items()}
        | {f"evaluation.{name}": value for name, value in result["evaluation"].items()}
    )


def _metrics(result: Record) -> Iterator[tuple[str, float | None, int]]:
    for name, score in result.get("scores", {}).items():
        yield name, score, 0
    for name, pair in result.get("values", {}).items():
        for graph, value in pair.items():
            yield f"value/{name}/{graph}", value, 0
    for prefix, section in (("cost", "cost"), ("sample", "info")):
        for name, value in result.get(section, {}).items():
            if isinstance(value, int | float):
                yield f"{prefix}/{name}", float(value), 0
    for name, curve in result.get("curves", {}).items():
        for epoch, value in enumerate(curve):
            yield f"fit/{name}", value, epoch


def _tags(result: Record) -> Record:
    return (
        {name: result.get(name) for name in ("data_hash", "graph", "graph_sha256", "reason")}
        | {f"version.{name}": version for name, version in result["versions"].items()}
        | {f"undefined.{name}": reason for name, reason in result.get("reasons", {}).items()}
        | {"mlflow.source.name": "dvc repro", "mlflow.source.git.commit": _git_commit()}
    )


@cache
def _git_commit() -> str | None:
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "rev-parse", "HEAD"]
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    return None


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _valid_name(name: str) -> str:
    """One name that MLflow dislikes would lose the whole batch.

    >>> _valid_name("fit/hits@10"), _valid_name("fit//../loss/")
    ('fit/hits_10', 'fit/_/loss')
    """
    parts = (re.sub(r"[^\w. :-]|^\.+$", "_", part) for part in name[:250].split("/") if part)
    return "/".join(parts)
