"""The stage ``generate``: each generator's fits, and a sample of each for each mode and seed."""

import logging
from functools import partial
from pathlib import Path

from tggbench.analyses.fitting import Fit
from tggbench.errors import reason_for
from tggbench.experiments import layout
from tggbench.experiments.costs import write_cell
from tggbench.experiments.layout import Cell
from tggbench.experiments.params import CONTROLS, Entry, Params
from tggbench.experiments.provenance import stage_code
from tggbench.experiments.records import cells_of, digest, finished, keep_only, stage_outcome
from tggbench.experiments.running.isolation import ask_parent, peak_memory_mb, run_limited
from tggbench.experiments.tracking.live import following_fit
from tggbench.generators.base import Generator
from tggbench.graph import without_last
from tggbench.io.storage.files import sha256_of
from tggbench.io.storage.results import CELL, STATUS
from tggbench.io.storage.stored import read_stored, write_stored
from tggbench.results import FAILED, OK, SKIPPED, Budget, Outcome, Result, outcome
from tggbench.training.listening import watching
from tggbench.versions import versions

log = logging.getLogger(__name__)


def generate(params: Params, dataset: str, group: str) -> Outcome:
    """Cells that already succeeded with the same inputs are kept."""
    cells = cells_of(params, dataset, group)
    prepared = STATUS.read(layout.status("prepare", dataset))
    data = sha256_of(layout.prepared(dataset)) if prepared.is_ok else None
    code = {kind: stage_code("generation", [kind]) for kind in {c.kind for c in cells.values()}}
    inputs = {cell: _inputs(params, cell, c, data, code[c.kind]) for cell, c in cells.items()}
    left_out = {cell: params.grid.why_left_out(dataset, cell.model, cell.mode) for cell in cells}
    done = [cell for cell in cells if not left_out[cell] and _is_done(cell, inputs[cell].key)]
    kept = [path for cell in done for path in (cell.graph_path, cell.record_path)]
    keep_only(layout.generated(dataset, group), kept)
    if group != CONTROLS:
        keep_only(layout.models(dataset, group), [cell.checkpoint_path for cell in done])

    fits: dict[tuple[str, int], dict[Cell, Result]] = {}
    for cell in cells:
        if reason := left_out[cell]:
            CELL.write(cell.record_path, inputs[cell] | outcome(SKIPPED, reason))
        else:
            fits.setdefault((cell.model, cell.fit_seed), {})[cell] = inputs[cell]
    for of_fit in (of_fit for of_fit in fits.values() if of_fit.keys() - done):
        if data is None:
            _record_the_rest(of_fit, outcome(SKIPPED, prepared.reason))
            continue
        first = next(iter(of_fit))
        work = partial(_fit_and_sample, cells[first], params.evaluation.holdout, of_fit)
        record = partial(CELL.read, first.record_path)
        with following_fit(params.tracking, of_fit[first], record) as live:
            reason = run_limited(work, params.limits, answer=lambda heard: live.add(*heard))
            _record_the_rest(of_fit, outcome(FAILED, reason))
    return stage_outcome(cell.record_path for cell in cells)


def _record_the_rest(cells: dict[Cell, Result], unfinished: Outcome) -> None:
    for cell, about in cells.items():
        if not cell.record_path.exists():
            CELL.write(cell.record_path, about | unfinished)


def _inputs(params: Params, cell: Cell, contender: Entry, data: str | None, code: str) -> Result:
    tuned = contender.tuned
    about = contender.about(cell.mode, cell.seed, cell.fit_seed) | Result(
        dataset=cell.dataset,
        tuned=Budget(**tuned.model_dump(include={*Budget.model_fields})) if tuned else None,
        reading=params.datasets[cell.dataset].model_dump(mode="json"),
        versions=versions(),
    )
    return about | Result(key=digest([about.as_json(), data, params.evaluation.holdout, code]))


def _is_done(cell: Cell, key: str | None) -> bool:
    result = finished(CELL, cell.record_path, key)
    return (
        result is not None
        and result.graph_sha256 == _hash_if_there(cell.graph_path)
        and result.checkpoint_sha256 in (None, _hash_if_there(cell.checkpoint_path))
    )


def _hash_if_there(path: Path) -> str | None:
    return sha256_of(path) if path.is_file() else None


def _fit_and_sample(contender: Entry, holdout: float, cells: dict[Cell, Result]) -> None:
    ((dataset, seed),) = {(cell.dataset, cell.fit_seed) for cell in cells}
    real = read_stored(layout.prepared(dataset))
    if contender.tuned and contender.tuned.data_hash not in (None, real.fingerprint):
        log.warning("%s has changed since %s was tuned on it.", dataset, contender.label)
    log.info("Fitting %s on %s.", contender.label, dataset)
    with watching(lambda point, step: ask_parent((dict(point), step))):
        fit = Fit(contender.new(), without_last(real, holdout), seed)
    saved = _save(fit.model, next(iter(cells)))
    # If this fit differs from the one before, as a private one does, the kept samples are not its.
    todo = {cell: about for cell, about in cells.items() if not _is_done(cell, about.key)}
    for path in (path for cell in todo for path in (cell.record_path, cell.graph_path)):
        path.unlink(missing_ok=True)
    for cell, about in todo.items():
        try:
            result = about | outcome(OK) | saved | _sample(fit, cell)
        except Exception as error:
            result = about | outcome(FAILED, reason_for(error))
        write_cell(cell.record_path, result | Result(data_hash=real.data_hash))


def _save(model: Generator, cell: Cell) -> Result:
    if cell.group == CONTROLS or not model.can_be_saved():
        return Result()
    path = cell.checkpoint_path
    try:
        model.save(path)
    except Exception as error:  # a user's state that is no array must not cost them their scores
        log.warning("%s was not saved. %s", cell.model, reason_for(error))
        return Result()
    return Result(checkpoint=path.as_posix(), checkpoint_sha256=sha256_of(path))


def _sample(fit: Fit, cell: Cell) -> Result:
    graph, sampled = fit.sample(cell.seed, cell.mode)
    write_stored(graph, cell.graph_path)
    return sampled | Result(
        graph=cell.graph_path.as_posix(),
        graph_sha256=sha256_of(cell.graph_path),
        cost=sampled.cost | {"peak_memory_mb": peak_memory_mb()},
    )
