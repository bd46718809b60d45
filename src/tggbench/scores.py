"""How a score is declared, what a scorer hands back, and how it keeps what it has learned."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

from tggbench.arrays import AnyArray
from tggbench.errors import InputError, require_known

SUMMARY = "Summary"
"""The heading that comes first."""
NEEDS = {
    "features": "node features",
    "labels": "node labels",
    "flows": "weights",
    "interactions": "interactions",
    "sides": "sides",
}
"""The optional parts of a ``TemporalGraph``, and what a sentence calls them."""

Direction: TypeAlias = Literal["lower", "higher", "neither"]
Arrays: TypeAlias = Mapping[str, AnyArray]
Memo: TypeAlias = Callable[[str, Callable[[], Arrays]], Arrays]
"""``memo(name, compute)`` gives ``compute()``, perhaps as kept by an earlier process.

Its maker keys it on the original, the settings and the code, so a plain name is enough.
"""


def no_memo(name: str, compute: Callable[[], Arrays]) -> Arrays:
    return compute()


@dataclass(frozen=True)
class Score:
    """The declaration of a score: all that tables, conditions, tuning and the report know of it.

    Args:
        name: A name with a slash, such as ``"hubs/largest"``.
        meaning: A short phrase for the report.
        better: ``"lower"``, ``"higher"`` or ``"neither"``.
        range: The lowest and highest value. One outside is a fault, and is reported as no value.
        needs: What both graphs must have, among ``"features"``, ``"labels"``, ``"flows"``
            (weights), ``"interactions"`` and ``"sides"``. If either lacks one, the score has no
            value.
        heading: Where it stands in a table, if not under its group's title.
        by_id: It compares node ids, so it shows nothing of a generator that makes new ones.
        revision: Raise it when the definition changes, so that old and new values are never ranked
            together.

    Examples:
        >>> from tggbench import Score
        >>> Score("hubs/largest", "Relative error of the largest degree", better="lower").name
        'hubs/largest'
    """

    name: str
    meaning: str
    better: Direction = "lower"
    range: tuple[float, float] = (-math.inf, math.inf)
    needs: tuple[str, ...] = ()
    heading: str = ""
    by_id: bool = False
    revision: int = 1

    def __post_init__(self) -> None:
        # These names are valid in a condition, in an objective and in MLflow.
        if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)+", self.name):
            raise InputError(f"A score has a name such as 'hubs/largest', not {self.name!r}.")
        require_known("direction", self.better, get_args(Direction))
        if isinstance(self.needs, str):
            raise InputError(f"The needs of {self.name} are a list, such as [{self.needs!r}].")
        for need in self.needs:
            require_known("need", need, NEEDS)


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
    gaps: dict[str, float] = field(default_factory=dict)
    """A distance as a share of the sizes compared, for the scores that are derived from it."""

    def update(self, other: "Scores") -> None:
        for name, entries in vars(other).items():
            getattr(self, name).update(entries)
