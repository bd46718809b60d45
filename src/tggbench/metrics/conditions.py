"""Conditions on scores, on which a release can be gated."""

import math
import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass

from tggbench.errors import InputError, require_known
from tggbench.metrics.catalogue import DIRECTIONS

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
        require_known("score", score.strip(), DIRECTIONS)
        return cls(score.strip(), comparison, limit)

    def broken_by(
        self, scores: Mapping[str, float | None], reasons: Mapping[str, str]
    ) -> str | None:
        """Why it does not hold, if so. What could not be measured has not passed."""
        wanted = f"{self.score} {self.comparison} {self.limit:g}"
        if (value := scores.get(self.score)) is None:
            return f"{wanted}. It has no value. {reasons.get(self.score, '')}".rstrip()
        return (
            None
            if _COMPARISONS[self.comparison](value, self.limit)
            else f"{wanted}; it is {value}."
        )
