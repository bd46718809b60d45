"""Each public function gives one Markdown table of docs/results.md, or of the README."""

from collections.abc import Iterable, Sequence
from math import floor, log10
from statistics import fmean

from study import DATASETS, MODELS, Study

from tggbench.metrics.fidelity.groups import ERROR_PARTS
from tggbench.metrics.groups import Catalogue
from tggbench.report.comparisons import Row
from tggbench.report.exports import ARROWS
from tggbench.report.tables import Cell, clear_best, tables_of
from tggbench.report.wording import listed

ERROR, OVERLAP, AUC = "summary/error", "privacy/snapshot_overlap", "utility/link_auc"
_COLUMNS = {
    "one-step": ["damnets", "age", "previous"],
    "controls": ["copy", "relabel", "shuffle", "rewire", "configuration", "markov"],
}
_NNDR_INPUTS = {"neither": "_neither", "structure": "", "features": "_features", "both": "_both"}


def coverage(study: Study) -> str:
    """A sentence, and no table."""
    shown = f"The tables cover {listed([*map(_title, study.models)])}."
    if absent := [f"`{model}`" for model in MODELS if model not in study.models]:
        return f"{shown} `make paper` also runs {listed(absent)}, which have no published results."
    return shown


def headline(study: Study) -> str:
    lines = []
    for model in [*study.models, "random"]:
        errors, overlaps, aucs = (
            [study.mean(dataset, model, score) for dataset in DATASETS]
            for score in (ERROR, OVERLAP, AUC)
        )
        means = f"{fmean(overlaps):.0%}", _fixed(fmean(aucs))
        lines.append([_title(model), *map(_fixed, errors), *means])
    return _table(["error ↓ on", *DATASETS.values(), "real edges ↓", "link AUC ↑"], lines)


def by_dataset(study: Study, score: str, *controls: str) -> str:
    lines = [
        [_title(model), *(_fixed(study.mean(dataset, model, score)) for dataset in DATASETS)]
        for model in [*study.models, *controls]
    ]
    for key, name in [("original", "trained on the original"), ("edgebank", "EdgeBank")]:
        values = [study.comparisons[dataset].beside(score, key) for dataset in DATASETS]
        if None not in values:
            lines.append([name, *map(_fixed, values)])
    return _table([_score(score), *DATASETS.values()], lines)


def scores(study: Study, dataset: str, part: str) -> str:
    mode = part.replace("controls", "full")
    (table,) = (table for table in tables_of(study.comparisons[dataset]) if table.mode == mode)
    names = [*study.models, "random"] if part == "full" else _COLUMNS[part]
    places = [[row.name for row in table.rows].index(name) for name in names]
    lines = [
        [_score(line.score), *(_cell(line.cells[place]) for place in places)]
        for line in table.lines
        if not line.score.endswith("_std")
        and not line.score.startswith(("privacy/nndr_l", "privacy/nndr_ties"))
        and any(line.cells[place].estimate for place in places)
    ]
    rows = [table.rows[place] for place in places]
    titles = [_title(row.name) + ", tuned" * bool(row.first.tuned) for row in rows]
    return _table([DATASETS[dataset], *titles], lines)


def duel(study: Study, first: str, second: str, *modes: str) -> str:
    """Two models in each mode."""
    lines = [
        [f"{title}, {mode}", *_duel(*(study.row(dataset, name, mode) for name in (first, second)))]
        for mode in modes
        for dataset, title in DATASETS.items()
    ]
    return _table([f"{_title(first)} : {_title(second)}", "error ↓", "leads", "link AUC ↑"], lines)


def modes(study: Study) -> str:
    lines = [
        [
            f"{_title(model)}, {title}",
            *_duel(study.row(dataset, model, "one-step"), study.row(dataset, model)),
            _fixed(study.mean(dataset, "previous", ERROR, "one-step"), 3),
        ]
        for model in ("damnets", "age")
        for dataset, title in DATASETS.items()
    ]
    return _table(["one step : full", "error ↓", "leads", "link AUC ↑", "`previous`"], lines)


def privacy(study: Study, dataset: str) -> str:
    """Every side of privacy, for each model."""
    names = ["nndr_dtw", "nndr_dtw_features", "snapshot_overlap", "pair_overlap", "membership_auc"]
    rows = [study.row(dataset, model) for model in [*study.models, "markov", "random", "copy"]]
    shown = [name for name in names if any(row.estimate(f"privacy/{name}") for row in rows)]
    lines = [
        [_title(row.name), *(_privacy_cell(row, f"privacy/{name}") for name in shown)]
        for row in rows
    ]
    titles = [f"`{name}` {_arrow(f'privacy/{name}')}" for name in shown]
    return _table([DATASETS[dataset], *titles], lines)


