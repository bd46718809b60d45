"""Settings with a named configuration at the authors' sizes."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field, model_validator

from tggbench.settings import Settings


class NeuralSettings(Settings):
    authors: ClassVar[Mapping[str, Any]] = {}
    """Where the authors' configuration differs from the defaults."""

    preset: Literal["cpu", "authors"] = "cpu"
    """Supplies each setting that is not given."""

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and values.get("preset") == "authors":
            return {**cls.authors, **values}
        return values


class StepwiseSettings(NeuralSettings):
    """For the models of one snapshot given the one before."""

    holdout: float = Field(default=0.15, ge=0, le=0.5)
    """The share of transitions kept back for early stopping."""
