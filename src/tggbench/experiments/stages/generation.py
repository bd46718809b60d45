"""The stage ``generate``: one fit for each generator, and one sample for each mode and seed."""

import logging
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import TypeVar

from tggbench.compiled import time_call
from tggbench.experiments import layout, provenance
from tggbench.experiments.layout import Cell
from tggbench.experiments.params import Contender, Params
from tggbench.experiments.records import (
    CELL,
    FAILED,
    OK,
    SKIPPED,
    STATUS,
    Record,
    cells_of,
    digest,
    finished,
    finite_curves,
    keep_only,
    outcome,
    stage_outcome,
)
from tggbench.experiments.running.isolation import peak_memory_mb, reason_for, run_limited
from tggbench.generators.base import Generator
from tggbench.io.storage.files import sha256_of
from tggbench.io.storage.stored import read_stored, write_stored
from tggbench.versions import versions

log = logging.getLogger(__name__)

_T = TypeVar("_T")
_TUNING_BUDGET = {"trials", "objective", "seconds"}


def generate(params: Params, dataset: str, group: str) -> Record:
    """Cells that already succeeded with the same inputs are kept."""
    cells = cells_of(params, dataset, group)
    prepared = STATUS.read_json(layout.status("prepare", dataset))
    data = sha256_of(layout.prepared(dataset)) if prepared["state"] == OK else None
    code = {kind: provenance.generator_code(kind) for kind in {c.kind for c in cells.values()}}
    inputs = {cell: _inputs(params, cell, c, data, code[c.kind]) for cell, c in cells.items()}
    done = [cell for cell in cells if _is_done(cell, inputs[cell]["key"])]
    kept = [path for cell in done for path in (cell.graph_path, cell.record_path)]
    keep_only(layout.generated(dataset, group), kept)

    for contender in params.contenders(group, dataset):
        todo = {c: inputs[c] for c in cells if c.model == contender.label and c not in done}
        if not todo:
            continue
        if data is None:
            unfinished = outcome(SKIPPED, prepared["reason"])
        else:
            work = partial(_fit_and_sample, dataset, contender, params.grid.fit_seed, todo)
            unfinished = outcome(FAILED, run_limited(work, params.limits))
        for cell, record in todo.items():
            if not cell.record_path.exists():
                CELL.write_json(cell.record_path, record | unfinished)
    return stage_outcome(cell.record_path for cell in cells)


def _inputs(
    params: Params, cell: Cell, contender: Contender, data: str | None, code: str
) -> Record:
    inputs = {
        "dataset": cell.dataset,
        "model": cell.model,
        "mode": cell.mode,
        "seed": cell.seed,
        "fit_seed": params.grid.fit_seed,
        "generator": contender.generator,
        "control": contender.kind.is_control,
        "keeps_node_ids": contender.kind.keeps_node_ids,
        "settings": contender.settings,
        "tuned": contender.tuned and contender.tuned.model_dump(include=_TUNING_BUDGET),
        "reading": params.datasets[cell.dataset].model_dump(mode="json"),
        "versions": versions(),
    }
    return inputs | {"key": digest([inputs, data, code])}


def _is_done(cell: Cell, key: str) -> bool:
    record = finished(cell.record_path, key)
    if record is None or not cell.graph_path.is_file():
        return False
    return bool(record["graph_sha256"] == sha256_of(cell.graph_path))


def _fit_and_sample(
    dataset: str, contender: Contender, fit_seed: int, todo: dict[Cell, Record]
) -> None:
    real = read_stored(layout.prepared(dataset))
    model = contender.kind(**contender.given)
    if contender.tuned and contender.tuned.data_hash not in (None, real.fingerprint):
        log.warning("%s has changed since %s was tuned on it.", dataset, contender.label)
    log.info("Fitting %s on %s.", contender.label, dataset)
    _, fit_cost = _with_cost("fit", partial(model.fit, real, seed=fit_seed))
    for cell, record in todo.items():
        try:
            result = _sample(model, cell, fit_cost)
        except Exception as error:
            result = outcome(FAILED, reason_for(error))
        CELL.write_json(cell.record_path, record | {"data_hash": real.fingerprint} | result)


def _sample(model: Generator, cell: Cell, fit_cost: Record) -> Record:
    graph, cost = _with_cost("sample", partial(model.sample, cell.seed, mode=cell.mode))
    write_stored(graph, cell.graph_path)
    return outcome(OK) | {
        "graph": cell.graph_path.as_posix(),
        "graph_sha256": sha256_of(cell.graph_path),
        "info": {"edges": graph.num_edges, **graph.info},
        "curves": finite_curves(model.curves),
        "cost": fit_cost | cost | {"peak_memory_mb": peak_memory_mb()},
    }


def _with_cost(name: str, work: Callable[[], _T]) -> tuple[_T, Record]:
    """CPU time is there because other cells on the same cores stretch the wall time."""
    start = process_time()
    result, seconds = time_call(work)
    return result, {f"{name}_seconds": seconds, f"{name}_cpu_seconds": process_time() - start}
