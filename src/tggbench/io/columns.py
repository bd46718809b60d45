"""Which columns of a table hold the source, the target and the time."""

import logging
from collections.abc import Sequence

from tggbench.errors import InputError, unknown_name

log = logging.getLogger(__name__)

Columns = Sequence[str | int]
COLUMN_NAMES = ("src", "dst", "t")
_USUAL_NAMES = (
    {"src", "source", "from"},
    {"dst", "target", "to"},
    {"t", "time", "timestamp", "ts", "date"},
)


def split_columns(columns: str | Columns | None) -> list[str] | None:
    """Accept ``"a,b,3"`` as well as ``["a", "b", 3]``."""
    if columns is None:
        return None
    parts = columns.split(",") if isinstance(columns, str) else columns
    if len(parts) != len(COLUMN_NAMES):
        raise InputError(
            "--columns takes SRC,DST,TIME: three names, or three positions from 1, "
            f"not {columns!r}."
        )
    return [str(part).strip() for part in parts]


def usual_columns(header: Sequence[str]) -> list[int] | None:
    """The three positions, if the header names each role once in a usual way."""
    names = [name.strip().lower() for name in header]
    found = [[i for i, name in enumerate(names) if name in usual] for usual in _USUAL_NAMES]
    return [only for (only,) in found] if all(len(places) == 1 for places in found) else None


def choose_columns(table: str, header: Sequence[str], columns: Sequence[str] | None) -> list[int]:
    if columns is not None:
        positions = [_position(table, header, column) for column in columns]
        if len(set(positions)) < len(positions):
            raise InputError("--columns must name three different columns.")
        return positions
    usual = usual_columns(header)
    if usual is None:
        raise InputError(
            f"{table}: cannot tell the source, target and time among the columns {list(header)}. "
            "Name them src,dst,t, or give --columns SRC,DST,TIME."
        )
    if unused := [name for i, name in enumerate(header) if i not in usual]:
        taken = ", ".join(repr(header[i]) for i in usual)
        log.warning("%s: reading %s as source, target, time; ignoring %s.", table, taken, unused)
    return usual


def _position(table: str, header: Sequence[str], column: str) -> int:
    names = [name.strip() for name in header]
    if column.isdecimal():
        if not 1 <= int(column) <= len(names):
            raise InputError(f"{table} has columns 1 to {len(names)}, so there is no {column}.")
        return int(column) - 1
    if names.count(column) > 1:
        raise InputError(f"{table} has several columns named {column!r}. Give its position.")
    if column not in names:
        raise InputError(f"{table}: {unknown_name('column', column, names)}")
    return names.index(column)
