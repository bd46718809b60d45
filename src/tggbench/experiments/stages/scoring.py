"""The stage ``evaluate``: each cell's record gains its scores, and becomes its result."""

import logging
from functools import cache, partial
from time import perf_counter, process_time
from typing import TYPE_CHECKING

from tggbench.errors import reason_for
from tggbench.experiments import layout
from tggbench.experiments.costs import write_cell
from tggbench.experiments.layout import Cell
from tggbench.experiments.params import EvaluationParams, Params
from tggbench.experiments.provenance import scorers_of, stage_code
from tggbench.experiments.records import cells_of, digest, finished, keep_only, stage_outcome
from tggbench.experiments.running.isolation import run_limited
from tggbench.experiments.stages.memo import folder_memo
from tggbench.io.storage.results import CELL
from tggbench.io.storage.stored import read_stored
from tggbench.metrics.settings import PROTOCOL
from tggbench.results import FAILED, Outcome, Result, outcome

if TYPE_CHECKING:
    from tggbench.metrics.evaluation import Evaluator

log = logging.getLogger(__name__)


def evaluate(params: Params, dataset: str, group: str) -> Outcome:
    """Cells that were already scored with the same inputs are kept."""
    code = _code(params)
    cells: dict[Cell, Result] = {}
    for cell in cells_of(params, dataset, group):
        sample = CELL.read(cell.record_path)
        settings = _settings_for(params, cell).model_dump(mode="json")
        key = digest([sample.as_json(), PROTOCOL, settings, code])
        cells[cell] = sample | Result(protocol=PROTOCOL, evaluation=settings, key=key)
    done = [cell for cell, about in cells.items() if finished(CELL, cell.result_path, about.key)]
    keep_only(layout.scores(dataset, group), [cell.result_path for cell in done])

    todo = {cell: about for cell, about in cells.items() if about.is_ok and cell not in done}
    reason = run_limited(partial(_score, dataset, params, todo), params.limits) if todo else None
    for cell, about in cells.items():
        if not cell.result_path.exists():
            CELL.write(cell.result_path, about | _failure(reason) if cell in todo else about)
    return stage_outcome(cell.result_path for cell in todo)


def _code(params: Params) -> str:
    return stage_code("scoring", scorers_of(params.evaluation.metrics))


def evaluator_for(
    params: Params, dataset: str, metrics: tuple[str, ...] | None = None, *, portraits: bool
) -> "Evaluator":
    """``metrics`` replaces the profile's."""
    from tggbench.metrics.evaluation import Evaluator

    real, settings = read_stored(layout.prepared(dataset)), params.evaluation.model_dump()
    memo = folder_memo(layout.memo(dataset), real.fingerprint, settings, _code(params))
    chosen = settings.pop("metrics")
    return Evaluator(real, metrics or chosen, portraits=portraits, memo=memo, **settings)


def _settings_for(params: Params, cell: Cell) -> EvaluationParams:
    is_first = cell.seed == params.grid.seeds[0]
    return params.evaluation if is_first else params.evaluation.for_later_seeds()


def _score(dataset: str, params: Params, todo: dict[Cell, Result]) -> None:
    evaluator_with = cache(partial(evaluator_for, params, dataset, portraits=True))
    for cell, about in todo.items():
        log.info("Scoring %s.", cell)
        evaluator = evaluator_with(_settings_for(params, cell).metrics)
        clocks = {"score_seconds": perf_counter, "score_cpu_seconds": process_time}
        start = {name: clock() for name, clock in clocks.items()}
        try:
            result = evaluator.result(read_stored(cell.graph_path), cell.fit_seed) | about
            result |= Result(cost={name: clock() - start[name] for name, clock in clocks.items()})
        except Exception as error:
            result = about | _failure(reason_for(error))
        write_cell(cell.result_path, result)


def _failure(reason: str | None) -> Outcome:
    return outcome(FAILED, f"While scoring: {reason}")
