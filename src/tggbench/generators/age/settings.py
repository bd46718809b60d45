"""AGE's settings."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from tggbench.generators.neural.settings import StepwiseSettings

Variant: TypeAlias = Literal["dense", "sparse", "block", "plain"]


class AgeSettings(StepwiseSettings):
    # Of the AGE baseline that the DAMNETS authors wrote. Fan and Huang's sizes are unknown to us.
    authors: ClassVar[Mapping[str, Any]] = {
        "width": 256,
        "layers": 6,
        "heads": 8,
        "decoder_heads": 2,
        "dropout": 0.0,
        "learning_rate": 1e-3,
        "batch_size": 128,
        "steps": 2000,
        "patience": 20,
    }

    variant: Literal["auto", Variant] = "auto"
    """``auto`` goes by size. ``plain`` is ``dense`` without our additions to the baseline."""
    width: int = Field(default=64, ge=2)
    """The size of a token. The feed-forward layers are four times as wide."""
    layers: int = Field(default=2, ge=1, le=64)
    """In the encoder, and again in the decoder."""
    heads: int = Field(default=4, ge=1)
    """Attention heads."""
    decoder_heads: int | None = Field(default=None, ge=1)
    """The decoder's heads, if they differ from ``heads``."""
    window: int = Field(default=256, ge=1)
    """How many tokens each attends to in the ``block`` variant, besides the first."""
    dropout: float = Field(default=0.1, ge=0, lt=1)
    """Applied to the output of each attention and feed-forward layer."""
    steps: int = Field(default=400, ge=0)
    """The most optimiser steps. With 0, only the average rates are fitted."""
    batch_size: int = Field(default=4, ge=1)
    """Transitions in a step."""
    learning_rate: float = Field(default=5e-3, gt=0)
    """AdamW's highest rate, which falls to 0 by the last step."""
    weight_decay: float = Field(default=1e-2, ge=0)
    """Decoupled, and not applied to biases."""
    feature_weight: float = Field(default=1.0, gt=0)
    """What the features' loss counts for in training, against 1 for the edges'."""
    patience: int = Field(default=6, ge=1)
    """Training stops after this many checks, 25 steps apart, without a better validation loss."""
    rollouts: int = Field(default=20, ge=0)
    """Short series drawn after sparse training, to correct their mean size. 0 leaves it be."""

    @model_validator(mode="after")
    def _require_whole_heads(self) -> Self:
        for heads in (self.heads, self.decoder_heads):
            if heads and self.width % heads:
                raise ValueError(
                    f"width must be a multiple of the {heads} heads, not {self.width}."
                )
        return self
