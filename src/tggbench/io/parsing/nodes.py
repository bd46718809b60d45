"""Node features and labels from side tables, joined to a graph by id."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.bins import Bins
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph
from tggbench.io.parsing import names
from tggbench.io.parsing.amounts import as_floats, plain_numbers
from tggbench.io.parsing.edges import place_of
from tggbench.io.parsing.generated import parse_either_way
from tggbench.io.parsing.ids import (
    SIDE_PREFIXES,
    bare,
    has_side_prefixes,
    lookalikes,
    matches,
    tidied,
)
from tggbench.io.parsing.missing import listed, placeholders_among
from tggbench.io.parsing.numbers import is_number
from tggbench.io.parsing.options import Options
from tggbench.io.parsing.text_table import Expected, Table
from tggbench.io.parsing.texts import refuse_rounded
from tggbench.io.parsing.times import Spelling
from tggbench.io.readers.objects import is_instance
from tggbench.io.readers.packing import file_at
from tggbench.io.readers.sources import open_table
from tggbench.io.readers.typed import frame_table

log = logging.getLogger(__name__)

MAX_FEATURE_VALUES = 2**28
_ABSENT, _ON_BOTH_SIDES = -1, -2


@dataclass(frozen=True)
class _Ids:
    """The position of each id by which a side table may name a node."""

    position: dict[str, int]
    min_width: int = 2

    @cached_property
    def bare_ids(self) -> set[str]:
        return set(map(bare, self.position))

    def is_header(self, cells: Sequence[str]) -> bool:
        return bool(names.usual_ids(cells)) and not self.is_data(cells)

    def is_data(self, cells: Sequence[str]) -> bool:
        return cells[0] in self.position or is_number(cells[0]) or bare(cells[0]) in self.bare_ids


@dataclass(frozen=True)
class _Joined:
    table: Table
    columns: dict[int, list[str]]
    """All but the ids, by position."""
    nodes: Ints
    """For each row. Negative where the graph has no such node."""
    place: Callable[[int], str]
    notes: list[str]
    absent: str
    """A sentence on the rows that name no node, if there are any."""

    @property
    def time(self) -> int | None:
        """A column such as ``year`` is a feature, unless some node has several rows."""
        known = self.nodes[self.nodes >= 0]
        times = [i for i in names.usual_times(self.table.header or ()) if i in self.columns]
        if len(times) != 1:
            return None
        is_plain = names.squashed(self.table.title(times[0])) in ("t", "snapshot")
        return times[0] if is_plain or len(set(known.tolist())) < len(known) else None

    def announce(self, taken: str) -> None:
        log.warning("%s: %s", self.table.name, " ".join([f"reading {taken}.", *self.notes]))


def read_labels(source: Any, graph: TemporalGraph, options: Options) -> list[str | None]:
    side = _join(source, "labels", graph, options)
    others = [i for i in side.columns if i != side.time]
    named = [i for i in names.usual_labels(side.table.header or ()) if i in others] or others
    if not named or (len(named) > 1 and side.table.header is not None):
        raise InputError(f"{side.table.name} needs one column of labels. Name it 'label'.")
    labels: list[str | None] = [None] * graph.num_nodes
    given = [text.strip() for text in side.columns[named[0]]]
    if tidy := tidied(list(dict.fromkeys(given))):
        given = [tidy.get(label, label) for label in given]
        side.notes.append(f"Padding and Unicode forms make no new class, as in {min(tidy)!a}.")
    if odd := placeholders_among(given):
        found = f"Rows whose label is {listed(odd)}: {sum(map(odd.__contains__, given))}."
        if options.skip_incomplete:
            given = ["" if label in odd else label for label in given]
            side.notes.append(f"{found} It is taken as missing.")
        else:
            side.notes.append(f"{found} It is a class; --skip-incomplete takes it as missing.")
    for row, (node, label) in enumerate(zip(side.nodes, given, strict=True)):
        if node >= 0 and label:
            if labels[node] not in (None, label):
                raise InputError(
                    f"{side.place(row)}: {graph.node_ids[node]!r} is {label!r} here and "
                    f"{labels[node]!r} above. A node has one label for all times; keep one."
                )
            labels[node] = label
    if not any(labels):
        raise InputError(f"{side.table.name}: {side.table.title(named[0])!r} holds no label.")
    if twins := lookalikes(filter(None, dict.fromkeys(labels))):
        side.notes.append(f"Labels are exact text, so {twins[0]!a} and {twins[1]!a} differ.")
    if None in labels:
        side.notes.append(f"Nodes with no label: {labels.count(None)}.")
    side.announce(f"{side.table.title(named[0])!r} as the label")
    return labels


def read_features(source: Any, graph: TemporalGraph, options: Options) -> Floats:
    """T x N x D. Rows of one node that fall in one snapshot are averaged."""
    side = _join(source, "features", graph, options)
    time = side.time
    taken = _feature_columns(side, time)
    shape = (graph.num_snapshots, graph.num_nodes, len(taken))
    if not 0 < shape[0] * shape[1] * shape[2] <= MAX_FEATURE_VALUES:
        raise InputError(
            f"{side.table.name}: {shape[0]:,} snapshots x {shape[1]:,} nodes x {shape[2]:,} "
            f"features must make 1 to {MAX_FEATURE_VALUES:,} values. Change --bin or the columns."
        )
    values = _numbers(side, taken, options)
    moments, snapshots = np.zeros((2, len(values)), dtype=np.int64)
    if time is not None:
        moments, snapshots = _snapshots(side, time, graph, options)
    rows = _distinct_rows(side, moments, values)
    rows = rows[snapshots[rows] >= 0]
    length = 1 if time is None else graph.num_snapshots
    cells = snapshots[rows] * graph.num_nodes + side.nodes[rows]
    counts = np.bincount(cells, minlength=length * graph.num_nodes)
    if not counts.all():
        t, node = divmod(int(counts.argmin()), graph.num_nodes)
        raise InputError(
            f"{side.table.name} has no row for {graph.node_ids[node]!r}"
            f"{f' in snapshot {t}' * (time is not None)}; {(counts == 0).sum():,} such rows are "
            f"missing. Add them: features are never made up. {side.absent}".rstrip()
        )
    if counts.max() > 1:
        side.notes.append("A node's rows within one snapshot are averaged.")
    sums = np.zeros((len(counts), len(taken)))
    np.add.at(sums, cells, values[rows])
    titles = [side.table.title(i) for i in taken]
    shown = f"{titles}" if len(titles) <= 5 else f"{len(titles)} columns from {titles[0]!r}"
    side.announce(f"{shown} as features, {'fixed' if time is None else 'changing'} in time")
    return np.broadcast_to((sums / counts[:, None]).reshape(length, *shape[1:]), shape)


def _feature_columns(side: _Joined, time: int | None) -> list[int]:
    """Those with a number. A label among the features would give its own prediction away."""
    others = {i: side.table.title(i) for i in side.columns if i != time}
    taken = [
        i
        for i, title in others.items()
        if any(map(is_number, side.columns[i])) and names.squashed(title) not in ("label", "class")
    ]
    if left := [title for i, title in others.items() if i not in taken]:
        side.notes.append(f"Columns left out for holding labels or no number: {left}.")
    return taken


def _numbers(side: _Joined, taken: list[int], options: Options) -> Floats:
    def place(cell: int) -> str:
        column, row = divmod(cell, len(side.nodes))
        return f"{side.place(row)}, {side.table.title(taken[column])}"

    texts = [text for i in taken for text in side.columns[i]]
    decimal = side.table.borrowed_decimal(options.decimal)
    values = as_floats(plain_numbers(texts, place, decimal, semicolons=side.table.semicolons))
    return values.reshape(len(taken), -1).T


def _distinct_rows(side: _Joined, moments: Ints, values: Floats) -> Ints:
    """One row for each node and time, in an order that does not depend on the file's."""
    rows = np.lexsort((moments, side.nodes))
    rows = rows[side.nodes[rows] >= 0]
    repeats = (np.diff(side.nodes[rows]) == 0) & (np.diff(moments[rows]) == 0)
    clashes = rows[1:][repeats & np.diff(values[rows], axis=0).any(axis=1)]
    if len(clashes):
        raise InputError(
            f"{side.place(clashes.min())}: an earlier row gives this node other features. Keep "
            "one, or tell them apart by one column named t."
        )
    return np.delete(rows, np.flatnonzero(repeats) + 1)


