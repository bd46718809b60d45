"""Conditions on scores, on which a release can be gated."""

import math
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass

from tggbench.errors import InputError
from tggbench.metrics.groups import Catalogue, Metrics
from tggbench.results import Result

_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_AT_EQUAL_TIMES = ("privacy/edge_overlap", "privacy/matched_overlap")
_AT_ANY_TIME = "privacy/snapshot_overlap"
_OF_A_COPY, _WHOLE = ("privacy/copied", "privacy/matched_pair_overlap"), 0.99


@dataclass(frozen=True)
class Condition:
    score: str
    comparison: str
    limit: float

    @classmethod
    def parse(cls, text: str) -> "Condition":
        """
        >>> Condition.parse("privacy/snapshot_overlap < 0.3")
        Condition(score='privacy/snapshot_overlap', comparison='<', limit=0.3)
        """
        try:
            score, comparison, number = re.split(f"({'|'.join(_COMPARISONS)})", text)
            limit = float(number)
        except ValueError:
            limit = math.nan
        if not math.isfinite(limit):
            raise InputError(
                f"Cannot read the condition {text!r}. Write a score, one of < <= > >= and a "
                "number, in quotes: 'privacy/snapshot_overlap<0.3'."
            )
        return cls(score.strip(), comparison, limit)

    def __str__(self) -> str:
        return f"{self.score} {self.comparison} {self.limit:g}"

    def broken_by(self, result: Result) -> str | None:
        """Why it does not hold, if so. What could not be measured has not passed."""
        wanted = str(self)
        if (value := result.scores.get(self.score)) is None:
            why = result.reason or result.reasons.get(self.score, "")
            return f"{wanted}. It has no value. {why}".rstrip()
        if not _COMPARISONS[self.comparison](value, self.limit):
            return f"{wanted}; it is {value}."
        if self._is_met_by_a_shift(result):
            return (
                f"{wanted}. It is {value}, but the graph is a copy at other times: "
                f"{_AT_ANY_TIME} is {result.scores[_AT_ANY_TIME]}."
            )
        return None

    def _is_met_by_a_shift(self, result: Result) -> bool:
        """Overlaps at equal times fall to chance when a whole copy is delayed."""
        if self.score not in _AT_EQUAL_TIMES or not self.comparison.startswith("<"):
            return False
        is_copy = all((result.scores.get(name) or 0) >= _WHOLE for name in _OF_A_COPY)
        at_any_time = result.scores.get(_AT_ANY_TIME) or 0
        return is_copy and not _COMPARISONS[self.comparison](at_any_time, self.limit)


def conditions_on(metrics: Metrics, texts: Iterable[str]) -> list[Condition]:
    """Refuses one whose score these groups do not give."""
    # The original is not read yet. If it has no interactions, a condition on them will fail.
    catalogue = Catalogue(metrics, has_interactions=True)
    conditions = [*map(Condition.parse, texts)]
    for score in (condition.score for condition in conditions):
        if not (needed := catalogue.needed_for(score)):
            raise InputError(f"Only `audit` computes {score}. Give it the --require.")
        if not any(score in group.scores for group in catalogue.computed):
            names = ",".join(map(str, needed))
            raise InputError(f"--require needs {score}. Add {names} to --metrics.")
    return conditions
