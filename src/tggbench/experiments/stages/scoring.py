"""The stage ``evaluate``: each cell's record gains its scores, and becomes its result."""

import logging
from functools import cache, partial
from time import process_time
from typing import TYPE_CHECKING

from tggbench.experiments import layout, provenance
from tggbench.experiments.layout import Cell
from tggbench.experiments.params import EvaluationParams, Params
from tggbench.experiments.records import (
    CELL,
    FAILED,
    OK,
    Record,
    cells_of,
    digest,
    finished,
    keep_only,
    outcome,
    stage_outcome,
)
from tggbench.experiments.running.isolation import reason_for, run_limited
from tggbench.experiments.stages.memo import folder_memo
from tggbench.io.storage.stored import read_stored
from tggbench.metrics.catalogue import PROTOCOL

if TYPE_CHECKING:
    from tggbench.metrics.evaluation import Evaluator

log = logging.getLogger(__name__)


def evaluate(params: Params, dataset: str, group: str) -> Record:
    """Cells that were already scored with the same inputs are kept."""
    code = provenance.scoring_code()
    records: dict[Cell, Record] = {}
    for cell in cells_of(params, dataset, group):
        settings = _settings_for(params, cell).model_dump(mode="json")
        protocol = {"protocol": PROTOCOL, "evaluation": settings}
        record = CELL.read_json(cell.record_path) | protocol
        inputs = [record["key"], record.get("graph_sha256"), protocol, code]
        records[cell] = record | {"key": digest(inputs)}
    done = [cell for cell, record in records.items() if finished(cell.result_path, record["key"])]
    keep_only(layout.scores(dataset, group), [cell.result_path for cell in done])

    todo = {c: record for c, record in records.items() if record["state"] == OK and c not in done}
    reason = None
    if todo:
        reason = run_limited(partial(_score, dataset, params, todo), params.limits)
    for cell, record in records.items():
        if not cell.result_path.exists():
            CELL.write_json(cell.result_path, record | (_failure(reason) if cell in todo else {}))
    return stage_outcome(cell.result_path for cell in todo)


def evaluator_for(
    params: Params, dataset: str, metrics: tuple[str, ...] | None = None, *, portraits: bool
) -> "Evaluator":
    """``metrics`` replaces the profile's."""
    from tggbench.metrics.evaluation import Evaluator

    real, settings = read_stored(layout.prepared(dataset)), params.evaluation.model_dump()
    memo = folder_memo(layout.memo(dataset), real.fingerprint, settings, provenance.scoring_code())
    chosen = settings.pop("metrics")
    return Evaluator(real, metrics or chosen, portraits=portraits, memo=memo, **settings)


def _settings_for(params: Params, cell: Cell) -> EvaluationParams:
    is_first = cell.seed == params.grid.seeds[0]
    return params.evaluation if is_first else params.evaluation.for_later_seeds()


def _score(dataset: str, params: Params, todo: dict[Cell, Record]) -> None:
    evaluator_with = cache(partial(evaluator_for, params, dataset, portraits=True))
    for cell, record in todo.items():
        log.info("Scoring %s.", cell)
        evaluator, start = evaluator_with(_settings_for(params, cell).metrics), process_time()
        try:
            result = evaluator.evaluate(read_stored(cell.graph_path)).as_json(with_details=True)
            result["cost"] = record["cost"] | {"score_cpu_seconds": process_time() - start}
        except Exception as error:
            result = _failure(reason_for(error))
        CELL.write_json(cell.result_path, record | result)


def _failure(reason: str | None) -> Record:
    return outcome(FAILED, f"While scoring: {reason}")