def _snapshots(
    side: _Joined, column: int, graph: TemporalGraph, options: Options
) -> tuple[Ints, Ints]:
    """Each row's rank in time, and its snapshot or -1. The scale that covers more is taken."""
    table, length = side.table, graph.num_snapshots
    bins = graph.bins or Bins.numbered(length)
    decimal = table.borrowed_decimal(options.decimal)
    spelling = Spelling(options.time_format, decimal, table.title(column), table.semicolons)
    times, numbers = parse_either_way(side.columns[column], side.place, spelling, bins)
    readings = {}
    if times.dates == bins.dates:
        readings["on the graph's scale"] = bins.snapshots_of(bins.locate(times.ticks, times.scale))
    if numbers.are_integers:
        readings["snapshot numbers from 0"] = numbers.ticks
    inside = {
        meaning: np.where((found >= 0) & (found < length), found, -1).astype(np.int64)
        for meaning, found in readings.items()
    }
    covered = {meaning: len(set(found.tolist()) - {-1}) for meaning, found in inside.items()}
    if not any(covered.values()):
        raise InputError(f"{table.name}: no time is within the graph's. Write them as its edges'.")
    # Where both cover the graph, the file is taken to share the time scale of the edges.
    meaning = max(covered, key=covered.__getitem__)
    snapshots = inside[meaning][times.codes]
    side.notes.append(f"The times in {table.title(column)!r} are {meaning}.")
    if outside := int((snapshots < 0).sum()):
        side.notes.append(f"Rows left out for being in no snapshot: {outside}.")
    return np.unique(times.ticks, return_inverse=True)[1][times.codes], snapshots


