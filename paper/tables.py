"""Each public function gives one Markdown table, for a page that asks for it by name."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import floor, inf, log10
from statistics import fmean

from markup import better, fixed, table, with_arrow, with_spread
from study import (
    CONTROLS,
    DATASETS,
    FIVE,
    FURTHER,
    MODELS,
    NETWORKS,
    RESULTS_FOLDER,
    UNTRAINED,
    Study,
    coverage,
    is_whole,
    title,
)

from tggbench import Result
from tggbench.experiments.params import read_params
from tggbench.metrics.fidelity.groups import ERROR_PARTS
from tggbench.report.comparisons import Estimate, Row
from tggbench.report.grid import RANKING
from tggbench.report.ranking import COPIED, FIDELITY, rank_among
from tggbench.report.tables import Cell, clear_best, failures_of, tables_of

ERROR, OVERLAP, AUC = "summary/error", "privacy/snapshot_overlap", "utility/link_auc"
GAIN = "utility/forecast_gain"
_PARTS = {
    "full": [*MODELS],
    "one-step": ["damnets", "age", "age-plain", "previous"],
    "untrained": [*UNTRAINED],
    "controls": [*CONTROLS],
}
_BEST = {"lower": min, "higher": max}
_SETS = {"five": FIVE, "further": FURTHER, "all": DATASETS}
_NNDR_INPUTS = {"neither": "_neither", "structure": "", "features": "_features", "both": "_both"}


def headline(study: Study) -> str:
    """Means over the five datasets, with the ranking score on the further three beside them.

    A model that lacks some of the five has its means over the rest, and no rank.
    """
    totals = {model: study.over(FIVE, model, RANKING) for model in MODELS}
    ranked = {model: total for model, total in totals.items() if total}
    order = sorted(MODELS, key=lambda model: ranked[model].mean if model in ranked else inf)
    lines = []
    for model in [*order, "random", "copy"]:
        held = study.scored_on(model)
        parts = (study.over(held, model, score) for score in (FIDELITY, COPIED, GAIN))
        lines.append(
            [
                str(rank_among(ranked[model], ranked.values())) if model in ranked else "",
                title(model) + coverage(held),
                study.given(FIVE, model),
                with_spread(study.over(held, model, RANKING)),
                *(fixed(part and part.mean) for part in parts),
                with_spread(study.over(FURTHER, model, RANKING)),
            ]
        )
    scores = ["score ↓", "fidelity error ↓", "copied ↓", "forecast gain ↑", "score on three more ↓"]
    return table(["rank", "model", "given", *scores], lines, words=3)


def by_dataset(study: Study, score: str, which: str, *others: str) -> str:
    """``others`` are ``untrained``, ``controls`` or single controls, to show below the models."""
    datasets = _SETS[which]
    names = [*MODELS, *(name for other in others for name in _PARTS.get(other, [other]))]
    columns = []
    for dataset in datasets:
        found = {name: study.estimate(dataset, name, score) for name in names}
        best = clear_best({name: found[name] for name in MODELS if found[name]}, better(score))
        columns.append([with_spread(found[name], bold=name == best) for name in names])
    lines = [
        [title(name), study.given(datasets, name), *cells]
        for name, *cells in zip(names, *columns, strict=True)
    ]
    if score == AUC:
        for key, name in [("original", "trained on the original"), ("edgebank", "EdgeBank")]:
            values = [study.comparisons[dataset].beside(score, key) for dataset in datasets]
            if None not in values:
                lines.append([name, "", *(fixed(value, 3) for value in values)])
    return table([with_arrow(score), "given", *datasets.values()], lines, words=2)


def losses(study: Study, model: str) -> str:
    """The scores in which another model has the better mean on at least half of the datasets."""
    rivals = [name for name in MODELS if not name.startswith(model)]
    winners: dict[str, list[str]] = {}
    for dataset in DATASETS:
        for score in study.row(dataset, model).first.scores:
            means = {name: study.mean(dataset, name, score) for name in [model, *rivals]}
            if means[model] is not None and better(score) in _BEST and _is_shown(score):
                known = {name: round(mean, 6) for name, mean in means.items() if mean is not None}
                winners.setdefault(score, []).append(_BEST[better(score)](known, key=known.get))
    lines = []
    for score, names in winners.items():
        beaten_by = Counter(name for name in names if name != model)
        if 2 * beaten_by.total() >= len(names):
            best = ", ".join(f"{title(name)} on {n}" for name, n in beaten_by.most_common())
            lines.append([with_arrow(score), best, f"{beaten_by.total()} of {len(names)}"])
    return table(["score", "best instead", "datasets lost"], lines, words=2)


def training(study: Study) -> str:
    """Each network's fidelity error, untrained and trained. Bold is a clear lead."""

    def both(dataset: str, model: str) -> str:
        sides = {n: study.estimate(dataset, n, FIDELITY) for n in (f"{model}-untrained", model)}
        best = clear_best(sides, "lower") if all(sides.values()) else None
        texts = {name: fixed(found and found.mean) for name, found in sides.items()}
        return " → ".join(f"**{text}**" if name == best else text for name, text in texts.items())

    lines = [
        [title(model), study.given(DATASETS, model), *(both(name, model) for name in DATASETS)]
        for model in NETWORKS
    ]
    return table(["untrained → trained", "given", *DATASETS.values()], lines, words=2)


