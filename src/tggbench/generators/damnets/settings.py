"""The defaults suit a minute or two on one core. ``preset=authors`` gives the authors' sizes."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from tggbench.generators.neural.settings import StepwiseSettings


class DamnetsSettings(StepwiseSettings):
    authors: ClassVar[Mapping[str, Any]] = {
        "width": 256,
        "layers": 6,
        "heads": 8,
        "edge_aware": False,
        "window": None,
        "dropout": 0.0,
        "steps": 5000,
        "learning_rate": 1e-3,
        "weight_decay": 5e-4,
        "batch_size": 64,
        "batch_work": 100_000,
        "patience": 10,
    }

    width: int = Field(default=32, ge=2, multiple_of=2)
    """The size of every state."""
    encoder_layers: int = Field(default=1, ge=1)
    """Rounds of graph attention over the previous snapshot."""
    encoder_heads: int = Field(default=1, ge=1)
    """Attention heads in each round."""
    layers: int = Field(default=2, ge=1)
    """Layers of the Transformer over rows."""
    heads: int = Field(default=2, ge=1)
    """Attention heads in each of its layers."""
    edge_aware: bool = True
    """Give the encoder degrees, and each decision its count of old edges. The authors do not."""
    node_order: Literal["given", "degree", "neighbours"] = "given"
    """The order of the rows: the graph's own, the busiest first, or partners close together."""
    window: int | None = Field(default=256, ge=8)
    """The most rows that the Transformer reads together. None reads all, as the authors do."""
    dropout: float = Field(default=0.25, ge=0, lt=1)
    """On the node embeddings and in the Transformer."""
    steps: int = Field(default=800, ge=0)
    """The most optimiser steps."""
    learning_rate: float = Field(default=1e-2, gt=0)
    """AdamW's highest rate. It is reached after a twentieth of the steps, and falls to 0."""
    weight_decay: float = Field(default=0.1, ge=0)
    """AdamW's decay."""
    batch_size: int = Field(default=8, ge=1)
    """The most transitions in a step."""
    batch_work: int = Field(default=2000, ge=1)
    """The most rows plus opened intervals in a step, on average. A step has at least one block."""
    check_every: int = Field(default=100, ge=1)
    """Steps between two checks of the held-out loss."""
    patience: int = Field(default=5, ge=1)
    """Checks without a new best before training stops."""

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        for name, heads in (("heads", self.heads), ("encoder_heads", self.encoder_heads)):
            if self.width % heads:
                raise ValueError(f"width ({self.width}) must be a multiple of {name} ({heads}).")
        return self
