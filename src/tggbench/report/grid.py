"""What a paper's table says: a line for each model, and a column for each score and dataset."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from tggbench.errors import InputError, require_known
from tggbench.generators.registry import generator_class, is_built_in
from tggbench.report.comparisons import Comparison, Estimate, Row
from tggbench.report.ranking import TERMS
from tggbench.report.tables import BLIND, clear_best
from tggbench.report.wording import MODE_TITLES, counted, without_folders
from tggbench.terminal import printable

Choice: TypeAlias = str | Sequence[str] | Mapping[str, str]
"""Names in the order wanted, perhaps each with the title to print."""
Given: TypeAlias = Mapping[str, str | Sequence[str]]

RANKING = "ranking"
"""Stands for the sum of ``TERMS``. No score can take the name, as it has no slash."""
_RANKING_TITLE = "fidelity error + copied"
_UNDECLARED = "What it is given is not recorded."


@dataclass(frozen=True)
class Entry:
    estimate: Estimate | None
    """With one value for each fit."""
    is_best: bool
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    is_control: bool
    given: tuple[str, ...]
    """As sentences."""


@dataclass(frozen=True)
class Column:
    score: str
    score_title: str
    direction: str
    dataset_title: str
    comparison: Comparison
    entries: list[Entry]
    """One for each of the grid's models."""

    @property
    def notes(self) -> list[str]:
        return ["Synthetic data."] * self.comparison.is_synthetic + self.comparison.differences


@dataclass(frozen=True)
class Grid:
    mode: str
    models: list[Model]
    """Controls come last."""
    scores: list[list[Column]]
    """For each score, a column for each dataset."""


def grid_of(
    comparisons: Sequence[Comparison],
    scores: Choice | None,
    models: Choice | None,
    datasets: Choice | None,
    mode: str | None,
    given: Given | None,
) -> Grid:
    """A column is one comparison, so what may not be compared never shares one."""
    mode = _mode(comparisons, mode)
    known = {_name(c): c for c in comparisons if any(r.samples for r in _rows(c, mode).values())}
    short = dict(zip(known, without_folders([*known]), strict=True))
    shown = [(known[name], title) for name, title in _chosen("dataset", datasets, short).items()]

    rows: dict[str, list[Row]] = {}
    for comparison, _ in shown:
        for name, row in _rows(comparison, mode).items():
            rows.setdefault(name, []).append(row)
    titles = _chosen("model", models, dict(zip(rows, without_folders([*rows]), strict=True)))
    stated = _stated(given, rows)
    lines = [_model(name, title, rows[name], stated.get(name)) for name, title in titles.items()]
    lines.sort(key=lambda model: model.is_control)

    scored = {score: score for name in titles for row in rows[name] for score in row.scores}
    chosen = _chosen(
        "score", RANKING if scores is None else scores, {RANKING: _RANKING_TITLE} | scored
    )
    if RANKING in chosen and (lacking := [term for term in TERMS if term not in scored]):
        raise InputError(
            f"The ranking's sum needs {lacking[0]}, which these results lack. "
            f"Choose scores from: {', '.join(scored)}."
        )
    columns = [
        [_column(score, title, *dataset, mode, lines) for dataset in shown]
        for score, title in chosen.items()
    ]
    return Grid(mode, lines, columns)


def _mode(comparisons: Sequence[Comparison], mode: str | None) -> str:
    scored = [row for comparison in comparisons for row in comparison.rows if row.samples]
    if not scored:
        raise InputError("There are no results to put in a table. Score at least one graph first.")
    if mode is None:
        return min(scored, key=lambda row: (row.first.control, row.mode)).mode
    require_known("mode", mode, MODE_TITLES)
    if all(row.mode != mode for row in scored):
        raise InputError(f"No result is in the mode {mode}. Use {scored[0].mode}.")
    return mode


def _name(comparison: Comparison) -> str:
    """Its title, but for the word on synthetic data, which a note gives whatever the title."""
    title = comparison.title
    return title.replace(" (synthetic)", "", 1) if comparison.is_synthetic else title


