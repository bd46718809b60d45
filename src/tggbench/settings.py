"""Validated settings, whose errors name the key and the remedy."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from tggbench.errors import InputError, unknown_name


class Settings(BaseModel):
    """Immutable settings. Subclass it with one annotated field for each."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            for key in values:
                if key not in cls.model_fields:
                    raise ValueError(unknown_name("setting", str(key), cls.model_fields))
        return values

    @classmethod
    def checked(cls, values: object, owner: str) -> Self:
        """Validate a mapping of values; ``owner`` says in an error whose settings they are."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(str(part) for part in problem["loc"])
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] not in ("value_error", "missing"):
                message += f", not {problem['input']!r}."
            raise InputError(": ".join(filter(None, [owner, place, message]))) from None


def recorded(settings: Settings, **options: Any) -> dict[str, Any]:
    """As JSON, for a result. An outside class's odd values become text: build nothing on it."""
    return settings.model_dump(mode="json", fallback=steady_repr, **options)


def flattened(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """
    >>> flattened("evaluation", {"band": 2, "encoder": {"width": 8}})
    {'evaluation.band': 2, 'evaluation.encoder.width': 8}
    """
    flat: dict[str, Any] = {}
    for name, value in values.items():
        key = f"{prefix}.{name}" if prefix else str(name)
        flat |= flattened(key, value) if isinstance(value, Mapping) else {key: value}
    return flat


def steady_repr(value: object) -> str:
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))
