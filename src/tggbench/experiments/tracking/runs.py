"""Writing one MLflow run, in a way that can be repeated after an interruption."""

import json
import math
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tggbench.errors import without_quoted
from tggbench.results import Result
from tggbench.settings import flattened

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

Point = tuple[str, float | None, int]
"""A metric's name, its value, and its step."""


@dataclass(frozen=True)
class RunContent:
    name: str
    status: str
    params: Mapping[str, Any] = field(default_factory=dict)
    metrics: Sequence[Point] = ()
    tags: Mapping[str, Any] = field(default_factory=dict)
    files: Sequence[Path] = ()


def log_content(client: "MlflowClient", run: "Run", content: RunContent) -> None:
    """The status goes last, so a run that has ended is whole."""
    from mlflow.entities import Metric, Param, RunTag

    # One fixed time stamp makes logging idempotent, so a half-logged run can be completed.
    metrics = [
        Metric(_valid_name(name), math.nan if value is None else value, run.info.start_time, step)
        for name, value, step in content.metrics
    ]
    params = [Param(_valid_name(name), _text(value)) for name, value in content.params.items()]
    all_tags = {"mlflow.source.git.commit": _git_commit(), **content.tags}
    tags = [RunTag(_valid_name(name), str(value)) for name, value in all_tags.items() if value]
    client.log_batch(run.info.run_id, metrics, params, tags)
    for file in content.files:
        client.log_artifact(run.info.run_id, str(file))
    if content.status == "RUNNING":
        client.update_run(run.info.run_id, content.status)
    else:
        client.set_terminated(run.info.run_id, content.status)


def find_runs(client: "MlflowClient", experiment: str, condition: str) -> list["Run"]:
    runs: list[Run] = []
    token = None
    while True:
        page = client.search_runs([experiment], condition, page_token=token)
        runs += page
        if not (token := page.token):
            return runs


def points_of(result: Result) -> Iterator[Point]:
    """Its scores, costs and curves."""
    for name, score in result.scores.items():
        yield name, score, result.step
    for name, beside in result.values.items():
        for whose, value in beside.items():
            yield f"value/{name}/{whose}", value, result.step
    for prefix, section in (("cost", result.cost), ("sample", result.info)):
        for name, value in section.items():
            if isinstance(value, int | float):
                yield f"{prefix}/{name}", float(value), result.step
    for name, curve in result.curves.items():
        for check, value in enumerate(curve):
            yield f"fit/{name}", value, check


def remarks_of(result: Result) -> dict[str, Any]:
    """As tags: why it failed or a score is NaN, and which scores are estimates."""
    return (
        {"reason": without_quoted(result.reason or "")}
        | flattened("undefined", result.reasons)
        | flattened("note", result.notes)
        | flattened("version", result.versions)
        | flattened("revision", result.revisions)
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