def scores(study: Study, dataset: str, part: str) -> str:
    mode = "one-step" if part == "one-step" else "full"
    (found,) = (each for each in tables_of(study.comparisons[dataset]) if each.mode == mode)
    rows = [study.row(dataset, name, mode) for name in _PARTS[part]]
    rows = [row for row in rows if is_whole(row)]
    places = [found.rows.index(row) for row in rows]
    lines = [
        [with_arrow(line.score), *(_cell(line.cells[place]) for place in places)]
        for line in found.lines
        if _is_shown(line.score) and any(line.cells[place].estimate for place in places)
    ]
    given = ["given", *(study.given([dataset], row.name, mode) for row in rows)]
    return table([DATASETS[dataset], *(title(row.name) for row in rows)], [given, *lines])


def missing(study: Study) -> str:
    """Each model that lacks a result, and why."""
    places: dict[tuple[str, str], list[str]] = {}
    for dataset, comparison in study.comparisons.items():
        for row in comparison.rows:
            for (state, reason), count in failures_of(row).items():
                fits = f" ({count} of {len(row.results)} fits, {row.mode})" * (state == "failed")
                found = places.setdefault((title(row.name), reason), [])
                found.append(DATASETS[dataset] + fits)
    lines = [[name, ", ".join(dict.fromkeys(at)), why] for (name, why), at in places.items()]
    return table(["model", "on", "why"], lines, words=3)


def duel(study: Study, first: str, second: str, *modes: str) -> str:
    """Two models in each mode, on the study's datasets where both have results."""
    pairs = {
        f"{name}, {mode}": [study.row(dataset, model, mode) for model in (first, second)]
        for mode in modes
        for dataset, name in FIVE.items()
    }
    return _duels(f"{title(first)} : {title(second)}", pairs)


def modes(study: Study) -> str:
    pairs = {
        f"{title(model)}, {name}": [study.row(dataset, model, m) for m in ("one-step", "full")]
        for model in ("damnets", "age", "age-plain")
        for dataset, name in FIVE.items()
    }
    return _duels("one step : full", pairs)


def privacy(study: Study, dataset: str) -> str:
    """Every side of privacy, for each model."""
    names = ["nndr_dtw", "nndr_dtw_features", "copied", "snapshot_overlap", "pair_overlap"]
    rows = [study.row(dataset, model) for model in [*MODELS, "markov", "random", "copy"]]
    scores = [f"privacy/{name}" for name in [*names, "membership_auc"]]
    shown = [score for score in scores if any(row.estimate(score) for row in rows)]
    lines = [
        [title(row.name), study.given([dataset], row.name), *(_privacy(row, s) for s in shown)]
        for row in rows
    ]
    titles = [with_arrow(score).removeprefix("privacy/") for score in shown]
    return table([DATASETS[dataset], "given", *titles], lines, words=2)


def perturbation(study: Study, *columns: str) -> str:
    """Each column is ``dataset:inputs:distance``, or ``dataset:overlap``."""
    titles, cells = [], []
    for column in columns:
        dataset, *kind = column.split(":")
        rows = study.sensitivity(dataset)
        titles.append(f"{DATASETS[dataset]}<br>{', '.join(kind)}")
        if kind == ["overlap"]:
            cells.append([fixed(row.scores[OVERLAP]) for row in rows])
        else:
            name = f"privacy/nndr_{kind[1]}{_NNDR_INPUTS[kind[0]]}"
            cells.append([_over_nodes(r.scores[name], r.scores[f"{name}_std"]) for r in rows])
    rates = [f"{row.rate:.0%}" for row in rows]
    return table(["replaced", *titles], zip(rates, *cells, strict=True))