def perturbation(study: Study, *columns: str) -> str:
    """Each column is ``dataset:inputs:distance``, or ``dataset:overlap``."""
    titles, cells = [], []
    for column in columns:
        dataset, *kind = column.split(":")
        rows = study.sensitivity(dataset)
        titles.append(f"{DATASETS[dataset]}<br>{', '.join(kind)}")
        if kind == ["overlap"]:
            cells.append([_fixed(row.scores[OVERLAP]) for row in rows])
        else:
            name = f"privacy/nndr_{kind[1]}{_NNDR_INPUTS[kind[0]]}"
            cells.append([_over_nodes(r.scores[name], r.scores[f"{name}_std"]) for r in rows])
    rates = [f"{row.rate:.0%}" for row in rows]
    return _table(["replaced", *titles], zip(rates, *cells, strict=True))


def cost(study: Study) -> str:
    def cell(row: Row) -> str:
        sample = fmean(result.cost["sample_cpu_seconds"] for result in row.samples)
        times = row.first.cost["fit_cpu_seconds"], sample
        return " + ".join(_fixed(seconds, 0 if seconds >= 10 else 1) for seconds in times)

    lines = []
    for model in study.models:
        rows = [study.row(dataset, model) for dataset in DATASETS]
        peak = max(result.cost["peak_memory_mb"] for row in rows for result in row.samples)
        lines.append([_title(model), *map(cell, rows), f"{peak / 1000:.1f}"])
    return _table(["fit + sample, CPU s", *DATASETS.values(), "peak GB"], lines)


def total_cost(study: Study) -> str:
    rows = [(name, row) for name in DATASETS for row in study.comparisons[name].rows]
    cells = [result for _, row in rows for result in row.samples]
    # One fit serves both modes.
    fits = {(dataset, row.name): row.first for dataset, row in rows}.values()
    minutes = [
        f"{sum(result.cost[f'{work}_cpu_seconds'] for result in counted) / 60:.0f}"
        for work, counted in [("fit", fits), ("sample", cells), ("score", cells)]
    ]
    titles = ["cells", "fitting, CPU min", "sampling", "scoring"]
    return _table(titles, [[str(len(cells)), *minutes]])


def budgets(study: Study, tuned_on: str, untuned_on: str) -> str:
    lines = []
    for model in study.models:
        tuned, default = (study.row(dataset, model).first for dataset in (tuned_on, untuned_on))
        length = [
            f"{default.settings[k]} {k}" for k in ("steps", "epochs") if k in default.settings
        ]
        changed = [
            name for name, value in tuned.settings.items() if value != default.settings[name]
        ]
        search, outcome = "0", "not tuned"
        if tuned.tuned:
            search = f"{tuned.tuned.trials} in {tuned.tuned.seconds:.0f} s"
            outcome = f"{len(changed)} settings changed" if changed else "the defaults won"
        lines.append([_title(model), ", ".join(length) or "counts only", search, outcome])
    return _table(["model", "training, at most", "trials", "outcome"], lines)


def _duel(first: Row, second: Row) -> list[str]:
    """Their errors, in how many of its parts each clearly leads, and their AUCs."""
    sides = {"first": first, "second": second}
    leaders = [
        clear_best({side: row.estimate(part) for side, row in sides.items()}, "lower")
        for part in ERROR_PARTS
    ]
    return [
        " : ".join(_fixed(row.estimate(ERROR).mean, 3) for row in sides.values()),
        " : ".join(str(leaders.count(side)) for side in sides),
        " : ".join(_fixed(row.estimate(AUC).mean) for row in sides.values()),
    ]


def _cell(cell: Cell) -> str:
    if cell.estimate is None:
        return "-"
    mean, spread = cell.estimate.mean, cell.estimate.spread
    # Three significant digits, and the spread to the same place.
    places = min(4, max(0, 2 - floor(log10(abs(mean))))) if abs(mean) > 1e-9 else 0
    text = _fixed(mean, places)
    if spread is not None and round(spread, places):
        text += f" ±{_fixed(spread, places)}"
    is_estimate = any(note.startswith("Estimated") for note in cell.notes)
    return "~" * is_estimate + (f"**{text}**" if cell.is_best else text)


def _privacy_cell(row: Row, score: str) -> str:
    if (estimate := row.estimate(score)) is None:
        return "-"
    spread = row.estimate(f"{score}_std")
    return _over_nodes(estimate.mean, spread.mean) if spread else _fixed(estimate.mean)


def _over_nodes(mean: float, deviation: float) -> str:
    return f"{_fixed(mean)} ±{_fixed(deviation)}"


def _fixed(value: float | None, places: int = 2) -> str:
    return "-" if value is None else f"{value:z.{places}f}"


def _title(model: str) -> str:
    return MODELS.get(model, f"`{model}`")


def _score(name: str) -> str:
    return f"{name} {_arrow(name)}".strip()


def _arrow(score: str) -> str:
    return ARROWS[Catalogue().scores[score].better]


def _table(titles: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["--:"] * (len(titles) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [titles, rule, *lines])