def _rows(comparison: Comparison, mode: str) -> dict[str, Row]:
    return {row.name: row for row in comparison.rows if row.mode == mode}


def _chosen(kind: str, choice: Choice | None, known: Mapping[str, str]) -> dict[str, str]:
    """Each chosen name with its title."""
    if choice is None:
        return dict(known)
    names = _texts(f"{kind}s", choice)
    if not names:
        raise InputError(f"Choose at least one {kind}, from: {', '.join(known)}.")
    for name in names:
        require_known(kind, name, known)
    if isinstance(choice, Mapping):
        return {name: printable(str(title)) for name, title in choice.items()}
    return {name: known[name] for name in names}


def _texts(argument: str, value: object) -> list[str]:
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, Sequence | Mapping) or not all(isinstance(t, str) for t in texts):
        raise InputError(f"{argument} takes a string or a list of strings, not {value!r}.")
    return list(texts)


def _stated(given: Given | None, rows: Mapping[str, list[Row]]) -> dict[str, list[str]]:
    if not isinstance(given, Mapping | None):
        raise InputError(f'given takes a dict, such as {{"mine": "the degrees"}}, not {given!r}.')
    for name in given or {}:
        require_known("model", name, rows)
    return {name: _texts(f"given[{name!r}]", parts) for name, parts in (given or {}).items()}


def _model(name: str, title: str, rows: Sequence[Row], stated: list[str] | None) -> Model:
    # Results may come from anyone's file, so a class that they name is never imported.
    generators = dict.fromkeys(row.first.generator or "" for row in rows)
    declared = [part for g in generators if is_built_in(g) for part in generator_class(g).given]
    parts = dict.fromkeys([*declared, *(stated or ())])
    given = [f"Given {printable(part)}." for part in parts]
    if stated is None and not all(map(is_built_in, generators)):
        given.append(_UNDECLARED)
    return Model(name, title, any(row.first.control for row in rows), tuple(given))


def _column(
    score: str,
    score_title: str,
    comparison: Comparison,
    dataset_title: str,
    mode: str,
    models: Sequence[Model],
) -> Column:
    terms = TERMS if score == RANKING else (score,)
    declared = [comparison.declared[term] for term in terms if term in comparison.declared]
    direction = declared[0].better if declared else "neither"
    present = _rows(comparison, mode)
    rows = {model.name: present[model.name] for model in models if model.name in present}
    estimates = {name: found for name, row in rows.items() if (found := row.over_fits(terms))}
    by_id = any(declaration.by_id for declaration in declared)
    blind = {name for name in estimates if by_id and rows[name].first.keeps_node_ids is False}
    barred = blind | {model.name for model in models if model.is_control}
    best = clear_best({n: e for n, e in estimates.items() if n not in barred}, direction)

    entries = []
    for name in (model.name for model in models):
        notes = [*_notes(rows[name], terms, comparison)] if name in rows else ["It was not run."]
        notes += [BLIND] * (name in blind)
        entries.append(Entry(estimates.get(name), name == best, tuple(dict.fromkeys(notes))))
    return Column(score, score_title, direction, dataset_title, comparison, entries)


def _notes(row: Row, terms: Sequence[str], comparison: Comparison) -> Iterator[str]:
    if not row.samples:
        yield f"It gave no result ({row.first.state})."
        return
    if lacking := next((term for term in terms if row.estimate(term) is None), None):
        # A value that may not stand beside the others was given a longer name.
        apart = [comparison.declared.get(s) for s in row.scores if s.startswith(f"{lacking} (")]
        yield f"Left out. {apart[0].meaning}" if apart and apart[0] else row.reason(lacking)
        return
    yield from (s.notes[term] for term in terms for s in row.samples if term in s.notes)
    if row.first.tuned:
        yield "Its settings were tuned."
    if failed := len(row.results) - len(row.samples):
        yield f"{failed} of {counted(len(row.results), 'run')} gave no result."
    if sum((r.first.model, r.mode) == (row.first.model, row.mode) for r in comparison.rows) > 1:
        yield "Other results under this name differ in settings or versions, and are kept apart."
