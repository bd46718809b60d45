"""Which columns of a table hold the source, the target and the time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from tggbench.errors import InputError, unknown_name
from tggbench.io.parsing import names
from tggbench.io.parsing.layouts import (
    Layout,
    are_date_and_clock,
    guess_layout,
    guess_snapshot_layout,
)
from tggbench.io.parsing.text_table import Table
from tggbench.io.parsing.times import is_time

COLUMN_NAMES = ("src", "dst", "t")
INTERACTION_NAMES = ("src", "dst", "time", "amount")


@dataclass(frozen=True)
class Columns:
    """Names, or positions from 1. With none, the table's header or layout decides."""

    chosen: tuple[str, ...] | None = None
    borrowed: bool = False
    """They were chosen for another table, so a usual header in this one may overrule them."""
    in_folder: bool = False
    """The table may be one snapshot, and so have no time."""

    @classmethod
    def of(cls, columns: str | Sequence[str | int] | None, *, borrowed: bool = False) -> Self:
        """Accept ``"a,b,3"`` as well as ``["a", "b", 3]``."""
        if columns is None:
            return cls(borrowed=borrowed)
        parts = columns.split(",") if isinstance(columns, str) else columns
        if len(parts) not in (2, 3):
            raise _wrong_count(parts)
        return cls(tuple(str(part).strip() for part in parts), borrowed)

    @property
    def min_width(self) -> int:
        return 2 if self.in_folder else 3

    def is_header(self, cells: Sequence[str]) -> bool:
        named = {column for column in self.chosen or () if not column.isdecimal()}
        if named and named <= {cell.strip() for cell in cells}:
            return True
        if self.in_folder:
            return names.usual_ends(cells) is not None
        return bool(names.usual_ends(cells) and names.usual_times(cells))

    def is_data(self, cells: Sequence[str]) -> bool:
        if self.in_folder and (self.borrowed or len(self.chosen or ()) != 3):
            return not self.is_header(cells)
        time = self.chosen[-1] if self.chosen and not self.borrowed else ""
        if time.isdecimal() and len(time) < 9 and 1 <= int(time) <= len(cells):
            return not cells[int(time) - 1] or is_time(cells[int(time) - 1])
        return any(map(is_time, cells))

    def find(self, table: Table) -> Layout:
        if self.chosen and not self._is_overruled(table):
            return self._as_chosen(table, self.chosen)
        if table.header is None:
            return guess_snapshot_layout(table) if self.in_folder else guess_layout(table)
        return self._by_usual_names(table, table.header)

    def _is_overruled(self, table: Table) -> bool:
        chosen = self.chosen or ()
        if not self.borrowed or set(chosen) <= {name.strip() for name in table.header or ()}:
            return False
        if not self.min_width <= len(chosen) <= table.width:
            return True
        if table.header is None:
            return not all(column.isdecimal() for column in chosen)
        return replace(self, chosen=None).is_header(table.header)

    def _as_chosen(self, table: Table, chosen: tuple[str, ...]) -> Layout:
        if len(chosen) < self.min_width:
            raise _wrong_count(chosen)
        positions = [position_of(table, column) for column in chosen]
        if len(set(positions)) < len(positions):
            raise InputError("--columns must name different columns.")
        if table.sample and table.header is not None and not self.is_header(table.header):
            table.notes.append(f"Taking {table.header} as the header.")
        header = table.header or []
        return Layout(positions, bipartite=names.is_jodie(header) and positions[:2] == [0, 1])

    def _by_usual_names(self, table: Table, header: list[str]) -> Layout:
        ends = names.usual_ends(header)
        times = [i for i in names.usual_times(header) if i not in (ends or ())]
        if ends is None:
            raise InputError(
                f"{table.name}: cannot tell the source, target and time among the columns "
                f"{header[:20]}. Name them src,dst,t, or give --columns SRC,DST,TIME."
            )
        clock = None
        if halves := _date_and_clock(table, header):
            times, clock = [halves[0]], halves[1]
        if not (times or self.in_folder) and {"timeset", "interval"} & set(
            map(names.squashed, header)
        ):
            raise gephi_table(table)
        if len(times) > 1 or not (times or self.in_folder):
            fault = " or ".join(repr(header[i]) for i in times) or f"none of {header[:20]}"
            titles = [header[i].strip() for i in ends]
            example = "SRC,DST" if not times and names.are_bounds(*titles) else ",".join(titles)
            raise InputError(
                f"{table.name}: the time could be {fault}. Choose with --columns {example},TIME."
            )
        bipartite = names.are_two_kinds(*(header[i] for i in ends))
        return Layout(ends + times, bipartite=bipartite, clock=clock)


def _date_and_clock(table: Table, header: list[str]) -> tuple[int, int] | None:
    """The one column of dates, and a column named time that holds their times of day."""
    titles = list(map(names.squashed, header))
    if "time" not in titles:
        return None
    clock = titles.index("time")
    dates = names.usual_times([*header[:clock], "", *header[clock + 1 :]])
    is_pair = len(dates) == 1 and are_date_and_clock(table, dates[0], clock)
    return (dates[0], clock) if is_pair else None


def gephi_table(table: Table) -> InputError:
    return InputError(
        f"{table.name} is Gephi's table of edges, in which <[1, 3]> may be two moments or one "
        "spell. Export the graph as GEXF instead."
    )


def position_of(table: Table, column: str) -> int:
    if column.isdecimal():
        if len(column) > 9 or not 1 <= int(column) <= table.width:
            raise InputError(
                f"{table.name} has columns 1 to {table.width}, so there is no {column}."
            )
        return int(column) - 1
    if table.header is None:
        raise InputError(f"{table.name} has no header with {column!r}. Give a position from 1.")
    header = [name.strip() for name in table.header]
    if header.count(column) > 1:
        raise InputError(f"{table.name} has several columns named {column!r}. Give its position.")
    if column not in header:
        raise InputError(f"{table.name}: {unknown_name('column', column, header)}")
    return header.index(column)


def _wrong_count(columns: Sequence[str | int]) -> InputError:
    return InputError(
        "--columns takes SRC,DST,TIME: three names, or three positions from 1, not "
        f"{','.join(map(str, columns))!r}. Only a folder of snapshots needs no TIME."
    )
