"""Which columns of a table hold the source, the target and the time."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from tggbench.errors import InputError, unknown_name
from tggbench.io.times import parse_time

log = logging.getLogger(__name__)

COLUMN_NAMES = ("src", "dst", "t")
_USUAL_NAMES = (
    {"src", "source", "from"},
    {"dst", "target", "to"},
    {"t", "time", "timestamp", "ts", "date"},
)


@dataclass(frozen=True)
class Columns:
    """Three names, or positions from 1. With none, the table's header decides."""

    chosen: tuple[str, ...] | None = None
    borrowed: bool = False
    """They were chosen for another table, so a usual header in this one may overrule them."""

    @classmethod
    def of(cls, columns: str | Sequence[str | int] | None, *, borrowed: bool = False) -> Self:
        """Accept ``"a,b,3"`` as well as ``["a", "b", 3]``."""
        if columns is None:
            return cls()
        parts = columns.split(",") if isinstance(columns, str) else columns
        if len(parts) != len(COLUMN_NAMES):
            raise InputError(
                "--columns takes SRC,DST,TIME: three names, or three positions from 1, "
                f"not {columns!r}."
            )
        return cls(tuple(str(part).strip() for part in parts), borrowed)

    def in_header(self, table: str, header: Sequence[str]) -> list[int]:
        names = [name.strip() for name in header]
        usual = _usual_columns(names)
        overruled = self.borrowed and usual and not set(self.chosen or ()) <= set(names)
        if self.chosen and not overruled:
            positions = [_position(table, names, column) for column in self.chosen]
            if len(set(positions)) < len(positions):
                raise InputError("--columns must name three different columns.")
            return positions
        if usual is None:
            raise InputError(
                f"{table}: cannot tell the source, target and time among the columns {names}. "
                "Name them src,dst,t, or give --columns SRC,DST,TIME."
            )
        if unused := [name for i, name in enumerate(names) if i not in usual]:
            taken = [names[i] for i in usual]
            log.warning("%s: reading %s as source, target, time; not %s.", table, taken, unused)
        return usual

    def in_first_row(self, table: str, row: Sequence[str]) -> tuple[list[int], bool]:
        """The positions, and whether the row is data: it is if a time stands in its place."""
        if self.chosen is None:
            if len(row) != len(COLUMN_NAMES) or parse_time(row[2]) is None:
                return self.in_header(table, row), False
            log.warning("%s has no header: reading each line as source, target, time.", table)
            return [0, 1, 2], True

        positions = self.in_header(table, row)
        if not all(column.isdecimal() for column in self.chosen):
            return positions, False
        time = row[positions[2]]
        is_data = not time or parse_time(time) is not None
        if not is_data and _usual_columns(row) is None:
            log.warning("%s: taking %s as the header.", table, list(row))
        if is_data and self.borrowed:
            log.warning("%s has no header: reading the same --columns as the original.", table)
        return positions, is_data


def _usual_columns(header: Sequence[str]) -> list[int] | None:
    """The three positions, if the header names each role once in a usual way."""
    names = [name.strip().lower() for name in header]
    found = [[i for i, name in enumerate(names) if name in usual] for usual in _USUAL_NAMES]
    return [only for (only,) in found] if all(len(places) == 1 for places in found) else None


def _position(table: str, names: Sequence[str], column: str) -> int:
    if column.isdecimal():
        if not 1 <= int(column) <= len(names):
            raise InputError(f"{table} has columns 1 to {len(names)}, so there is no {column}.")
        return int(column) - 1
    if names.count(column) > 1:
        raise InputError(f"{table} has several columns named {column!r}. Give its position.")
    if column not in names:
        raise InputError(f"{table}: {unknown_name('column', column, names)}")
    return names.index(column)
