"""The ranking: fidelity error plus copying, over several fits, with an interval."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from tggbench.report.comparisons import Comparison, Estimate, Row

FIDELITY, COPIED = TERMS = ("summary/fidelity_error", "privacy/copied")
VERBATIM = "privacy/verbatim_snapshots"
BESIDE = {
    "privacy/degree_series": "degrees given away",
    "summary/interaction_error": "interaction error",
    "privacy/replayed": "rows replayed",
    "utility/forecast_gain": "forecast gain",
    "privacy/membership_auc": "audit AUC",
    "privacy/epsilon_lower": "audit epsilon",
}
"""What the sum does not see, and so stands next to it."""
LEAST_FITS = 3


@dataclass(frozen=True)
class Standing:
    row: Row
    total: Estimate | None
    """With one value for each fit."""
    why_unranked: str | None
    rank: int | None = None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Student's, at 95%. Fewer than three fits are too few for one."""
        if self.total is None or len(self.total.values) < LEAST_FITS:
            return None
        return self.total.mean - self.total.margin, self.total.mean + self.total.margin

    @property
    def has_verbatim_snapshot(self) -> bool:
        return any(sample.scores.get(VERBATIM) for sample in self.row.samples)

    def as_json(self) -> dict[str, Any]:
        low, high = self.interval or (None, None)
        mean = self.total.mean if self.total else None
        return {"name": self.row.name, "rank": self.rank, "mean": mean, "low": low, "high": high}


def standings(comparison: Comparison, mode: str = "full") -> list[Standing]:
    """Best first, then the unranked models, then the controls."""
    found = [_standing(row) for row in comparison.rows if row.mode == mode]
    ranked = [each.total for each in found if each.total and not each.why_unranked]
    for place, each in enumerate(found):
        if each.total and not each.why_unranked:
            found[place] = replace(each, rank=rank_among(each.total, ranked))
    return sorted(found, key=_order)


def rank_among(total: Estimate, totals: Iterable[Estimate]) -> int:
    """1 plus the number of those whose interval lies wholly below, so a tie is common."""
    return 1 + sum(other.mean + other.margin < total.mean - total.margin for other in totals)


def _standing(row: Row) -> Standing:
    lacking = [term for term in TERMS if row.estimate(term) is None]
    total = row.over_fits(TERMS)
    fits = len(total.values) if total else 0
    why = None
    if row.first.control:
        why = "It is a control."
    elif lacking:
        why = f"{lacking[0]} is missing. {row.reason(lacking[0])}" if row.samples else "No result."
    elif fits < LEAST_FITS:
        why = f"A rank takes {LEAST_FITS} fits, not {fits}."
    return Standing(row, total, why)


def _order(standing: Standing) -> tuple[bool, bool, float]:
    total = standing.total.mean if standing.total else float("inf")
    return standing.row.first.control, standing.rank is None, total
