"""Writing one MLflow run, in a way that can be repeated after an interruption."""

import json
import math
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tggbench.errors import without_quoted
from tggbench.generators.guarantee import Guarantee
from tggbench.results import Result
from tggbench.settings import flattened

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Metric, Run

Point = tuple[str, float | None, int]
"""A metric's name, its value, and its step."""
CURVE = "fit/"
_DIGEST_LENGTH = 32
"""MLflow takes 36 characters at most."""
_NOT_COVERED = (
    "This run's scores, costs and data hash are measured on the original, and the guarantee does "
    "not cover them or the report. It covers one fit's model and samples."
)
_TUNED = "Nor does it cover the choice of settings, which were tuned on the original."


@dataclass(frozen=True)
class RunContent:
    name: str
    status: str
    params: Mapping[str, Any] = field(default_factory=dict)
    metrics: Sequence[Point] = ()
    tags: Mapping[str, Any] = field(default_factory=dict)
    files: Sequence[Path] = ()
    seconds: float | None = None
    """How long the work took. Without it, a run lasts until it is logged."""
    dataset: tuple[str, str] | None = None
    """The name and the hash of its input."""


def create_run(
    client: "MlflowClient", experiment: str, content: RunContent, tags: Mapping[str, str]
) -> "Run":
    """It begins as long ago as its work took."""
    start = round(1000 * (time.time() - (content.seconds or 0)))
    return client.create_run(experiment, start, dict(tags), content.name)


def log_content(client: "MlflowClient", run: "Run", content: RunContent) -> None:
    """The status goes last, so a run that has ended is whole."""
    from mlflow.entities import Param, RunTag

    run_id, start = run.info.run_id, run.info.start_time
    streamed = {
        (name, point.step)
        for name in run.data.metrics
        if name.startswith(CURVE)
        for point in client.get_metric_history(run_id, name)
    }
    # One fixed time stamp makes logging idempotent, so a half-logged run can be completed.
    metrics = [m for m in as_metrics(content.metrics, start) if (m.key, m.step) not in streamed]
    params = [Param(_valid_name(name), as_text(value)) for name, value in content.params.items()]
    tags = [RunTag(_valid_name(name), str(value)) for name, value in content.tags.items() if value]
    client.log_batch(run_id, metrics, params, tags)
    if content.dataset:
        _log_dataset(client, run_id, *content.dataset)
    for file in content.files:
        client.log_artifact(run_id, str(file))
    if content.status == "RUNNING":
        client.update_run(run_id, content.status)
    else:
        end = None if content.seconds is None else start + round(1000 * content.seconds)
        client.set_terminated(run_id, content.status, end)


def find_runs(client: "MlflowClient", experiments: list[str], condition: str) -> list["Run"]:
    runs: list[Run] = []
    token = None
    while True:
        page = client.search_runs(experiments, condition, page_token=token)
        runs += page
        if not (token := page.token):
            return runs


def as_metrics(points: Iterable[Point], stamp: int) -> list["Metric"]:
    """MLflow would store an infinity as the largest float."""
    from mlflow.entities import Metric

    return [
        Metric(_valid_name(name), math.nan if v is None or math.isinf(v) else v, stamp, step)
        for name, v, step in points
    ]


def seconds_of(result: Result) -> float:
    """Of fitting, sampling and scoring. Earlier results have only the CPU time of the last."""
    cost = {"score_seconds": result.cost.get("score_cpu_seconds")} | result.cost
    return sum(cost.get(f"{part}_seconds") or 0 for part in ("fit", "sample", "score"))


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
    for name, steps in result.curve_steps.items():
        for step, value in zip(steps, result.curves[name], strict=True):
            yield f"{CURVE}{name}", value, step


def remarks_of(result: Result) -> dict[str, Any]:
    """As tags: why it failed or a score is NaN, and which scores are estimates."""
    return (
        {"reason": without_quoted(result.reason or "")}
        | flattened("undefined", result.reasons)
        | flattened("note", result.notes)
        | flattened("version", result.versions)
        | flattened("revision", result.revisions)
    )


def guarantee_tags(guarantee: Guarantee | None, *, is_tuned: bool) -> dict[str, str]:
    """For a run. Its model has ``budget_tags`` alone."""
    if guarantee is None:
        return {}
    caveats = [_NOT_COVERED, is_tuned and _TUNED, guarantee.gap]
    return budget_tags(guarantee) | {"not_covered": " ".join(text for text in caveats if text)}


def budget_tags(guarantee: Guarantee) -> dict[str, str]:
    return {"epsilon": repr(guarantee.epsilon), "delta": repr(guarantee.delta)}


def _log_dataset(client: "MlflowClient", run_id: str, name: str, data_hash: str) -> None:
    """Its name and hash, and none of its rows."""
    from mlflow.entities import Dataset, DatasetInput, InputTag

    source = json.dumps({"tags": {"data_hash": data_hash}})
    dataset = Dataset(name[-500:], data_hash[:_DIGEST_LENGTH], "code", source)
    client.log_inputs(run_id, [DatasetInput(dataset, [InputTag("mlflow.data.context", "train")])])


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _valid_name(name: str) -> str:
    """One name that MLflow dislikes would lose the whole batch.

    >>> _valid_name("fit/hits@10"), _valid_name("fit//../loss/")
    ('fit/hits_10', 'fit/_/loss')
    """
    parts = (re.sub(r"[^\w. :-]|^\.+$", "_", part) for part in name[:250].split("/") if part)
    return "/".join(parts)
