"""The field's tables that have no header. A layout is taken only on evidence for it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from tggbench.errors import InputError
from tggbench.io.parsing.dates import is_time_of_day
from tggbench.io.parsing.names import usual_times
from tggbench.io.parsing.numbers import is_number
from tggbench.io.parsing.signs import BEYOND_CHANCE, Column, ascends, chance_meetings, overlap, step
from tggbench.io.parsing.text_table import Table
from tggbench.io.parsing.times import is_date, is_time

_KONECT = re.compile(r"%\s*(sym|asym|bip)\b\s*(\S*)")
_UNIX_TIME = re.compile(r"([89]\d{8}|1\d{9})(\d{3})?([.,]\d*)?", re.ASCII)
_FEW_ROWS = 10
_SENSOR_PERIOD = 20  # SocioPatterns' badges report every 20 seconds


@dataclass(frozen=True)
class Layout:
    positions: list[int]
    """Of the source, the target and, unless the table is one snapshot, the time."""
    weight: int | None = None
    bipartite: bool = False
    clock: int | None = None
    """The position of the time of day, if it stands apart from its date."""
    is_default: bool = False
    """Three bare columns, taken as ``u v t`` because their first rows showed nothing else."""


def konect_kind(comments: Sequence[str]) -> tuple[str, str] | None:
    """What KONECT's first line says of the graph and of its weights, as in ``% bip positive``."""
    match = _KONECT.match(comments[0]) if comments else None
    return match and (match[1], match[2])


def guess_layout(table: Table) -> Layout:
    columns = list(zip(*table.sample, strict=True))
    if kind := konect_kind(table.comments):
        return _konect(table, *kind)
    if table.comments and table.comments[0].startswith("%%MatrixMarket"):
        raise InputError(
            f"{table.name} is a Matrix Market file, whose first row is a size and whose values "
            "need not be times. If they are, remove that row and give --columns 1,2,3."
        )
    for date, ends in ((2, [0, 1]), (0, [2, 3])):
        if len(columns) == 4 and are_date_and_clock(table, date, date + 1):
            return Layout([*ends, date], clock=date + 1)
    starts_with_time = len(columns) >= 3 and _starts_with_time(columns)
    if starts_with_time:
        return Layout([1, 2, 0])
    if len(columns) == 3 and starts_with_time is not None and not _may_be_tij(table, columns):
        return Layout([0, 1, 2], is_default=True)
    if len(columns) == 4 and (layout := _of_four(table, columns)):
        return layout
    raise InputError(
        f"{table.name} has no header, and its rows, such as {table.sample[0][:8]}, do not show "
        "which columns are the source, target and time. Give their positions, as in --columns "
        "1,2,4 for `u v weight t` or --columns 2,3,1 for `t i j`."
    )


def guess_snapshot_layout(table: Table) -> Layout:
    """For a file in a folder, where a third column of numbers could be weights or times."""
    columns = list(zip(*table.sample, strict=True))
    further = [column for column in columns[2:] if all(map(is_time, column))]
    ends = [all(map(is_number, row[:2])) for row in table.sample]
    if len(ends) > 1 and not ends[0] and all(ends[1:]) and not any(map(is_number, table.sample[0])):
        raise InputError(
            f"{table.name}: {table.sample[0][:8]} may be a header or an edge. Name the columns "
            "with --columns SRC,DST, or give --columns 1,2 if it is an edge."
        )
    if len(columns) < 2 or any(len(set(column)) > 1 for column in further):
        raise InputError(
            f"{table.name} has no header, and its rows are like {table.sample[0][:8]}. Give "
            "--columns 1,2 if each file is one snapshot, or --columns 1,2,3 if the rows have times."
        )
    return Layout([0, 1], weight=2 if len(columns) == 3 and further else None)


def are_date_and_clock(table: Table, date: int, clock: int) -> bool:
    """Whether two columns hold the halves of a time such as 2024-01-31 14:00."""
    return bool(table.sample) and all(
        is_time_of_day(row[clock]) and ":" not in row[date] and is_date(row[date])
        for row in table.sample
    )


