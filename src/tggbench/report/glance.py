"""The ranking as it is shown: its table, the sentence on who is best, and its small print."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tggbench.generators.registry import control_names, generator_class, is_built_in
from tggbench.report.comparisons import Comparison, Row
from tggbench.report.findings import Finding
from tggbench.report.ranking import BESIDE, COPIED, FIDELITY, LEAST_FITS, Standing, standings
from tggbench.report.sharing import sharing
from tggbench.report.wording import listed

_OLDER = {"summary/error": "error", "privacy/snapshot_overlap": "overlap"}


@dataclass(frozen=True)
class Line:
    standing: Standing
    cells: list[str]
    sharing: Finding | None

    @property
    def rank(self) -> str:
        return str(self.standing.rank or "-")

    @property
    def title(self) -> str:
        row = self.standing.row
        name = f"({row.name})" if row.first.control else row.name
        return name + " *" * self.standing.has_verbatim_snapshot

    @property
    def total(self) -> str:
        total, interval = self.standing.total, self.standing.interval
        if total is None:
            return "-"
        return f"{total.mean:.3f}" + (f" ±{total.margin:.3f}" if interval else "")

    @property
    def about(self) -> str:
        """What a control is."""
        name = self.standing.row.first.generator or self.standing.row.first.model
        is_ours = self.standing.row.first.control and name in control_names()
        return (generator_class(name).__doc__ or "").partition("\n")[0] if is_ours else ""


@dataclass(frozen=True)
class Ranking:
    mode: str
    columns: dict[str, str]
    lines: list[Line]
    holdout: object

    @property
    def models(self) -> list[Line]:
        return [line for line in self.lines if line.sharing]

    @property
    def has_totals(self) -> bool:
        return any(line.standing.total for line in self.models)

    @property
    def leaders(self) -> list[Line]:
        """Those of rank 1; or else the lowest score; or every model, if none has one."""
        first = [line for line in self.models if line.standing.rank == 1]
        return first or self.models[: 1 if self.has_totals else None]

    @property
    def headline(self) -> str:
        names = [line.standing.row.name for line in self.leaders]
        if len(self.models) < 2 or not self.has_totals:
            return ""
        if self.leaders[0].standing.rank is None:
            return (
                f"{names[0]} has the best score, but it takes {LEAST_FITS} fits to rule out luck."
            )
        if len(names) > 1:
            return (
                f"{names[0]} has the best score, but is not clearly ahead of {listed(names[1:])}."
            )
        unranked = any(line.standing.rank is None for line in self.models)
        return f"{names[0]} is the best{' of the ranked models' * unranked}."

    @property
    def remarks(self) -> list[str]:
        return list(self._remarks())

    def _remarks(self) -> Iterator[str]:
        if self.has_totals:
            yield (
                "The score adds how unlike the original a graph is (fidelity error) to how much of "
                "it the graph repeats (copied), each from 0 to 1. So a copy cannot win."
            )
        if any(line.standing.interval for line in self.lines):
            yield "± is its 95% interval over the fits. Ranks differ only where intervals part."
        if any(line.standing.has_verbatim_snapshot for line in self.lines):
            yield "* holds a real snapshot verbatim."
        unranked: dict[str, list[str]] = {}
        for standing in (line.standing for line in self.lines):
            if standing.why_unranked and not standing.row.first.control:
                unranked.setdefault(standing.why_unranked, []).append(standing.row.name)
        yield from (f"No rank for {listed(names)}. {why}" for why, names in unranked.items())
        if "utility/forecast_gain" in self.columns:
            held = (
                f"The last snapshots ({self.holdout} of all) were"
                if self.holdout
                else "Nothing was"
            )
            yield f"{held} held out for the forecast."
        rows = [line.standing.row for line in self.models]
        if brief := [f"{row.name} ({budget})" for row in rows if (budget := _short_budget(row))]:
            yield f"Trained on a quick budget, which understates a model: {listed(brief)}."


def rankings_of(comparison: Comparison) -> Iterator[Ranking]:
    for mode in comparison.modes:
        found = standings(comparison, mode)
        rows = [standing.row for standing in found]
        terms = _with_values({FIDELITY: "fidelity error", COPIED: "copied"}, rows)
        older = _with_values(_OLDER, rows) if len(terms) < 2 else {}
        columns = terms | older | _with_values(BESIDE, rows)
        lines = [
            Line(
                standing,
                ["-" if (mean := row.mean(score)) is None else f"{mean:.2f}" for score in columns],
                sharing(comparison, row) if row in comparison.models else None,
            )
            for standing, row in zip(found, rows, strict=True)
        ]
        yield Ranking(mode, columns, lines, rows[0].first.evaluation.get("holdout"))


def _with_values(columns: dict[str, str], rows: Sequence[Row]) -> dict[str, str]:
    return {s: title for s, title in columns.items() if any(row.estimate(s) for row in rows)}


def _short_budget(row: Row) -> str:
    """Each setting that is under its default and sets the length of training."""
    if not is_built_in(row.first.generator or ""):
        return ""
    kind, given = generator_class(row.first.generator or ""), row.first.settings or {}
    usual = dict(kind.settings_type())
    return ", ".join(
        f"{given[name]} {name.replace('_', ' ')} of {usual[name]}"
        for name in kind.budget_settings
        if isinstance(given.get(name), int) and given[name] < usual[name]
    )
