"""Our options. The authors' DYMOND has none, and the defaults give their method."""

from typing import Literal

from pydantic import Field

from tggbench.settings import Settings


class DymondSettings(Settings):
    rate_scale: float = Field(default=1.0, gt=0)
    """Multiplies every motif rate, to correct the volume of edges."""
    arrivals: Literal["exponential", "shuffled"] = "exponential"
    """``shuffled`` permutes the real arrival times."""
    activity_weight: bool = True
    """Weight a triple by its nodes' role counts, as the authors' code does."""
    spend_roles: bool = True
    """Take each motif's appearances off its nodes' role counts."""
    appear_on_arrival: bool = True
    """Off gives the authors' code, whose first snapshot is always empty."""
