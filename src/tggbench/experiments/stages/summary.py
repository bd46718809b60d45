"""The stages ``summary``, which gathers the results, and ``report`` and ``finish``."""

import csv
import io
import sys
from itertools import product
from statistics import fmean, stdev

from tggbench.datasets.catalogue import DATASETS
from tggbench.experiments import layout
from tggbench.experiments.params import Params
from tggbench.experiments.records import (
    CELL,
    FAILED,
    OK,
    STATUS,
    UNOBTAINABLE,
    Record,
    cells_of,
    keep_only,
)
from tggbench.experiments.stages.analyses import analysis_records
from tggbench.io.storage.files import write_json, write_text
from tggbench.io.storage.formats import RESULTS
from tggbench.metrics.catalogue import DIRECTIONS
from tggbench.terminal import LEGEND, format_score, print_scores, printable

_CELL_FIELDS = ("dataset", "model", "mode", "seed", "control", "state", "reason")
# The values of each score over the seeds that succeeded, by dataset, model and mode.
_Rows = dict[tuple[str, str, str], dict[str, list[float | None]]]


def summarise(params: Params) -> None:
    # By the list of cells, never by a glob: a cell that left the grid leaves its files behind.
    results = [
        CELL.read_json(cell.result_path)
        for dataset, group in product(params.grid.datasets, params.groups)
        for cell in cells_of(params, dataset, group)
    ]
    datasets = {name: _dataset_outcome(name) for name in params.datasets}
    analyses = _without_audits(results, analysis_records(params))
    summary = {"datasets": datasets, "results": results, "analyses": analyses}
    RESULTS.write_json(layout.RESULTS, summary)

    table = io.StringIO()
    writer = csv.DictWriter(
        table, [*_CELL_FIELDS, *DIRECTIONS], extrasaction="ignore", lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows(result | result.get("scores", {}) for result in results)
    write_text(layout.SCORES_CSV, table.getvalue())

    keep_only(layout.METRICS, [])
    points = []
    for (dataset, model, mode), scores in _rows(results).items():
        means = {name: _mean_and_spread(values)[0] for name, values in scores.items()}
        write_json(layout.METRICS / dataset / f"{model}.{mode}.json", means)
        points.append({"cell": f"{dataset}, {mode}: {model}", "error": means.get("summary/error")})
    write_json(layout.ERROR_PLOT, points)


def report() -> None:
    from tggbench.report import write_report

    summary = RESULTS.read_json(layout.RESULTS)
    write_report(summary["results"], layout.REPORT, datasets=summary["datasets"])


def finish() -> int:
    """Print what went wrong and the tables. Returns the exit status of the whole run."""
    summary = RESULTS.read_json(layout.RESULTS)
    outcomes = [*summary["datasets"].items()]
    outcomes += [(f"{a['analysis']}/{a['dataset']}", a) for a in summary.get("analyses", [])]
    outcomes += [(layout.run_name(result), result) for result in summary["results"]]
    for name, ended in outcomes:
        if ended["state"] == UNOBTAINABLE:
            _complain(f"Warning: no {name}. {ended['reason']}")

    rows = _rows(summary["results"])
    controls = {result["model"] for result in summary["results"] if result["control"]}
    tuned = {(r["dataset"], r["model"]) for r in summary["results"] if r.get("tuned")}

    def heading(dataset: str, model: str) -> str:
        if model in controls:
            return f"({model})"
        return f"{model}, tuned" if (dataset, model) in tuned else model

    for dataset, mode in dict.fromkeys((dataset, mode) for dataset, _, mode in rows):
        columns = [
            (heading(dataset, model), _formatted(scores))
            for (row_dataset, model, row_mode), scores in rows.items()
            if (row_dataset, row_mode) == (dataset, mode)
        ]
        kind = " (synthetic)" if dataset in DATASETS and DATASETS[dataset].synthetic else ""
        print_scores(f"{dataset}{kind}, {mode} mode; (controls)", columns)
    print(f"\n{LEGEND}\nThe report, with reasons: {layout.REPORT}. To compare runs: make ui")

    failures = [(name, ended) for name, ended in outcomes if ended["state"] == FAILED]
    for name, failure in failures:
        _complain(f"Failed: {name}. {failure['reason']}")
    return 1 if failures else 0


def _without_audits(results: list[Record], analyses: list[Record]) -> list[Record]:
    """Add each audit's scores to its cells, and return the analyses that stand alone."""
    cells = {layout.run_name(result): result for result in results if result["state"] == OK}
    audits = [a for a in analyses if (a["analysis"], a["state"]) == ("audit", OK)]
    for row in (row for audit in audits for row in audit["rows"]):
        if cell := cells.get(layout.run_name(row)):
            cell["scores"] |= row["scores"]
            cell["notes"] |= row["notes"]
    return [analysis for analysis in analyses if analysis not in audits]


def _dataset_outcome(name: str) -> Record:
    fetched = STATUS.read_json(layout.status("fetch", name))
    return STATUS.read_json(layout.status("prepare", name)) if fetched["state"] == OK else fetched


def _rows(results: list[Record]) -> _Rows:
    rows: _Rows = {}
    for result in results:
        if result["state"] == OK:
            row = rows.setdefault((result["dataset"], result["model"], result["mode"]), {})
            for name, value in result["scores"].items():
                row.setdefault(name, []).append(value)
    return rows


def _mean_and_spread(values: list[float | None]) -> tuple[float | None, float | None]:
    """A score that is undefined for one seed has no mean: the rest would be a biased sample."""
    defined = [value for value in values if value is not None]
    if len(defined) < len(values):
        return None, None
    return fmean(defined), stdev(defined) if len(defined) > 1 else None


def _formatted(scores: dict[str, list[float | None]]) -> dict[str, str]:
    cells = {name: format_score(*_mean_and_spread(values)) for name, values in scores.items()}
    return cells | {"samples": str(max(map(len, scores.values())))}


def _complain(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)
