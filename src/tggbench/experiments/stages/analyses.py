"""What the stages ``audit``, ``sensitivity``, ``classify`` and ``forecast`` share.

Each writes one ``Analysis``, whose ``rows`` hold scores and their ``step`` in MLflow.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from tggbench.errors import DatasetUnavailableError, InputError
from tggbench.experiments import layout
from tggbench.experiments.params import Params
from tggbench.experiments.records import digest, finished, keep_only
from tggbench.experiments.running.isolation import run_limited
from tggbench.io.storage.files import sha256_of
from tggbench.io.storage.results import ANALYSIS, STATUS
from tggbench.results import FAILED, OK, SKIPPED, UNOBTAINABLE, Analysis, Outcome, Result, outcome
from tggbench.versions import versions

Work = Callable[[], Analysis]
_SHARED = {"dataset", "versions", "data_hash", "protocol", "evaluation", "details"}


def stored_analyses(params: Params) -> list[Analysis]:
    paths = [
        layout.analysis(kind, *target)
        for kind, names in params.analyses
        for target in (product(names, params.groups) if kind == "audit" else zip(names))
    ]
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(
            f"No stage has written {missing[0]}. The key analyses needs the stages for them, "
            "which are in paper/dvc.yaml."
        )
    return [*map(ANALYSIS.read, paths)]


def heading(kind: str, target: str, settings: dict[str, Any]) -> Analysis:
    return Analysis(analysis=kind, dataset=target, settings=settings, versions=versions())


def as_row(result: Result, step: int) -> Result:
    """Without what an analysis states once."""
    return Result(**result.model_dump(exclude_unset=True, exclude=_SHARED), step=step)


def on_prepared(params: Params, about: Analysis, work: Work, inputs: object) -> Outcome:
    dataset = about.dataset.partition("/")[0]
    prepared = STATUS.read(layout.status("prepare", dataset))
    if prepared.is_ok:
        return analyse(params, about, work, [sha256_of(layout.prepared(dataset)), inputs])
    ANALYSIS.write(_path(about), about | outcome(SKIPPED, prepared.reason))
    return outcome(OK)


def analyse(params: Params, about: Analysis, work: Work, inputs: object) -> Outcome:
    """One that already succeeded with the same inputs, its code among them, is kept."""
    path, about = _path(about), about | Analysis(key=digest([about.as_json(), inputs]))
    done = finished(ANALYSIS, path, about.key)
    if not (done and all(Path(file).is_file() for file in done.files)):
        keep_only(path.parent, [])
        if reason := run_limited(partial(_write, about, work), params.limits):
            ANALYSIS.write(path, about | outcome(FAILED, reason))
    written = ANALYSIS.read(path)
    return outcome(written.state, written.reason)


def _path(about: Analysis) -> Path:
    return layout.analysis(about.analysis, about.dataset)


def _write(about: Analysis, work: Work) -> None:
    try:
        ended = about | outcome(OK) | work()
    except DatasetUnavailableError as error:
        ended = about | outcome(UNOBTAINABLE, str(error))
    ANALYSIS.write(_path(about), ended)