def _counts_rows(column: Sequence[str]) -> bool:
    """Whether this is an index: 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(cell == str(i) for i, cell in enumerate(column, start)) for start in (0, 1))


def _konect(table: Table, structure: str, weights: str) -> Layout:
    if table.width != 4 or weights == "dynamic":
        fault = "lists removals of edges too" if weights == "dynamic" else "lacks the time"
        raise InputError(
            f"{table.name} is in KONECT's layout, `u v weight t`, but {fault}. To read each row "
            "as an edge all the same, give --columns SRC,DST,TIME."
        )
    return Layout([0, 1, 3], weight=2, bipartite=structure == "bip")


def _of_four(table: Table, columns: list[Column]) -> Layout | None:
    first, _, third, fourth = columns
    weighted = Layout([0, 1, 3], weight=2) if all(map(is_number, third)) else None
    if are_clock_times(third):
        return None if are_clock_times(fourth) or _counts_rows(first) else Layout([0, 1, 2])
    name = PurePath(table.name).name.lower()
    if name.startswith("out.") or ".edges" in name or any(c[0] == "%" for c in table.comments):
        return weighted
    if _counts_rows(first):
        # A few rows of numbers could also be a path with weights.
        is_index = weighted is None or (len(first) > _FEW_ROWS and _pairs_second(columns))
        return Layout([1, 2, 3]) if is_index else None
    # The index of a table that was filtered or sorted no longer counts its rows.
    may_be_index = len(set(first)) == len(first) > _FEW_ROWS and _pairs_second(columns)
    return weighted if are_clock_times(fourth) and not may_be_index else None


def _starts_with_time(columns: list[Column]) -> bool | None:
    """Whether this is SocioPatterns' ``t i j ...``. None if it is in doubt."""
    first, period = columns[0], step(columns[0])
    if not all(map(is_time, first)) or any(map(are_clock_times, columns[1:])):
        return False
    if len(columns) == 5 and _have_classes(columns, 1):
        return _pairs_second(columns) or not _have_classes(columns, 0)
    if are_clock_times(first):
        if is_date(first[0]) or not all(map(is_time, columns[2])):
            return True
        if not _pairs_second(columns):
            return False
        return len(columns) > 3 or (period > 0 and period % _SENSOR_PERIOD == 0) or None
    # Round ids, such as 100, 200 and 300, are no sign of a sensor.
    if period % _SENSOR_PERIOD or period % 100 == 0 or not _pairs_second(columns):
        return False
    return ascends(first) or None


def _may_be_tij(table: Table, columns: list[Column]) -> bool:
    """Signs of ``t i j`` that are too weak to act on, and too strong to pass over."""
    first, second, third = columns
    if not all(map(is_time, first)) or not ascends(first):
        return False
    period = step(first)
    if period % _SENSOR_PERIOD == 0 and period % 100 and len({*first}) > 2:
        return {*first}.isdisjoint(second)
    names = table.comments[-1].lstrip("#%").replace(",", " ").split() if table.comments else []
    is_named = len(names) == 3 and usual_times(names) == [0]
    return _pairs_second(columns) and (is_named or _avoid_each_other(second, third))


def _avoid_each_other(one: Column, other: Column) -> bool:
    """The two ends of a contact always differ, while a node and a time meet by chance."""
    pairs = set(zip(one, other, strict=True))
    expected = chance_meetings(*zip(*pairs, strict=True))
    return expected >= BEYOND_CHANCE and all(u != v for u, v in pairs)


def _pairs_second(columns: list[Column]) -> bool:
    """Whether the second column has more in common with the third than with the first."""
    return overlap(columns[1], columns[2]) > overlap(columns[0], columns[1])


def _have_classes(columns: list[Column], first: int) -> bool:
    nodes, classes = columns[first] + columns[first + 1], columns[3] + columns[4]
    is_fixed = len(set(zip(nodes, classes, strict=True))) == len(set(nodes))
    return is_fixed and not all(map(is_number, classes))


def are_clock_times(column: Column) -> bool:
    return all(_UNIX_TIME.fullmatch(cell) or is_date(cell) for cell in column)
