"""The authors' two settings, and ours."""

from typing import Literal

from pydantic import Field

from tggbench.settings import Settings

LONGEST_CHAIN = 9
"""Its ten nodes take one decimal digit each, and its state fits in 64 bits."""


class MtmSettings(Settings):
    l_max: int = Field(default=4, ge=2, le=LONGEST_CHAIN)
    """The most events in a chain."""
    delta: float | None = Field(default=None, gt=0)
    """The longest wait in a chain, in the unit of the times. By default that of the motifs."""
    delta_scale: float = Field(default=1, gt=0)
    """A factor on ``delta``, so that one search space suits all data."""
    extend: Literal["all", "latest"] = "all"
    """Which of the chains at its ends a real event extends. ``all`` is the authors' rule."""
    blur: float = Field(default=1, ge=0, le=1e6)
    """How far the real cold times are moved, in deltas. 0 replays them, as the authors do."""
