"""Validated settings, whose errors name the key and the remedy."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from tggbench.errors import InputError, unknown_name


class Settings(BaseModel):
    """A generator's settings, validated and immutable. Subclass it with a field for each.

    It is a pydantic model that refuses unknown keys, NaN and infinity. A subclass of ``Generator``
    names its own in ``settings_type``.

    Examples:
        >>> import tggbench
        >>> class StickySettings(tggbench.Settings):
        ...     keep: float = 0.5
        >>> StickySettings(keep=0.8)
        StickySettings(keep=0.8)
    """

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
        """Validate settings, with an error that names the key and the remedy.

        Args:
            values: A mapping from each setting's name to its value.
            owner: Whose settings they are, for the error's message.

        Returns:
            The settings, with the defaults filled in.

        Raises:
            InputError: A key is unknown, or a value is not valid.

        Examples:
            >>> import tggbench
            >>> class StickySettings(tggbench.Settings):
            ...     keep: float = 0.5
            >>> StickySettings.checked({"keep": "0.8"}, "sticky").keep
            0.8
        """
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
