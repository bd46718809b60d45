"""The stage ``evaluate``: each cell's record gains its scores, and becomes its result."""

import logging
from functools import partial
from typing import TYPE_CHECKING

from tggbench.experiments import layout, provenance
from tggbench.experiments.isolation import reason_for, run_limited
from tggbench.experiments.layout import Cell
from tggbench.experiments.memo import folder_memo
from tggbench.experiments.params import Params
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
from tggbench.io.stored import read_stored
from tggbench.metrics.catalogue import PROTOCOL

if TYPE_CHECKING:
    from tggbench.metrics.evaluation import Evaluator

log = logging.getLogger(__name__)


def evaluate(params: Params, dataset: str, group: str) -> Record:
    """Cells that were already scored with the same inputs are kept."""
    protocol = {"protocol": PROTOCOL, "evaluation": params.evaluation.model_dump(mode="json")}
    code = provenance.scoring_code()
    records: dict[Cell, Record] = {}
    for cell in cells_of(params, dataset, group):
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


def evaluator_for(params: Params, dataset: str, *, portraits: bool) -> "Evaluator":
    from tggbench.metrics.evaluation import Evaluator

    real, settings = read_stored(layout.prepared(dataset)), params.evaluation.model_dump()
    memo = folder_memo(layout.memo(dataset), real.fingerprint, settings, provenance.scoring_code())
    return Evaluator(real, portraits=portraits, memo=memo, **settings)


def _score(dataset: str, params: Params, todo: dict[Cell, Record]) -> None:
    evaluator = evaluator_for(params, dataset, portraits=True)
    for cell, record in todo.items():
        log.info("Scoring %s.", cell)
        try:
            result = evaluator.evaluate(read_stored(cell.graph_path)).as_json(with_details=True)
        except Exception as error:
            result = _failure(reason_for(error))
        CELL.write_json(cell.result_path, record | result)


def _failure(reason: str | None) -> Record:
    return outcome(FAILED, f"While scoring: {reason}")
