"""The list of what a comparison did not test."""

from collections.abc import Iterator, Sequence

from tggbench.metrics.groups import built_in
from tggbench.report.comparisons import Comparison, Row
from tggbench.report.wording import full_name, listed

_AUDIT = "It needs the generator: run tggbench audit."
_BASELINES = {
    "random": "There is no random control, so scores have no floor.",
    "previous": "There is no previous control, so one-step scores have no baseline.",
}
_NEVER = (
    "Whether node ids, labels or features give anyone away, and attacks that use outside knowledge."
)
_EDGES_ONLY = "The tests of copying compare edges only. Times and amounts need --interactions."


def untested(comparison: Comparison) -> Iterator[str]:
    rows = comparison.models or [row for row in comparison.rows if row.samples]
    if failed := [full_name(row) for row in comparison.rows if not row.samples]:
        yield f"Anything about {listed(failed)}, which gave no result. The table says why."
    if not rows:
        return
    has_interactions = any(row.first.interactions_hash for row in rows)
    for group in built_in().values():
        if group.needs_interactions and not has_interactions:
            continue
        lacking = [row for row in rows if group.scores.keys().isdisjoint(row.scores)]
        if lacking and not group.derived_from:
            remedy = _AUDIT if group.needs_refit else f"Add {group.name} to the metrics."
            yield f"{group.title}{_whose(lacking, rows)}. {remedy}"
    yield from _undefined(rows)
    if single := [row for row in rows if len(row.samples) == 1]:
        yield f"Variation between samples{_whose(single, rows)}. There is only one seed."
    modes = {row.mode for row in comparison.models}
    for control, needed in [("random", modes), ("previous", "one-step" in modes)]:
        if needed and not comparison.controls(control):
            yield f"{_BASELINES[control]} Use --controls, or add it in params.yaml."
    if unseen := [r for r in rows if not any(s.pictures.portrait.generated for s in r.samples)]:
        yield f"A look at the graph{_whose(unseen, rows)}. The results hold no pictures of it."
    yield _NEVER if has_interactions else f"{_NEVER} {_EDGES_ONLY}"


def _undefined(rows: Sequence[Row]) -> Iterator[str]:
    """The scores that do not apply, gathered by their reason."""
    affected: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        for score in row.scores:
            if row.estimate(score) is None:
                affected.setdefault((score, row.reason(score)), []).append(row)
    scores: dict[str, list[str]] = {}
    for (score, reason), lacking in affected.items():
        scores.setdefault(f"{_whose(lacking, rows)}. {reason}", []).append(score)
    return (listed(names) + ending for ending, names in scores.items())


def _whose(some: Sequence[Row], rows: Sequence[Row]) -> str:
    return "" if len(some) == len(rows) else f", for {listed(map(full_name, some))}"
