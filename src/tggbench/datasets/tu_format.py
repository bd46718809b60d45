"""Folders in the text format of TUDataset's temporal sets (Oettershagen et al., SDM 2020)."""

import gzip
import logging
import re
import zlib
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

import numpy as np

from tggbench.arrays import Ints, offsets_of
from tggbench.errors import InputError
from tggbench.kernel.collection import Collection

log = logging.getLogger(__name__)

PARTS = ("A", "edge_attributes", "graph_indicator", "graph_labels", "node_labels")
# pandas may write 3 as 3.0 and NumPy as 3.000e+00, but 3.000 may be three thousand.
_NUMBER = re.compile(r"[-+]?(\d{1,18}(\.0)?|\d(\.\d+)?[eE]\+?(0?\d|1[0-7]))", re.ASCII)
_SEPARATOR = re.compile(r"\s*[,;]\s*|\s+")


def files_in(folder: Path) -> tuple[str, dict[str, Path]]:
    """The name of the set in a folder, and the file of each part. Node labels are optional."""
    names = {path.name.rpartition("_A.txt")[0] for path in folder.glob("[!.]*_A.txt*")}
    if len(names) != 1:
        raise InputError(
            f"{folder} must hold one set, with files such as NAME_A.txt, but holds {len(names)}."
        )
    name, files = names.pop(), {}
    for part in PARTS:
        plain = folder / f"{name}_{part}.txt"
        if found := [path for path in (plain, plain.with_suffix(".txt.gz")) if path.is_file()]:
            files[part] = found[0]
        elif part != "node_labels":
            raise InputError(f"There is no file {plain}, which the set needs.")
    return name, files


def read_collection(name: str, files: Mapping[str, Path]) -> Collection:
    classes = _table(files["graph_labels"], 1)[:, 0]
    graph_of = _ids(files["graph_indicator"], 1, len(classes), "graph")[:, 0]
    ends = _ids(files["A"], 2, len(graph_of), "node")
    times = _table(files["edge_attributes"], 1)
    _require_lines(files["edge_attributes"], len(times), files["A"], len(ends))
    for row in np.flatnonzero(graph_of[ends[:, 0]] != graph_of[ends[:, 1]])[:1]:
        raise InputError(
            f"{files['A']}, line {row + 1}: these nodes lie in different graphs, according to "
            f"{files['graph_indicator'].name}. Node ids count from 1 across the whole set."
        )
    events = _undirected(np.column_stack([ends, times]))
    events = events[np.argsort(graph_of[events[:, 0]], kind="stable")]
    graphs = np.split(events, offsets_of(graph_of[events[:, 0]], len(classes))[1:-1])
    if empty := sum(not len(graph) for graph in graphs):
        log.warning("%s: %d of the %d graphs have no edges.", name, empty, len(graphs))
    changes = None
    if "node_labels" in files:
        lines = _lines(files["node_labels"])
        _require_lines(files["node_labels"], len(lines), files["graph_indicator"], len(graph_of))
        changes = _label_changes(files["node_labels"], lines, int(times.min()))
    return Collection(name, tuple(graphs), classes, changes)


def _undirected(rows: Ints) -> Ints:
    """An event for each pair of opposite rows and for each row without one, in order of time."""
    is_backward = rows[:, 0] > rows[:, 1]
    rows[:, :2].sort(axis=1)
    order = np.lexsort((rows[:, 1], rows[:, 0], rows[:, 2]))
    rows = rows[order]
    starts = np.flatnonzero(np.concatenate([[True], np.diff(rows, axis=0).any(axis=1)]))
    backward = np.add.reduceat(is_backward[order].astype(np.int64), starts)
    forward = np.diff(starts, append=len(rows)) - backward
    return np.repeat(rows[starts], np.maximum(forward, backward), axis=0)


def _label_changes(path: Path, lines: list[str], first_time: int) -> Ints:
    """A line is ``time, label`` pairs, or one label that never changes."""
    pairs = {}
    for node, line in enumerate(lines):
        if line not in pairs:
            numbers = _numbers(path, node, line)
            numbers = [first_time, *numbers] if len(numbers) == 1 else numbers
            if len(numbers) % 2 or numbers[::2] != sorted(numbers[::2]):
                raise InputError(
                    f"{path}, line {node + 1}: expected pairs 'time, label' in order of time, or "
                    f"one label, not {line!r}."
                )
            pairs[line] = list(zip(numbers[::2], numbers[1::2], strict=True))
    return np.array([(node, *pair) for node, line in enumerate(lines) for pair in pairs[line]])


def _ids(path: Path, width: int, count: int, kind: str) -> Ints:
    ids = _table(path, width)
    for row, column in np.argwhere((ids < 1) | (ids > count))[:1]:
        raise InputError(
            f"{path}, line {row + 1}: there is no {kind} {ids[row, column]}. "
            f"The set's {kind}s count from 1 to {count}."
        )
    return ids - 1


def _table(path: Path, width: int) -> Ints:
    lines = _lines(path)
    if all(lines):
        try:
            table = np.loadtxt(lines, np.int64, delimiter=",", comments=None, ndmin=2)
            if table.shape[1] == width:
                return table
        except ValueError:
            pass  # the slow way reads more spellings, and names the line
    rows = [_numbers(path, number, line) for number, line in enumerate(lines)]
    for number, row in enumerate(rows):
        if len(row) != width:
            raise InputError(
                f"{path}, line {number + 1}: expected {width} whole number{'s' * (width > 1)}, "
                f"not {lines[number]!r}."
            )
    return np.array(rows, dtype=np.int64)


def _numbers(path: Path, number: int, line: str) -> list[int]:
    fields = [field.strip('"') for field in _SEPARATOR.split(line.strip())]
    while len(fields) > 2 and not fields[-1]:
        fields.pop()  # a spreadsheet pads short lines
    for field in fields:
        if not _NUMBER.fullmatch(field) or Decimal(field) % 1:
            raise InputError(
                f"{path}, line {number + 1}: {field!r} is not a whole number. The format has no "
                "header and no blanks, and its times are steps."
            )
    return [int(Decimal(field)) for field in fields]


def _lines(path: Path) -> list[str]:
    """A line's number is an id, so only blank lines at the end can be passed over."""
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        lines = content.decode("utf-8-sig").rstrip().splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it in UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    if not lines:
        raise InputError(f"{path} is empty.")
    return lines


def _require_lines(path: Path, lines: int, other: Path, expected: int) -> None:
    if lines != expected:
        raise InputError(
            f"{path} has {lines} lines and {other.name} has {expected}. They must be as long."
        )
