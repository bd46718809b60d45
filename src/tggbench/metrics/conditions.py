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

    def broken_by(self, result: Result) -> str | None:
        """Why it does not hold, if so. What could not be measured has not passed."""
        wanted = f"{self.score} {self.comparison} {self.limit:g}"
        if (value := result.scores.get(self.score)) is None:
            why = result.reason or result.reasons.get(self.score, "")
            return f"{wanted}. It has no value. {why}".rstrip()
        return (
            None
            if _COMPARISONS[self.comparison](value, self.limit)
            else f"{wanted}; it is {value}."
        )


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
