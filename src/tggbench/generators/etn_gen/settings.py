"""The authors' settings, and our treatment of pasts that were never seen."""

from typing import Literal, Self

from pydantic import Field, model_validator

from tggbench.settings import Settings

MAX_SLOTS = 1000


class EtnGenSettings(Settings):
    k: int = Field(default=2, ge=1, le=8)
    """How many snapshots a node remembers."""
    alpha: float = Field(default=0.5, ge=0, le=1)
    """The chance of keeping an edge that only one end asks for."""
    period: int | None = Field(default=None, ge=1)
    """Bins in a cycle. By default a day for dated bins of at most an hour, or else no cycle."""
    slot: int = Field(default=1, ge=1)
    """Successive bins of ``period`` that share a model."""
    unseen: Literal["rates", "drop"] = "rates"
    """After a past that was never seen: mean rates, or the authors' dropping of a neighbour."""

    @model_validator(mode="after")
    def _require_a_cycle_of_slots(self) -> Self:
        if self.period is None and self.slot > 1:
            raise ValueError("slot divides a period, so give period too.")
        if self.period is not None and self.period > MAX_SLOTS * self.slot:
            raise ValueError(f"A period has at most {MAX_SLOTS:,} slots. Raise slot.")
        return self
