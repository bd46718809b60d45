"""What a group of metrics hands back, and how it keeps what it learned of the original."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from tggbench.arrays import AnyArray

Arrays: TypeAlias = Mapping[str, AnyArray]
Memo: TypeAlias = Callable[[str, Callable[[], Arrays]], Arrays]
"""``memo(name, compute)`` gives ``compute()``, perhaps as kept by an earlier process.

Its maker keys it on the original, the settings and the code, so a plain name is enough.
"""


def no_memo(name: str, compute: Callable[[], Arrays]) -> Arrays:
    return compute()


@dataclass
class Scores:
    """Each field is keyed by a score's name, and holds plain, finite JSON values."""

    scores: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    """Why, in a sentence, for each score that does not apply."""
    values: dict[str, dict[str, float | None]] = field(default_factory=dict)
    """What to read a score beside, such as its value for the ``original``."""
    notes: dict[str, str] = field(default_factory=dict)
    """A sentence on a score that is an estimate, or that leaves something out."""
    details: dict[str, Any] = field(default_factory=dict)
    """What a figure needs. Never a node's id."""

    def update(self, other: "Scores") -> None:
        for name, entries in vars(other).items():
            getattr(self, name).update(entries)
