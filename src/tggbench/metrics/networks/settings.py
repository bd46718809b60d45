"""The settings of the measuring networks. Scores are comparable only where these are equal."""

from typing import Literal

from pydantic import Field

from tggbench.settings import Settings


class EncoderSettings(Settings):
    cell: Literal["builtin", "GConvGRU", "TGCN", "GConvLSTM"] = "builtin"
    """Ours is a faster GConvGRU. The others are PyG Temporal's, which must be installed."""
    width: int = Field(default=32, ge=1)
    truncation: int = Field(default=8, ge=1)
    """The most snapshots that one step reads and that a gradient flows back through."""
    steps: int = Field(default=120, ge=1)
    """The budget of optimiser steps."""
    learning_rate: float = Field(default=0.01, gt=0)
    batch_size: int = Field(default=1024, ge=1)
    """The most edges that one step of link forecasting learns from."""
    check_every: int = Field(default=15, ge=1)
    """Steps between validations."""
    patience: int = Field(default=4, ge=1)
    """Validations without a new best after which training stops."""


class NndrSettings(Settings):
    task: Literal["link", "node"] = "link"
    """What the embedder is trained for: link forecasting or node classification."""
    inputs: Literal["features", "both", "neither"] = "features"
    """What the ``_features`` embedder reads: node features, those and structure, or a constant."""
    reconstruction: float = Field(default=1.0, ge=0)
    """The weight of the loss for recovering a node's inputs from its state."""
    max_nodes: int = Field(default=1000, ge=1)
    """Above this many generated nodes, a seeded sample of this size is scored."""
    max_cells: float = Field(default=1e10, gt=0)
    """DTW takes a smaller sample if it would otherwise compare more pairs of states than this."""
