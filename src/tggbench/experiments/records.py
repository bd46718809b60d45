"""Which cells a stage has, and which of their records still hold."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from tggbench.errors import InputError
from tggbench.experiments.dvc_options import forced_at
from tggbench.experiments.layout import Cell
from tggbench.experiments.params import Entry, Params
from tggbench.io.storage.results import CELL, RecordFile
from tggbench.results import FAILED, OK, Analysis, Outcome, Result, outcome

_Keyed = TypeVar("_Keyed", Result, Analysis)


def cells_of(params: Params, dataset: str, group: str) -> dict[Cell, Entry]:
    return {
        Cell(dataset, group, contender.label, mode, seed, fit_seed): contender
        for contender in params.contenders(group, dataset)
        for mode in contender.kind.modes
        for fit_seed, seed in params.grid.draws(contender.generator)
    }


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def finished(stored_as: RecordFile[_Keyed], path: Path, key: str | None) -> _Keyed | None:
    """The record at ``path``, if it is a success with the inputs that ``key`` sums up.

    Under ``dvc repro --force`` there is none.
    """
    with suppress(InputError):
        record = stored_as.read(path)
        return record if record.is_ok and record.key == key and not forced_at() else None
    return None


def keep_only(folder: Path, wanted: Iterable[Path]) -> None:
    """Make one of our output folders, and clear it of old cells and half-written files."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in set(folder.rglob("*")) - set(wanted):
        if path.is_file():
            path.unlink()


def stage_outcome(paths: Iterable[Path]) -> Outcome:
    """Failed if any of these cells has, so that the stage runs again next time."""
    reasons = [cell.reason for cell in map(CELL.read, paths) if cell.state == FAILED]
    return outcome(FAILED, reasons[0]) if reasons else outcome(OK)
