"""The study's tables: a line for each score and a column for each generator, one mode at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tggbench.report.comparisons import Comparison, Estimate, Row
from tggbench.report.wording import MODE_TITLES, counted, listed, tuning
from tggbench.results import Declaration
from tggbench.terminal import format_score

BLIND = "This compares node ids, which the generator does not keep, so it shows nothing here."
_UNKNOWN = Declaration(meaning="", better="neither", heading="Unknown to this release")
_BESIDE = {"original": "original", "edgebank": "EdgeBank", "neighbour_vote": "neighbours' vote"}
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Cell:
    estimate: Estimate | None
    is_best: bool
    notes: tuple[str, ...]

    @property
    def text(self) -> tuple[str, str]:
        """The mean, and the spread or nothing."""
        if self.estimate is None:
            return "-", ""
        spread = self.estimate.spread
        rounded = "" if spread is None else format_score(float(f"{spread:.2g}"))
        return format_score(self.estimate.mean), rounded


@dataclass(frozen=True)
class Line:
    score: str
    group: str
    direction: str
    meaning: str
    beside: str
    """The original's own value, and baselines."""
    cells: list[Cell]


@dataclass(frozen=True)
class Table:
    comparison: Comparison
    mode: str
    rows: list[Row]
    lines: list[Line]

    @property
    def title(self) -> str:
        return MODE_TITLES[self.mode]

    @property
    def has_models(self) -> bool:
        return not all(row.first.control for row in self.rows)

    @property
    def footnotes(self) -> dict[str, int]:
        notes = (note for line in self.lines for cell in line.cells for note in cell.notes)
        return {note: number for number, note in enumerate(dict.fromkeys(notes), 1)}

    @property
    def failures(self) -> list[str]:
        return [
            f"{row.name}: {counted(count, 'seed')} of {len(row.results)} {state}. {reason}".strip()
            for row in self.rows
            for (state, reason), count in failures_of(row).items()
        ]

    @property
    def remarks(self) -> list[str]:
        """What a reader needs in order to take the table fairly."""
        models = [row for row in self.rows if row.samples and not row.first.control]
        remarks = []
        if any(len(row.samples) > 1 for row in self.rows):
            fit = "and" if any(row.fits > 1 for row in self.rows) else "not"
            remarks.append(
                f"Mean ± standard deviation over seeds, which vary the sample, {fit} the fit."
            )
        if len(models) < 2:
            remarks.append(
                "No best value is marked: that takes two models, and controls never count."
            )
        elif single := [row.name for row in models if len(row.samples) == 1]:
            remarks.append(
                f"No best value is marked against {listed(single)}: one seed gives no spread, "
                "so a gap may be chance."
            )
        else:
            remarks.append(
                "Bold marks a model that leads every other by more than their two deviations "
                "together. Controls are never marked."
            )
        if tuned := [f"{row.name} ({tuning(row)})" for row in self.rows if row.first.tuned]:
            others = " The others were not." if len(tuned) < len(models) else ""
            remarks.append(f"Tuned: {listed(tuned)}.{others}")
        if self.mode == "one-step":
            remarks.append("Each snapshot was drawn given the real one before it.")
        elif any(row.first.mode is None for row in models):
            remarks.append("A file is taken to be a full series, made without real snapshots.")
        return remarks


def tables_of(comparison: Comparison) -> Iterator[Table]:
    for mode in MODE_TITLES:
        if rows := [row for row in comparison.rows if row.mode == mode]:
            valued = [name for row in rows for name in row.scores if row.estimate(name)]
            names = [n for n in dict.fromkeys([*comparison.declared, *valued]) if n in valued]
            lines = [_line(comparison, rows, name) for name in names]
            headings = [line.group for line in lines]
            lines.sort(key=lambda line: headings.index(line.group))
            yield Table(comparison, mode, rows, lines)


def failures_of(row: Row) -> dict[tuple[str, str], int]:
    """How many seeds ended in each state, for each reason."""
    failures = [(result.state, result.reason or "") for result in row.results if not result.is_ok]
    return {failure: failures.count(failure) for failure in failures}


def clear_best(estimates: Mapping[str, Estimate], direction: str) -> str | None:
    """The one that leads each other by more than their two spreads together, if one does."""
    if direction == "neither" or len(estimates) < 2:
        return None
    spreads = {name: e.spread for name, e in estimates.items() if e.spread is not None}
    if len(spreads) < len(estimates):
        return None
    costs = {name: e.mean if direction == "lower" else -e.mean for name, e in estimates.items()}
    best, *others = sorted(costs, key=costs.__getitem__)
    margins = (costs[other] - costs[best] - spreads[other] - spreads[best] for other in others)
    return best if min(margins) > _ROUNDING else None


def _line(comparison: Comparison, rows: Sequence[Row], score: str) -> Line:
    declared = comparison.declared.get(score, _UNKNOWN)
    blind = [row.name for row in rows if declared.by_id and row.first.keeps_node_ids is False]
    contenders = {
        row.name: estimate
        for row in rows
        if not row.first.control and row.name not in blind and (estimate := row.estimate(score))
    }
    best = clear_best(contenders, declared.better)
    cells = [
        Cell(row.estimate(score), row.name == best, tuple(_notes(row, score, row.name in blind)))
        for row in rows
    ]
    beside = [
        f"{label} {format_score(value)}"
        for key, label in _BESIDE.items()
        if (value := comparison.beside(score, key)) is not None
    ]
    return Line(
        score, declared.heading, declared.better, declared.meaning, ", ".join(beside), cells
    )


def _notes(row: Row, score: str, is_blind: bool) -> Iterator[str]:
    if (estimate := row.estimate(score)) is None:
        yield row.reason(score) if row.samples else "It gave no result."
        return
    yield from dict.fromkeys(sample.notes[score] for sample in row.samples if score in sample.notes)
    if len(estimate.values) < len(row.samples):
        yield f"From {counted(len(estimate.values), 'seed')} only."
    if is_blind:
        yield BLIND
