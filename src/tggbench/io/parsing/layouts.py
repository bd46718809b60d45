"""The field's tables that have no header. A layout is taken only on evidence for it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import gcd
from operator import eq
from pathlib import PurePath

import numpy as np

from tggbench.errors import InputError
from tggbench.io.parsing.dates import is_time_of_day
from tggbench.io.parsing.names import usual_times
from tggbench.io.parsing.numbers import is_number
from tggbench.io.parsing.text_table import Table
from tggbench.io.parsing.texts import picked
from tggbench.io.parsing.times import is_date, is_time

Column = tuple[str, ...]
_KONECT = re.compile(r"%\s*(sym|asym|bip)\b\s*(\S*)")
_UNIX_TIME = re.compile(r"([89]\d{8}|1\d{9})(\d{3})?([.,]\d*)?", re.ASCII)
_FEW_ROWS = 10
_FEW_NODES = 5
_MANY_PER_TIME = 10
_ROWS_LOOKED_AT = 100_000
_BEYOND_CHANCE = 10  # none of this many expected events happens once in 22,000 tries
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


def has_time_first(table: Table, whole: Sequence[Sequence[str]]) -> bool:
    """A second look at three columns that were taken as ``u v t``, now that all rows are read.

    In ``t i j`` the last two share their values and are seldom equal, while the first is unlike.
    """
    rows = np.arange(0, len(whole[0]), 1 + len(whole[0]) // _ROWS_LOOKED_AT)
    first, second, third = (tuple(picked(column, rows)) for column in whole)
    times, ones, others = set(first), set(second), set(third)
    shared = len(ones & others)
    loops, by_chance = sum(map(eq, second, third)), _chance_meetings(second, third)
    is_apart = 2 * len(times & (ones | others)) < len(times)
    is_suspect = (
        shared >= _FEW_NODES
        and 2 * shared >= min(len(ones), len(others))
        and 5 * shared >= len(ones | others)
        and 4 * loops <= by_chance
        and 2 * sum(map(is_time, times)) > len(times)  # one spoiled cell must not turn the file
        and (is_apart or _may_number_snapshots(first, second, third))
    )
    if not is_suspect:
        if _fits_tij(list(zip(*table.sample, strict=True))):
            table.notes.append(
                "Only the first column is in order. If the rows are `t i j`, give --columns 2,3,1."
            )
        return False
    is_sure = not loops and (by_chance >= _BEYOND_CHANCE or _step(first) > 1)
    if is_apart and is_sure and _ascends(first):
        return True
    raise InputError(
        f"{table.name} has no header, and its last two columns share their values as two columns "
        "of nodes do. Give --columns 2,3,1 if the rows are `t i j`, or 1,2,3 if they are `u v t`."
    )


def _may_number_snapshots(first: Column, second: Column, third: Column) -> bool:
    """Times from 0 are also ids of nodes, but they are fewer, or equal a row's node by chance."""
    if _ascends(third):
        return False
    is_sorted = _ascends(first)
    is_unlike = (1 if is_sorted else 2) * _overlap(first, second)[0] < _overlap(second, third)[0]
    are_few = is_unlike and 2 * len({*first}) < len({*second, *third})
    if _chance_meetings(second, third) < _BEYOND_CHANCE:
        return are_few and (is_sorted or len(first) >= _MANY_PER_TIME * len({*first}))
    return are_few or 4 * sum(map(eq, first, second)) > _chance_meetings(first, second) > 0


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
    first, step = columns[0], _step(columns[0])
    if not all(map(is_time, first)) or any(map(are_clock_times, columns[1:])):
        return False
    if len(columns) == 5 and _have_classes(columns, 1):
        return _pairs_second(columns) or not _have_classes(columns, 0)
    if are_clock_times(first):
        if is_date(first[0]) or not all(map(is_time, columns[2])):
            return True
        if not _pairs_second(columns):
            return False
        return len(columns) > 3 or (step > 0 and step % _SENSOR_PERIOD == 0) or None
    # Round ids, such as 100, 200 and 300, are no sign of a sensor.
    if step % _SENSOR_PERIOD or step % 100 == 0 or not _pairs_second(columns):
        return False
    return _ascends(first) or None


def _may_be_tij(table: Table, columns: list[Column]) -> bool:
    """Signs of ``t i j`` that are too weak to act on, and too strong to pass over."""
    first, second, third = columns
    if not all(map(is_time, first)) or not _ascends(first):
        return False
    step = _step(first)
    if step % _SENSOR_PERIOD == 0 and step % 100 and len({*first}) > 2:
        return {*first}.isdisjoint(second)
    names = table.comments[-1].lstrip("#%").replace(",", " ").split() if table.comments else []
    is_named = len(names) == 3 and usual_times(names) == [0]
    return _pairs_second(columns) and (is_named or _avoid_each_other(second, third))


def _fits_tij(columns: list[Column]) -> bool:
    """Too little to refuse a file for: a short ``u v t`` that is sorted by source fits too."""
    first, second, third = columns
    starts_in_order = all(map(is_number, first)) and _ascends(first) and not _ascends(third)
    has_loops = any(i == j for i, j in zip(second, third, strict=True))
    return starts_in_order and not has_loops and not are_clock_times(third)


def _avoid_each_other(one: Column, other: Column) -> bool:
    """The two ends of a contact always differ, while a node and a time meet by chance."""
    pairs = set(zip(one, other, strict=True))
    expected = _chance_meetings(*zip(*pairs, strict=True))
    return expected >= _BEYOND_CHANCE and all(u != v for u, v in pairs)


def _chance_meetings(one: Column, other: Column) -> float:
    """In how many rows two unrelated columns would be equal."""
    counts = Counter(other)
    return sum(counts[value] for value in one) / max(len(one), 1)


def _ascends(column: Column) -> bool:
    return list(column) == sorted(column, key=_by_size)


def _pairs_second(columns: list[Column]) -> bool:
    """Whether the second column has more in common with the third than with the first."""
    return _overlap(columns[1], columns[2]) > _overlap(columns[0], columns[1])


def _overlap(one: Column, other: Column) -> tuple[float, bool]:
    """The share of values in common, and then whether the ranges meet."""
    spans = [(min(c, key=_by_size), max(c, key=_by_size)) for c in (one, other)]
    lows, highs = ([_by_size(end) for end in ends] for ends in zip(*spans, strict=True))
    return len({*one} & {*other}) / len({*one, *other}), max(lows) <= min(highs)


def _by_size(digits: str) -> tuple[int, str]:
    return len(digits), digits


def _step(column: Column) -> int:
    if not all(cell.isdecimal() and len(cell) < 20 for cell in column):
        return 0
    return gcd(*(int(cell) - int(column[0]) for cell in column))


def _have_classes(columns: list[Column], first: int) -> bool:
    nodes, classes = columns[first] + columns[first + 1], columns[3] + columns[4]
    is_fixed = len(set(zip(nodes, classes, strict=True))) == len(set(nodes))
    return is_fixed and not all(map(is_number, classes))


def are_clock_times(column: Column) -> bool:
    return all(_UNIX_TIME.fullmatch(cell) or is_date(cell) for cell in column)
