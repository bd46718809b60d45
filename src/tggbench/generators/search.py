"""How a generator declares the settings that tuning may vary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from tggbench.errors import InputError


@dataclass(frozen=True)
class Range:
    """The values of one setting that tuning may try, for a generator's ``search_space``.

    Args:
        low: The smallest value.
        high: The largest value. If both are ``int``, only whole numbers are tried.
        log: Search on a logarithmic scale, for which ``low`` must be above 0.

    Examples:
        >>> from tggbench import Range
        >>> search_space = {"width": Range(16, 128), "learning_rate": Range(1e-4, 0.1, log=True)}
        >>> search_space["width"]
        Range(low=16, high=128, log=False)
    """

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        if self.low > self.high or (self.log and self.low <= 0):
            raise InputError(f"{self} needs low <= high, and low > 0 on a log scale.")


SearchSpace: TypeAlias = Mapping[str, Range | Sequence[str | float | bool | None]]
"""For each setting, a range or a list of choices."""
