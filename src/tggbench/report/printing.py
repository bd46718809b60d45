"""Results in the terminal."""

import re
from collections.abc import Sequence

from tggbench.metrics.groups import built_in_scores
from tggbench.report.comparisons import Comparison, Row
from tggbench.report.glance import Line, Ranking, rankings_of
from tggbench.report.ranking import COPIED, FIDELITY
from tggbench.results import Result
from tggbench.terminal import format_score, print_numbers, print_scores, print_table, printable

LEGEND = "Lower is better, except where marked ↑. A dash does not apply."


def print_each(title: str, results: Sequence[Result]) -> None:
    """A column for each result."""
    columns = [(r.name, {name: format_score(v) for name, v in r.scores.items()}) for r in results]
    print_scores(title, columns, _better_high(results))


def print_pooled(comparison: Comparison) -> None:
    """A column for each generator, with the mean and spread over its seeds."""
    scored = [row for row in comparison.rows if row.samples]
    for mode in dict.fromkeys(row.mode for row in scored):
        columns = [(_heading(row), _cells(row)) for row in scored if row.mode == mode]
        higher = _better_high([row.first for row in scored])
        print_scores(f"{comparison.title}, {mode} mode; (controls)", columns, higher)


def print_ranking(comparison: Comparison) -> None:
    for ranking in rankings_of(comparison):
        if ranking.has_totals:
            lines = [
                [f"{line.rank} {line.title}", line.total, *line.cells] for line in ranking.lines
            ]
            title = f"{comparison.title}, {ranking.mode} mode: the ranking, best first"
            print_numbers(title, ["rank", "score", *ranking.columns.values()], lines)
        print(printable(" ".join(ranking.remarks)))


def print_in_order(comparisons: Sequence[Comparison]) -> None:
    """Each dataset's models, best first, with a sentence for each. The small print comes once."""
    remarks: list[str] = []
    for comparison in comparisons:
        rankings = [ranking for ranking in rankings_of(comparison) if ranking.has_totals]
        if not rankings:
            print_pooled(comparison)
            remarks.append(LEGEND)
        shown: set[str] = set()
        for ranking in rankings:
            names = {line.standing.row.name for line in ranking.models}
            if names - shown:  # a second mode of the same models is left to the report
                _print_models(f"{comparison.title}, {ranking.mode} mode, best first", ranking)
                remarks += ranking.remarks
            shown |= names
    # Two datasets may give one remark, with its models in another order.
    distinct = {frozenset(re.findall(r"[\w-]+", remark)): remark for remark in remarks}
    print("", *map(printable, distinct.values()), sep="\n")


def _print_models(title: str, ranking: Ranking) -> None:
    rows = []
    for line in ranking.models:
        rank, row = line.standing.rank, line.standing.row
        name = f"{rank or ''} {_heading(row)}{' *' * line.standing.has_verbatim_snapshot}"
        rows.append([name.strip(), line.total, _sentence(line)])
    print_table(title, ["model", "score", "in short"], rows)
    controls = [line for line in ranking.lines if line.standing.row.first.control]
    if scale := ", ".join(f"{line.standing.row.name} {line.total}" for line in controls):
        print(printable(f"The controls score: {scale}."))
    if ranking.headline:
        print(printable(ranking.headline))


def _sentence(line: Line) -> str:
    error, copied = map(line.standing.row.mean, (FIDELITY, COPIED))
    if error is None or copied is None or line.sharing is None:
        return line.standing.why_unranked or ""
    return f"Fidelity error {error:.2f} and copied {copied:.2f}: {line.sharing.label.lower()}."


def print_remarks(results: Sequence[Result]) -> None:
    """Baselines, why scores are missing, which are estimates, and any exposed nodes."""
    print(f"\n{LEGEND}")
    beside: dict[str, dict[str, float]] = {}
    for name, values in (entry for result in results for entry in result.values.items()):
        if "generated" in values and len(values) > 2:  # the original's value, and a baseline
            known = {k: v for k, v in values.items() if k != "generated" and v is not None}
            beside[name] = beside.get(name, {}) | known
    for name, baselines in beside.items():
        if listed := ", ".join(f"{whose} {format_score(v)}" for whose, v in baselines.items()):
            print(f"Beside {name}: {listed}.")
    for section, opening in (("reasons", "No "), ("notes", "On ")):
        for (remark, whose), names in _grouped(results, section).items():
            print(printable(f"{opening}{', '.join(names)}{whose}: {remark}"))
    for result in results:
        if result.exposed is not None:
            lines = [[e["node"], str(e["repeated"]), str(e["edges"])] for e in result.exposed]
            title = f"The real nodes that {result.name} repeats most"
            print_table(title, ["node", "edges repeated", "real edges"], lines)


def _better_high(results: Sequence[Result]) -> set[str]:
    ours = built_in_scores().items()
    theirs = (entry for result in results for entry in result.declared.items())
    return {name for part in (ours, theirs) for name, s in part if s.better == "higher"}


def _heading(row: Row) -> str:
    if row.first.control:
        return f"({row.name})"
    return f"{row.name}, tuned" if row.first.tuned else row.name


def _cells(row: Row) -> dict[str, str]:
    estimates = {score: row.estimate(score) for score in row.scores}
    cells = {name: format_score(e.mean, e.spread) if e else "-" for name, e in estimates.items()}
    return cells | {"samples": str(len(row.samples))}


def _grouped(results: Sequence[Result], section: str) -> dict[tuple[str, str], list[str]]:
    affected: dict[tuple[str, str], dict[str, None]] = {}
    for result in results:
        for score_and_remark in getattr(result, section).items():
            affected.setdefault(score_and_remark, {})[result.name] = None
    everyone = {result.name for result in results}
    grouped: dict[tuple[str, str], list[str]] = {}
    for (score, remark), names in affected.items():
        whose = "" if names.keys() == everyone else f" for {', '.join(names)}"
        grouped.setdefault((remark, whose), []).append(score)
    return grouped
