"""The stage ``summary``, which gathers the results."""

import csv
import io
from collections.abc import Iterator
from itertools import product

from tggbench.experiments import layout
from tggbench.experiments.costs import cost_of
from tggbench.experiments.layout import Cell
from tggbench.experiments.params import Params
from tggbench.experiments.records import cells_of, keep_only
from tggbench.experiments.stages.analyses import stored_analyses
from tggbench.io.storage.files import write_json, write_text
from tggbench.io.storage.results import CELL, STATUS
from tggbench.metrics.groups import Catalogue
from tggbench.report.comparisons import Comparison, comparisons_by_dataset
from tggbench.report.ranking import standings
from tggbench.report.results import Results
from tggbench.results import Analysis, Outcome, Result

_CELL_FIELDS = ("dataset", "model", "mode", "seed", "control", "state", "reason")


def summarise(params: Params) -> None:
    datasets = {name: _dataset_outcome(name) for name in params.datasets}
    analyses = stored_analyses(params)
    audits = [each for each in analyses if each.analysis == "audit" and each.is_ok]
    cells = gathered(params, params.grid.datasets, audits)
    results = Results(cells.values(), datasets, [a for a in analyses if a not in audits])
    results.save(layout.RESULTS)
    Results(with_costs(cells), datasets, results.analyses).save(layout.TIMED_RESULTS)

    table, scores = io.StringIO(), Catalogue(params.evaluation.metrics).scores
    writer = csv.DictWriter(
        table, [*_CELL_FIELDS, *scores, "fit_seed"], extrasaction="ignore", lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows(vars(result) | result.scores for result in results)
    write_text(layout.SCORES_CSV, table.getvalue())

    keep_only(layout.METRICS, [])
    points, ranking, headline = [], {}, {}
    for comparison in comparisons_by_dataset(results):
        ranking[comparison.dataset] = {
            mode: [each.as_json() for each in standings(comparison, mode)]
            for mode in comparison.modes
        }
        headline[comparison.dataset] = dict(_headline(comparison))
        for row in (row for row in comparison.rows if row.samples):
            means = {score: row.mean(score) for score in row.scores}
            write_json(layout.METRICS / comparison.dataset / f"{row.name}.{row.mode}.json", means)
            cell = f"{comparison.dataset}, {row.mode}: {row.name}"
            points.append({"cell": cell, "error": means.get("summary/error")})
    write_json(layout.ERROR_PLOT, points)
    write_json(layout.RANKING, ranking)
    write_json(layout.HEADLINE, headline)


def gathered(params: Params, datasets: list[str], audits: list[Analysis]) -> dict[Cell, Result]:
    # By the list of cells, never by a glob: a cell that left the grid leaves its files behind.
    grid = [
        cell
        for dataset, group in product(datasets, params.groups)
        for cell in cells_of(params, dataset, group)
    ]
    results = [CELL.read(cell.result_path) for cell in grid]
    return dict(zip(grid, _audited(results, audits), strict=True))


def with_costs(cells: dict[Cell, Result]) -> list[Result]:
    return [
        result | Result(cost=cost_of(CELL.read(cell.record_path), result))
        for cell, result in cells.items()
    ]


def _headline(comparison: Comparison) -> Iterator[tuple[str, dict[str, float]]]:
    """One number for each model, since each is a column of ``dvc exp show``."""
    for standing in (each for each in standings(comparison) if not each.row.first.control):
        if standing.total:
            yield standing.row.name, {"score": standing.total.mean}
        elif (error := standing.row.mean("summary/error")) is not None:
            yield standing.row.name, {"error": error}


def _audited(cells: list[Result], audits: list[Analysis]) -> Iterator[Result]:
    rows = {layout.run_name(row): row for audit in audits for row in audit.rows}
    for cell in cells:
        if cell.is_ok and (row := rows.get(layout.run_name(cell))):
            parts = ("scores", "reasons", "notes", "revisions")
            cell |= Result(**{part: getattr(cell, part) | getattr(row, part) for part in parts})
        yield cell


def _dataset_outcome(name: str) -> Outcome:
    fetched = STATUS.read(layout.status("fetch", name))
    return STATUS.read(layout.status("prepare", name)) if fetched.is_ok else fetched
