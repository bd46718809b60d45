"""The kernel's options."""

from typing import Literal

from pydantic import Field

from tggbench.settings import Settings


class NodeSettings(Settings):
    """What the kernel between two nodes depends on."""

    dimensions: int = Field(default=25, ge=1, le=4096)
    alpha: float | None = Field(default=None, ge=1)
    """The frequencies are ``alpha ** (-i / beta)``. Each defaults to ``sqrt(dimensions)``."""
    beta: float | None = Field(default=None, gt=0)
    time: Literal["relative", "absolute"] = "relative"
    recent: int | None = Field(default=None, ge=1)
    """Keep only so many of each node's latest events."""
    normalise_nodes: bool = True
    layers: int = Field(default=1, ge=1, le=32)
    skip: bool = False
    jumping_knowledge: bool = False


class KernelSettings(NodeSettings):
    """What the kernel between two graphs depends on."""

    readout: Literal["sum", "mean"] = "sum"
    landmarks: int | None = Field(default=None, ge=1, le=20_000)
    """Estimate the kernel from so many nodes, by Nystrom's method. It is exact by default."""
