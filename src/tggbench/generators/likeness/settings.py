"""What a user may choose."""

from pydantic import Field

from tggbench.settings import Settings


class LikenessSettings(Settings):
    epsilon: float | None = Field(default=None, ge=0.01, le=1000)
    """Give differential privacy for each pair's whole history. Lower is more private."""
    delta: float = Field(default=1e-6, ge=1e-30, le=0.01)
    """The chance that the bound of ``epsilon`` fails."""
    communities: int = Field(default=24, ge=1, le=200)
    """The most that the summary tells apart. A private one has none."""
    effort: float = Field(default=1.0, ge=0, le=100)
    """Multiplies the rounds of swaps that a snapshot may take."""
    heat: float = Field(default=0.005, ge=0, le=10)
    """How readily a swap for the worse is taken."""
    carry: float = Field(default=0.3, ge=0, le=1)
    """The share by which a total may rise or fall, to make up for earlier snapshots."""
