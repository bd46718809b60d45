"""Whether three bare columns are ``u v t`` or ``t i j``, once all their rows are read."""

from collections.abc import Sequence
from operator import eq

import numpy as np

from tggbench.errors import InputError
from tggbench.io.parsing.layouts import are_clock_times
from tggbench.io.parsing.signs import (
    BEYOND_CHANCE,
    Column,
    ascends,
    chance_meetings,
    has_gaps,
    numbers_on,
    overlap,
    peak,
    roughness,
    step,
)
from tggbench.io.parsing.text_table import SAMPLE_ROWS, Table
from tggbench.io.parsing.texts import picked
from tggbench.io.parsing.times import is_time

_FEW_NODES = 5
_FEW_VALUES = 20
_MANY_PER_TIME = 10
_ROWS_LOOKED_AT = 100_000
# In the named datasets the targets have a roughness of 0.11 to 0.53, and the times at most 0.11.
_ROUGH = 0.1
_HUB = 3
_SHARED = "its last two columns share their values as two columns of nodes do"
_ASSUMED = (
    "That order is assumed, since the values do not settle it. If the rows are `t i j`, with the "
    "time first, give --columns 2,3,1."
)


def has_time_first(table: Table, whole: Sequence[Sequence[str]]) -> bool:
    """True only on proof. Lesser signs stop the reading, and with none ``u v t`` is assumed."""
    rows = np.arange(0, len(whole[0]), 1 + len(whole[0]) // _ROWS_LOOKED_AT)
    first, second, third = (tuple(picked(column, rows)) for column in whole)
    if not _are_times(first):
        return False
    loops, by_chance = sum(map(eq, second, third)), chance_meetings(second, third)
    is_apart = 2 * len({*first} & {*second, *third}) < len({*first})
    # The two ends of an edge are equal far less or far more often than a node and a time are.
    are_related = 4 * loops <= by_chance or 4 * by_chance + BEYOND_CHANCE < loops < len(rows) / 2
    cause = None
    if are_related and _share_values(second, third):
        is_sure = not loops and (by_chance >= BEYOND_CHANCE or step(first) > 1)
        if is_apart and is_sure and ascends(first):
            return True
        cause = _SHARED if is_apart or _may_number_snapshots(first, second, third) else None
    if cause is None and not _shows_time_last(first, second, third):
        cause = _sign_of_time_first(first, second, third)
        table.notes.append(_ASSUMED)
    if cause is None:
        return False
    raise InputError(
        f"{table.name} has no header, and {cause}. Give --columns 2,3,1 if the rows are `t i j`, "
        "with the time first, or --columns 1,2,3 if they are `u v t`."
    )


def _are_times(column: Column) -> bool:
    """Most are enough, since one spoiled cell must not turn the file."""
    values = {*column[:SAMPLE_ROWS]}
    return 2 * sum(map(is_time, values)) > len(values)


def _share_values(one: Column, other: Column) -> bool:
    ones, others = set(one), set(other)
    shared = len(ones & others)
    return shared >= max(_FEW_NODES, min(len(ones), len(others)) / 2, len(ones | others) / 5)


def _may_number_snapshots(first: Column, second: Column, third: Column) -> bool:
    """Times from 0 are also ids of nodes, but they are fewer, or equal a row's node by chance."""
    if ascends(third):
        return False
    are_few = _are_few_and_unlike(first, second, third)
    if chance_meetings(second, third) < BEYOND_CHANCE:
        return are_few and (ascends(first) or len(first) >= _MANY_PER_TIME * len({*first}))
    return are_few or 4 * sum(map(eq, first, second)) > chance_meetings(first, second) > 0


def _are_few_and_unlike(first: Column, second: Column, third: Column) -> bool:
    is_unlike = (1 if ascends(first) else 2) * overlap(first, second)[0] < overlap(second, third)[0]
    return is_unlike and 2 * len({*first}) < len({*second, *third})


def _shows_time_last(first: Column, second: Column, third: Column) -> bool:
    """The last column is plainly the time, or the first two are plainly the ends of edges."""
    if are_clock_times(tuple({*third})) and not are_clock_times(tuple({*first})):
        return True
    if len({*third}) >= _FEW_NODES and ascends(third) and not ascends(first):
        return True
    by_chance = chance_meetings(first, second)
    avoid_each_other = by_chance >= BEYOND_CHANCE and not any(map(eq, first, second))
    return avoid_each_other and _share_values(first, second)


def _sign_of_time_first(first: Column, second: Column, third: Column) -> str | None:
    """For graphs whose ends need not avoid each other: those with self loops, or with two sides."""
    if any("." in cell.removesuffix(".0") for cell in first) and "." not in "".join(second + third):
        return "only its first column has fractions, as times do"
    if len({*third}) < _FEW_NODES or _pair_up(first, second, third):
        return None
    is_clock = are_clock_times(tuple({*first})) and not are_clock_times(tuple({*second}))
    if is_clock and 2 * len({*first}) > len(first) >= _FEW_VALUES:
        return "its first column looks like Unix times"
    if len({*third}) < _FEW_VALUES:
        return None
    if numbers_on(second, third) and not numbers_on(first, second):
        return "its last two columns are numbered in one run, as the two sides of a graph are"
    if (rough := roughness(third)) < _ROUGH or peak(third) < _HUB:
        return None
    even = roughness(first)
    if even < rough and _share_values(second, third) and _are_few_and_unlike(first, second, third):
        return _SHARED
    if 4 * even < rough and (len({*first}) < len({*third}) or has_gaps(first)):
        return "its last column has hubs, as nodes do, while its first is as even as times are"
    return None


def _pair_up(first: Column, second: Column, third: Column) -> bool:
    """Whether the first two columns hold nearly the same values, and the last does not."""
    return overlap(first, second)[0] > max(0.75, overlap(second, third)[0])
