"""What the verdicts share: a finding, and where a value lies between chance and a copy."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from tggbench.report.comparisons import Estimate, Row

Tone: TypeAlias = Literal["good", "mixed", "bad", "plain", "unknown"]

LEAST_DRAWS = 3
"""Fewer draws of a control say too little of its spread."""
_ROOM = 0.02
"""Controls that are closer than this, or than their spreads, make no scale."""


@dataclass(frozen=True)
class Finding:
    aspect: str
    label: str
    tone: Tone
    position: float | None = None
    """0 at the random control and 1 at a copy."""
    sentences: tuple[str, ...] = ()

    def saying(self, *sentences: str) -> "Finding":
        return replace(self, sentences=(*self.sentences, *sentences))


def position(value: float, floor: Estimate | None, ceiling: float, sign: int = 1) -> float | None:
    """The share of the way from the floor to the ceiling, which should lie on side ``sign``."""
    if floor is None or sign * (ceiling - floor.mean) <= max(_ROOM, floor.spread or 0):
        return None
    return round((value - floor.mean) / (ceiling - floor.mean), 9)


def untested(aspect: str, row: Row, score: str) -> Finding:
    why = row.reason(score) if score in row.scores else f"{score} was not computed."
    return Finding(aspect, "Not tested", "unknown", sentences=(why,))


def with_spread(estimate: Estimate, digits: int = 2) -> str:
    """
    >>> with_spread(Estimate((0.4, 0.6))), with_spread(Estimate((0.5,)))
    ('0.50 ± 0.14', '0.50')
    """
    spread = "" if estimate.spread is None else f" ± {estimate.spread:.{digits}f}"
    return f"{estimate.mean:.{digits}f}{spread}"
