"""D2G2's settings."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from tggbench.generators.neural.settings import NeuralSettings


class D2g2Settings(NeuralSettings):
    authors: ClassVar[Mapping[str, Any]] = {
        "static_size": 256,
        "step_size": 32,
        "width": 512,
        "decoder": "dense",
        "learning_rate": 2e-4,
    }

    inference: Literal["factorised", "full"] = "factorised"
    """A step's latents are inferred from its own snapshot, or from the whole series and f."""
    prior: Literal["learned", "isotropic"] = "learned"
    """``isotropic`` is the paper's. Its snapshots are exchangeable, so it shows no trend."""
    static_from: Literal["posterior", "prior"] = "posterior"
    """Where a sample gets f. ``prior`` also counts KL(f) once a snapshot, as the paper does."""
    decoder: Literal["sparse", "dense"] = "sparse"
    """``dense`` has an output for each pair of nodes, and suits up to about 300 nodes."""
    static_size: int = Field(default=32, ge=1)
    """The size of f."""
    step_size: int = Field(default=16, ge=1)
    """The size of each of a step's three latents."""
    width: int = Field(default=64, ge=2)
    """Of the snapshot codes, the LSTMs and the hidden layers."""
    rank: int = Field(default=32, ge=1)
    """The components of the sparse decoder's rate."""
    node_size: int = Field(default=16, ge=1)
    """The size of a node's vectors in the encoders and decoders."""
    steps: int = Field(default=800, ge=0)
    """The most optimiser steps, the warm-up included."""
    learning_rate: float = Field(default=3e-3, gt=0)
    """Adam's rate for the networks. The priors take three times this."""
    table_learning_rate: float = Field(default=5e-2, gt=0)
    """Adam's rate for the decoders' intercepts of each node or pair."""
    kl_weight: float = Field(default=1.0, gt=0)
    """Multiplies the KL terms after the warm-up. 1 gives the evidence lower bound."""
    warmup: float = Field(default=0.3, ge=0, lt=1)
    """The share of the steps over which the KL weight rises from 0."""
    holdout: float = Field(default=0.15, ge=0, le=0.5)
    """The share of snapshots hidden for early stopping."""
    validate_from: float = Field(default=0.6, ge=0, lt=1)
    """The share of the steps before validation starts. It never starts within the warm-up."""
    patience: int | None = Field(default=10, ge=1)
    """Checks without a better validation loss before training stops."""
    window: int | None = Field(default=None, ge=2)
    """Train on windows of this many snapshots. By default all of up to 512, and else 64."""
