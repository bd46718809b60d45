"""The names of the scores, and the settings that they depend on."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from tggbench.errors import InputError, require_known
from tggbench.settings import Settings

PROTOCOL = 1
"""Rises when a definition changes so that scores can no longer be compared."""

GROUPS = ("quality", "temporal")
STRUCTURAL = (
    "spectral",
    "degree",
    "degree_centrality",
    "local_clustering",
    "closeness",
    "eigenvector",
    "katz",
    "average_clustering",
    "transitivity",
    "diameter",
    "average_path_length",
    "edges",
    "nodes",
)
ERROR_PARTS = (
    *(f"quality/{name}" for name in STRUCTURAL),
    "temporal/correlation",
    "temporal/closeness",
    "temporal/clustering",
)
DIRECTIONS: dict[str, Literal["lower", "higher"]] = {
    "summary/error": "lower",
    **{f"quality/{name}": "lower" for name in (*STRUCTURAL, "features")},
    "temporal/correlation": "lower",
    "temporal/closeness": "lower",
    "temporal/clustering": "lower",
    "temporal/recurrence": "lower",
    "temporal/burstiness": "lower",
}
"""Every score, in the order of display, and which way is better."""


class EvaluationSettings(Settings):
    population: Literal["active", "all"] = "active"
    quantiles: tuple[Annotated[float, Field(ge=0, le=1)], ...] = Field(
        default=tuple(tenths / 10 for tenths in range(11)), min_length=1
    )
    band: int | None = Field(default=None, ge=0)
    cost: Literal["l2", "l1"] = "l2"

    @field_validator("quantiles", mode="before")
    @classmethod
    def _split_at_commas(cls, value: Any) -> Any:
        if isinstance(value, str):
            return value.split(",")
        return [value] if isinstance(value, int | float) else value


def metric_groups(metrics: str | Sequence[str] | None) -> tuple[str, ...]:
    """The chosen groups in a fixed order; all of them by default."""
    if metrics is None:
        return GROUPS
    chosen = [name.strip() for name in metrics.split(",")] if isinstance(metrics, str) else metrics
    if not chosen:
        raise InputError(f"Choose at least one group of metrics from: {', '.join(GROUPS)}.")
    for name in chosen:
        require_known("group of metrics", name, GROUPS)
    return tuple(group for group in GROUPS if group in chosen)
