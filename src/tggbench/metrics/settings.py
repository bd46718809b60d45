"""What scores depend on, besides the two graphs."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from tggbench.metrics.networks.settings import EncoderSettings, NndrSettings
from tggbench.settings import Settings

PROTOCOL = 1
"""Rises when a definition changes so that scores can no longer be compared."""


class EvaluationSettings(Settings):
    population: Literal["active", "all"] = "active"
    quantiles: tuple[Annotated[float, Field(ge=0, le=1)], ...] = Field(
        default=tuple(tenths / 10 for tenths in range(11)), min_length=1
    )
    band: int | None = Field(default=None, ge=0)
    cost: Literal["l2", "l1"] = "l2"
    dtw: Literal["builtin", "tslearn"] = "builtin"
    """Whose code aligns the quality and recurrence series. It changes no score."""
    seed: int = Field(default=0, ge=0)
    """For the measuring networks, their test pairs and any sampling of nodes."""
    holdout: float = Field(default=0, ge=0, lt=1)
    """The share of the last snapshots that generators never see. Only the forecast reads them."""
    delta: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """The longest that a motif lasts, in seconds if the times are dates, or else in their unit."""
    encoder: EncoderSettings = EncoderSettings()
    nndr: NndrSettings = NndrSettings()

    @field_validator("quantiles", mode="before")
    @classmethod
    def _split_at_commas(cls, value: Any) -> Any:
        if isinstance(value, str):
            return value.split(",")
        return [value] if isinstance(value, int | float) else value
