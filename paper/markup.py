"""Numbers and tables in Markdown."""

from collections.abc import Iterable, Sequence

from tggbench.metrics.groups import Catalogue
from tggbench.report.comparisons import Estimate
from tggbench.report.exports import ARROWS
from tggbench.report.grid import RANKING

_DECLARED = Catalogue().scores


def table(titles: Sequence[str], lines: Iterable[Sequence[str]], words: int = 1) -> str:
    """The first ``words`` columns hold words, and the rest numbers."""
    rule = ["---"] * words + ["--:"] * (len(titles) - words)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [titles, rule, *lines])


def fixed(value: float | None, places: int = 2) -> str:
    return "-" if value is None else f"{value:z.{places}f}"


def with_spread(estimate: Estimate | None, places: int = 3, *, bold: bool = False) -> str:
    """A spread that rounds to 0 is left out."""
    if estimate is None:
        return "-"
    text = fixed(estimate.mean, places)
    if round(estimate.spread or 0, places):
        text += f" ±{fixed(estimate.spread, places)}"
    return f"**{text}**" if bold else text


def better(score: str) -> str:
    return "lower" if score == RANKING else _DECLARED[score].better


def with_arrow(score: str) -> str:
    name = "ranking score" if score == RANKING else score
    return f"{name} {ARROWS[better(score)]}".strip()
