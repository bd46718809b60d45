"""The stage ``track``: bring MLflow into line with the result files.

The files are the truth. So it can be killed and rerun at any time, and it rebuilds a store that
was deleted.
"""

import logging
from collections.abc import Iterator
from pathlib import Path

from tggbench.experiments import layout
from tggbench.experiments.params import Params
from tggbench.experiments.tracking.attachments import link_report
from tggbench.experiments.tracking.cells import cell_run, guarantee_of, status_of
from tggbench.experiments.tracking.commits import fill_in_commits, fill_in_later
from tggbench.experiments.tracking.mirror import mirror
from tggbench.experiments.tracking.runs import RunContent, guarantee_tags, points_of, remarks_of
from tggbench.experiments.tracking.store import open_experiment
from tggbench.experiments.tracking.variants import dvc_experiment
from tggbench.experiments.tracking.views import View
from tggbench.io.storage.files import write_json
from tggbench.report.comparisons import comparisons_by_dataset
from tggbench.report.ranking import BESIDE, TERMS, VERBATIM, standings
from tggbench.report.results import Results
from tggbench.results import Analysis, Result
from tggbench.settings import flattened

log = logging.getLogger(__name__)

_RANKING = View(
    metrics=(*(f"ranking/{name}" for name in ("rank", "mean", "low", "high")), *TERMS, *BESIDE)
)


def track(params: Params) -> None:
    tracking, results = params.tracking, Results.load(layout.TIMED_RESULTS)
    runs = mirror(tracking, results, cell_run, View())
    if results.analyses:
        view = View(("analysis", "dataset"), ())
        runs |= mirror(tracking.beside("analyses"), results.analyses, _analysis_run, view)
    runs |= mirror(tracking.beside("ranking"), [*_standings(results)], _standing_run, _RANKING)
    if layout.REPORT.is_file():
        link_report(tracking, layout.REPORT, [*runs.values()])
    with open_experiment(tracking) as experiment:
        fill_in_commits(experiment.client)
    if not experiment.takes_private:
        log.info("Graphs, models and the report stay here. tracking.upload_private sends them.")
    if dvc_experiment():
        fill_in_later(tracking)
    write_json(layout.TRACKED, sorted(runs))


def _standings(results: Results) -> Iterator[Result]:
    """A result for each model and control that has the ranking's score, over all its fits."""
    for comparison in comparisons_by_dataset(results):
        for mode in comparison.modes:
            for standing in (each for each in standings(comparison, mode) if each.total):
                row, place = standing.row, standing.as_json()
                scores = {f"ranking/{key}": place[key] for key in place.keys() - {"name"}}
                scores |= {name: row.mean(name) for name in (*TERMS, VERBATIM, *BESIDE)}
                yield Result(
                    dataset=comparison.dataset,
                    model=row.name,
                    mode=row.first.mode,
                    control=row.first.control,
                    scores={name: value for name, value in scores.items() if value is not None},
                    reason=standing.why_unranked,
                    info={"fits": row.fits},
                    data_hash=row.first.data_hash,
                    **row.first.model_dump(include={"guarantee", "tuned"}, exclude_none=True),
                )


def _standing_run(result: Result) -> RunContent:
    params = {name: getattr(result, name) for name in ("dataset", "model", "mode", "control")}
    name, tags = f"{result.dataset}/{result.model}/{result.mode}", {"unranked": result.reason}
    tags |= guarantee_tags(guarantee_of(result), is_tuned=bool(result.tuned))
    dataset = (result.dataset, result.data_hash) if result.data_hash else None
    return RunContent(name, "FINISHED", params, [*points_of(result)], tags, (), 0, dataset)


def _analysis_run(result: Analysis) -> RunContent:
    params = {"analysis": result.analysis, "dataset": result.dataset}
    params |= flattened("settings", result.settings)
    points = [point for row in result.rows for point in points_of(row)]
    tags = remarks_of(Result(reason=result.reason, versions=result.versions))
    name, files = f"{result.analysis}/{result.dataset}", [*map(Path, result.files)]
    return RunContent(name, status_of(result), params, points, tags, files, seconds=0)
