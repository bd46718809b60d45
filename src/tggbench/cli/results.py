"""What ``evaluate``, ``audit`` and ``sensitivity`` share: their JSON, tables and conditions."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

from tggbench.cli import options

if TYPE_CHECKING:
    from tggbench.graph import TemporalGraph
    from tggbench.metrics.catalogue import EvaluationSettings
    from tggbench.metrics.conditions import Condition

Row: TypeAlias = dict[str, Any]
Metrics = Annotated[
    str | None,
    typer.Option(
        metavar="GROUPS", help="Among quality,temporal,utility,privacy,kernel. By default all."
    ),
]
Population = Annotated[
    str | None, typer.Option(metavar="active|all", help="The nodes described in each snapshot.")
]
Requirements = Annotated[
    list[str] | None,
    typer.Option(
        "--require",
        metavar="'SCORE<NUMBER'",
        help="Exit with status 1 unless it holds; repeatable.",
    ),
]
Exposed = Annotated[
    int, typer.Option(min=0, metavar="N", help="Name the N real nodes that are most repeated.")
]


def evaluation_settings(
    assignments: list[str] | None, population: str | None, seed: int
) -> dict[str, Any]:
    from tggbench.metrics.catalogue import EvaluationSettings

    settings = {"seed": seed} | options.parse_assignments(assignments)
    if population is not None:
        settings["population"] = population
    return EvaluationSettings.checked(settings, "--set").model_dump(mode="json")


def document(
    dataset: str, real: "TemporalGraph", settings: "EvaluationSettings", rows: Sequence[Row]
) -> dict[str, Any]:
    from tggbench.metrics.catalogue import PROTOCOL
    from tggbench.versions import versions

    return {
        "protocol": PROTOCOL,
        "dataset": dataset,
        "settings": settings.model_dump(mode="json"),
        "data_hash": real.fingerprint,
        "versions": versions(),
        "results": list(rows),
    }


def print_rows(title: str, rows: Sequence[Row]) -> None:
    from tggbench.terminal import format_score, print_scores

    columns = [(r["name"], {n: format_score(v) for n, v in r["scores"].items()}) for r in rows]
    print_scores(title, columns)


def print_remarks(rows: Sequence[Row]) -> None:
    """Baselines, why scores are missing, which are estimates, and any exposed nodes."""
    from tggbench.terminal import LEGEND, format_score, print_table, printable

    print(f"\n{LEGEND}")
    beside: dict[str, dict[str, float]] = {}
    for row in rows:
        for name, values in row["values"].items():
            if name.startswith("utility/"):
                known = {k: v for k, v in values.items() if k != "generated" and v is not None}
                beside[name] = beside.get(name, {}) | known
    for name, values in beside.items():
        listed = ", ".join(f"{whose} {format_score(value)}" for whose, value in values.items())
        if listed:
            print(f"Beside {name}: {listed}.")
    for section, opening in (("reasons", "No "), ("notes", "On ")):
        for (remark, whose), names in _grouped(rows, section).items():
            print(printable(f"{opening}{', '.join(names)}{whose}: {remark}"))
    for row in rows:
        if "exposed" in row:
            lines = [[e["node"], str(e["repeated"]), str(e["edges"])] for e in row["exposed"]]
            title = f"The real nodes that {row['name']} repeats most"
            print_table(title, ["node", "edges repeated", "real edges"], lines)


def enforce(conditions: Sequence["Condition"], rows: Sequence[Row]) -> None:
    """Exit with status 1 if a row breaks a condition."""
    from tggbench.terminal import printable

    broken = [
        f"Not met by {row['name']}: {why}"
        for row in rows
        for condition in conditions
        if (why := condition.broken_by(row["scores"], row["reasons"]))
    ]
    for line in broken:
        print(printable(line), file=sys.stderr)
    if broken:
        raise typer.Exit(1)


def _grouped(rows: Sequence[Row], section: str) -> dict[tuple[str, str], list[str]]:
    affected: dict[tuple[str, str], list[str]] = {}
    for row in rows:
        for score_and_remark in row[section].items():
            affected.setdefault(score_and_remark, []).append(row["name"])
    grouped: dict[tuple[str, str], list[str]] = {}
    for (score, remark), names in affected.items():
        whose = "" if len(names) == len(rows) else f" for {', '.join(names)}"
        grouped.setdefault((remark, whose), []).append(score)
    return grouped