def cost(study: Study) -> str:
    def cell(row: Row) -> str:
        if not row.samples:
            return "-"
        times = (fmean(_seconds([s], work) for s in row.samples) for work in ("fit", "sample"))
        return " + ".join(fixed(seconds, 0 if seconds >= 10 else 1) for seconds in times)

    lines = [[title(m), *(cell(study.row(dataset, m)) for dataset in DATASETS)] for m in MODELS]
    return table(["fit + sample, CPU s", *DATASETS.values()], lines)


def total_cost(study: Study) -> str:
    rows = [(name, row) for name in DATASETS for row in study.comparisons[name].rows]
    cells = [sample for _, row in rows for sample in row.samples]
    # One fit, and one tuning, serves both modes.
    fits = {(name, row.name, s.fit_seed): s for name, row in rows for s in row.samples}.values()
    tunings = {(name, row.name): row.first.tuned for name, row in rows}.values()
    seconds = [
        sum(tuned.seconds for tuned in tunings if tuned),
        *(_seconds(*each) for each in [(fits, "fit"), (cells, "sample"), (cells, "score")]),
    ]
    titles = ["samples", "tuning, CPU min", "fitting", "sampling", "scoring"]
    return table(titles, [[str(len(cells)), *(f"{each / 60:.0f}" for each in seconds)]], words=0)


def trials(study: Study) -> str:
    """A star marks where tuning found better settings than those that it began with."""
    params = read_params(RESULTS_FOLDER.with_name("params.yaml"))

    def cell(row: Row) -> str:
        if not row.first.tuned:
            return "-"
        (untuned,) = params.contenders(row.name)
        is_changed = not row.first.settings.items() <= untuned.settings.items()
        return f"{row.first.tuned.trials}" + r"\*" * is_changed

    lines = [[title(m), *(cell(study.row(dataset, m)) for dataset in DATASETS)] for m in MODELS]
    return table(["trials", *DATASETS.values()], lines)


def _is_shown(score: str) -> bool:
    return not (score.endswith("_std") or score.startswith(("privacy/nndr_l", "privacy/nndr_ties")))


def _seconds(results: Iterable[Result], work: str) -> float:
    return sum(result.cost[f"{work}_cpu_seconds"] for result in results)


def _duels(heading: str, pairs: Mapping[str, Sequence[Row]]) -> str:
    lines = [[name, *_duel(*rows)] for name, rows in pairs.items() if all(map(is_whole, rows))]
    return table([heading, "error ↓", "leads", "copied ↓", "link AUC ↑"], lines)


def _duel(first: Row, second: Row) -> list[str]:
    """Their errors, in how many of its parts each clearly leads, and their copying and AUCs."""
    sides = {"first": first, "second": second}
    leaders = [
        clear_best({side: row.estimate(part) for side, row in sides.items()}, "lower")
        for part in ERROR_PARTS
    ]
    best = clear_best({side: row.estimate(ERROR) for side, row in sides.items()}, "lower")
    errors = (with_spread(row.estimate(ERROR), bold=side == best) for side, row in sides.items())
    return [
        " : ".join(errors),
        " : ".join(str(leaders.count(side)) for side in sides),
        *(" : ".join(fixed(row.mean(score)) for row in sides.values()) for score in (COPIED, AUC)),
    ]


def _cell(cell: Cell) -> str:
    is_estimate = any(note.startswith("Estimated") for note in cell.notes)
    return "~" * is_estimate + with_spread(cell.estimate, _places(cell.estimate), bold=cell.is_best)


def _places(estimate: Estimate | None) -> int:
    """For three significant digits."""
    size = abs(estimate.mean) if estimate else 0
    return min(4, max(0, 2 - floor(log10(size)))) if size > 1e-9 else 0


def _privacy(row: Row, score: str) -> str:
    if (estimate := row.estimate(score)) is None:
        return "-"
    spread = row.estimate(f"{score}_std")
    return _over_nodes(estimate.mean, spread.mean) if spread else fixed(estimate.mean)


def _over_nodes(mean: float, deviation: float) -> str:
    return f"{fixed(mean)} ±{fixed(deviation)}"
