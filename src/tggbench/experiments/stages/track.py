"""The stage ``track``: bring MLflow into line with the result files.

The files are the truth, and this is the only writer. So it can be killed and rerun at any time,
and it rebuilds a store that was deleted.
"""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from tggbench.experiments import layout
from tggbench.experiments.params import Params, Tracking
from tggbench.experiments.records import digest
from tggbench.experiments.tracking.runs import (
    RunContent,
    find_runs,
    log_content,
    points_of,
    remarks_of,
)
from tggbench.experiments.tracking.store import CURRENT_TAG, SHOWN_METRICS, open_experiment
from tggbench.io.storage.files import write_json
from tggbench.report.comparisons import comparisons_by_dataset
from tggbench.report.ranking import BESIDE, TERMS, VERBATIM, standings
from tggbench.report.results import Results
from tggbench.results import SKIPPED, UNOBTAINABLE, Analysis, Outcome, Result
from tggbench.settings import flattened

log = logging.getLogger(__name__)

_Ended = TypeVar("_Ended", bound=Outcome)
_RESULT_TAG = "result_hash"
_ENDED = ("FINISHED", "FAILED")
_RANKING_COLUMNS = (*(f"ranking/{n}" for n in ("rank", "mean", "low", "high")), *TERMS, *BESIDE)
_SOURCE = {"mlflow.source.name": "dvc repro"}


def track(params: Params) -> None:
    results = Results.load(layout.TIMED_RESULTS)
    tracked = _mirror(params.tracking, results, _cell_run)
    if results.analyses:
        tracked += _mirror(params.tracking.beside("analyses"), results.analyses, _analysis_run)
    ranking = params.tracking.beside("ranking")
    tracked += _mirror(ranking, [*_standings(results)], _standing_run, _RANKING_COLUMNS)
    write_json(layout.TRACKED, sorted(tracked))


def _mirror(
    tracking: Tracking,
    results: Sequence[_Ended],
    content_of: Callable[[_Ended], RunContent],
    shown: Sequence[str] = SHOWN_METRICS,
) -> list[str]:
    wanted = {_identity(r): r for r in results if r.state not in (SKIPPED, UNOBTAINABLE)}
    with open_experiment(tracking, shown) as (client, experiment):
        runs = {}
        for run in find_runs(client, experiment, f"tags.{_RESULT_TAG} LIKE '%'"):
            identity, run_id = run.data.tags[_RESULT_TAG], run.info.run_id
            is_current = identity in wanted and identity not in runs
            if is_current:
                runs[identity] = run
            elif run.info.status not in _ENDED:
                client.delete_run(run_id)  # half logged, and no longer wanted
                continue
            if run.data.tags.get(CURRENT_TAG) != json.dumps(is_current):
                client.set_tag(run_id, CURRENT_TAG, json.dumps(is_current))

        logged = 0
        for identity, result in wanted.items():
            content, tags = content_of(result), {_RESULT_TAG: identity, CURRENT_TAG: "true"}
            run = runs.get(identity) or client.create_run(experiment, None, tags, content.name)
            if run.info.status not in _ENDED:
                log_content(client, run, content)
                logged += 1
    log.info("%s holds %d current runs, %d of them new.", tracking.experiment, len(wanted), logged)
    return list(wanted)


def _identity(result: Outcome) -> str:
    """Times and memory are left out, so that recomputing a cell does not add a twin run."""
    return digest(result.model_dump(exclude_unset=True, exclude={"cost", "key"}))


def _status(result: Outcome) -> str:
    return "FINISHED" if result.is_ok else "FAILED"


def _cell_run(result: Result) -> RunContent:
    plain = ("dataset", "model", "mode", "seed", "fit_seed", "generator", "control", "protocol")
    params = {name: getattr(result, name) for name in plain} | {"tuned": bool(result.tuned)}
    for section in ("settings", "reading", "evaluation", "tuned"):
        params |= flattened(section, dict(getattr(result, section) or {}))
    tags = {name: getattr(result, name) for name in ("data_hash", "graph", "graph_sha256")}
    tags |= remarks_of(result) | _SOURCE
    return RunContent(layout.run_name(result), _status(result), params, [*points_of(result)], tags)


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
                )


def _standing_run(result: Result) -> RunContent:
    params = {name: getattr(result, name) for name in ("dataset", "model", "mode", "control")}
    name, tags = f"{result.dataset}/{result.model}/{result.mode}", {"unranked": result.reason}
    return RunContent(name, "FINISHED", params, [*points_of(result)], tags | _SOURCE)


def _analysis_run(result: Analysis) -> RunContent:
    params = {"analysis": result.analysis, "dataset": result.dataset}
    params |= flattened("settings", result.settings)
    points = [point for row in result.rows for point in points_of(row)]
    tags = remarks_of(Result(reason=result.reason, versions=result.versions)) | _SOURCE
    name, files = f"{result.analysis}/{result.dataset}", [*map(Path, result.files)]
    return RunContent(name, _status(result), params, points, tags, files)
