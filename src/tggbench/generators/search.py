"""How a generator declares the settings that tuning may vary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from tggbench.errors import InputError


@dataclass(frozen=True)
class Range:
    """The numbers from ``low`` to ``high``: whole ones if both are ``int``."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        if self.low > self.high or (self.log and self.low <= 0):
            raise InputError(f"{self} needs low <= high, and low > 0 on a log scale.")


SearchSpace: TypeAlias = Mapping[str, Range | Sequence[str | float | bool | None]]
"""For each setting, a range or a list of choices."""
