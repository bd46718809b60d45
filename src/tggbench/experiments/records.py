"""What the stages write down: each stage's status, and each cell's record."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from pathlib import Path
from typing import Any, TypeAlias

from tggbench.errors import InputError
from tggbench.experiments.layout import Cell
from tggbench.experiments.params import Contender, Params
from tggbench.io.storage.formats import Format

Record: TypeAlias = dict[str, Any]

STATUS = Format("tggbench-status", 1)
CELL = Format("tggbench-cell", 1)
ANALYSIS = Format("tggbench-analysis", 1)

OK = "ok"
FAILED = "failed"
UNOBTAINABLE = "unobtainable"
SKIPPED = "skipped"
"""Something earlier was failed or unobtainable."""


def outcome(state: str, reason: str | None = None) -> Record:
    return {"state": state, "reason": reason}


def cells_of(params: Params, dataset: str, group: str) -> dict[Cell, Contender]:
    return {
        Cell(dataset, group, contender.label, mode, seed): contender
        for contender in params.contenders(group, dataset)
        for mode in contender.kind.modes
        for seed in params.grid.seeds
    }


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def finite_curves(curves: Mapping[str, Sequence[float]]) -> Record:
    return {
        name: [float(value) if isfinite(value) else None for value in curve]
        for name, curve in curves.items()
    }


def finished(path: Path, key: str, stored_as: Format = CELL) -> Record | None:
    """The record at ``path``, if it is a success with the inputs that ``key`` sums up."""
    try:
        record = stored_as.read_json(path)
    except InputError:
        return None
    return record if (record.get("state"), record.get("key")) == (OK, key) else None


def keep_only(folder: Path, wanted: Iterable[Path]) -> None:
    """Make one of our output folders, and clear it of old cells and half-written files."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in set(folder.rglob("*")) - set(wanted):
        if path.is_file():
            path.unlink()


def stage_outcome(paths: Iterable[Path]) -> Record:
    """Failed if any of these cells has, so that the stage runs again next time."""
    reasons = [r["reason"] for r in map(CELL.read_json, paths) if r["state"] == FAILED]
    return outcome(FAILED, reasons[0]) if reasons else outcome(OK)