def _join(source: Any, part: str, graph: TemporalGraph, options: Options) -> _Joined:
    ids = _ids_of(graph)
    with open_side_table(source, part, ids, options) as table:
        cells = table.take(range(table.width), None)

    def place(row: int) -> str:
        return place_of(table, cells, row)

    columns = [list(column) for column in cells.columns]
    if not any(columns):
        raise InputError(f"{table.name} has no rows of data.")
    key, rivals = _id_column(table, columns, ids)
    refuse_rounded(columns[key], place)
    left_out = {key, *rivals, *names.unnamed(table.header or ())}
    kept = {i: column for i, column in enumerate(columns) if i not in left_out}
    given = [node if node in ids.position else node.strip() for node in columns[key]]
    meant = matches(given, ids.position)
    given = [meant.get(node, node) for node in given]
    nodes = np.array([ids.position.get(node, _ABSENT) for node in given], dtype=np.int64)
    if (nodes == _ON_BOTH_SIDES).any():
        row = int(nodes.argmin())
        raise InputError(
            f"{place(row)}: {given[row]!r} is both a source and a target, which are separate "
            f"here. Write {' or '.join(prefix + given[row] for prefix in SIDE_PREFIXES)}."
        )
    if not (nodes >= 0).any():
        raise InputError(
            f"{table.name}: no value of {table.title(key)!r} is a node, such as "
            f"{list(graph.node_ids[:3])}. Ids are exact text; name their column 'id'."
        )
    notes = [f"The ids are in {table.title(key)!r}.", *table.notes, *cells.notes]
    if meant:
        notes.append(
            f"Ids that name a node but for spaces or Unicode form: {len(meant)}, such as "
            f"{next(iter(meant))!a}."
        )
    note = ""
    if absent := [node for node in given if node not in ids.position]:
        note = f"Rows left out for naming no node: {len(absent)}, such as {absent[0]!r}."
        notes.append(note)
    return _Joined(table, kept, nodes, place, notes, note)


def _id_column(table: Table, columns: list[list[str]], ids: _Ids) -> tuple[int, list[int]]:
    """The column that names the nodes, and those that hold other ids, such as row numbers."""
    header = table.header or []
    named = names.usual_ids(header) if len(header) > 2 else names.usual_ids(header)[:1]
    candidates = named or [int(len(header) > 2 and bool(names.usual_times(header[:1])))]
    has_index = 0 in names.unnamed(header) and all(map(str.isdecimal, columns[0]))
    if has_index and not named and len(header) > 2:
        candidates = [0, 1]
    found = {i: len(ids.bare_ids.intersection(map(bare, columns[i]))) for i in candidates}
    key = max(candidates, key=found.__getitem__)
    for rival in candidates:
        if 2 * found[rival] > found[key] and columns[rival] != columns[key]:
            one, other = sorted((key + 1, rival + 1))
            raise InputError(
                f"{table.name}: column {one} or {other} could hold the ids. Name that one 'id', "
                "and remove the other if it holds row numbers."
            )
    return key, named


def _ids_of(graph: TemporalGraph) -> _Ids:
    position = {node: index for index, node in enumerate(graph.node_ids)}
    plain: dict[str, int] = {}
    for node, index in position.items() if has_side_prefixes(graph) else ():
        own = node.partition(":")[2]
        plain[own] = _ON_BOTH_SIDES if own in plain else index
    return _Ids(plain | position)


@contextmanager
def open_side_table(
    source: Any, part: str, expected: Expected, options: Options
) -> Iterator[Table]:
    if is_instance(source, "pandas", "DataFrame"):
        yield frame_table(source, f"The DataFrame of {part}")
    elif isinstance(source, str | os.PathLike):
        with open_table(file_at(Path(source)), expected, replace(options, sheet=None)) as table:
            yield table
    else:
        raise InputError(f"The {part} must be a path or a DataFrame, not {type(source).__name__}.")
