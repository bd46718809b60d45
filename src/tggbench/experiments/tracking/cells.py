"""A cell's result as a run."""

from typing import Any

from tggbench.experiments import layout
from tggbench.experiments.records import digest
from tggbench.experiments.tracking.runs import (
    RunContent,
    guarantee_tags,
    points_of,
    remarks_of,
    seconds_of,
)
from tggbench.generators.guarantee import Guarantee
from tggbench.results import Outcome, Result
from tggbench.settings import flattened

_KNOWN_BEFORE = ("dataset", "model", "mode", "seed", "fit_seed", "generator", "control")
_TAGGED = (
    "data_hash",
    "graph",
    "graph_sha256",
    "checkpoint",
    "checkpoint_sha256",
    "fit_device",
    "scoring_device",
)


def cell_run(result: Result) -> RunContent:
    params = _params_before(result) | {"protocol": result.protocol, "tuned": bool(result.tuned)}
    for section in ("reading", "evaluation", "tuned"):
        params |= flattened(section, dict(getattr(result, section) or {}))
    tags = {name: getattr(result, name) for name in _TAGGED} | remarks_of(result)
    return RunContent(
        _name(result),
        status_of(result),
        params,
        [*points_of(result)],
        tags | guarantee_tags(guarantee_of(result), is_tuned=bool(result.tuned)),
        seconds=seconds_of(result),
        dataset=(result.dataset, result.data_hash) if result.data_hash else None,
    )


def begun_run(about: Result) -> RunContent:
    """MLflow lets no param change, so these are the ones that the work cannot."""
    return RunContent(_name(about), "RUNNING", _params_before(about))


def fit_hash(result: Result) -> str:
    """The same before and after scoring, so that a cell can find the run that followed its fit."""
    return digest([_params_before(result), result.data_hash, result.graph_sha256])


def status_of(result: Outcome) -> str:
    return "FINISHED" if result.is_ok else "FAILED"


def guarantee_of(result: Result) -> Guarantee | None:
    return Guarantee.model_validate(result.guarantee) if result.guarantee else None


def _name(result: Result) -> str:
    if result.mode is not None:
        return layout.run_name(result)
    parts = (result.dataset, result.model, result.seed)  # a finished graph
    return "/".join(str(part) for part in parts if part is not None)


def _params_before(result: Result) -> dict[str, Any]:
    plain = {name: getattr(result, name) for name in _KNOWN_BEFORE}
    return plain | flattened("settings", result.settings or {})
