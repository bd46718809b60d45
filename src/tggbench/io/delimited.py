"""Edge lists in delimited text."""

import csv
import gzip
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from tggbench.errors import InputError
from tggbench.io.columns import COLUMN_NAMES, choose_columns
from tggbench.io.edgelist import EdgeList
from tggbench.io.times import parse_time

_DELIMITERS = ",\t; "
_NumberedRows = Iterator[tuple[int, list[str]]]


def read_delimited(path: Path, columns: Sequence[str] | None = None) -> EdgeList:
    """Read UTF-8 text, gzipped or not."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            return parse_delimited(str(path), file, columns)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}.") from error


def parse_delimited(name: str, text: Iterable[str], columns: Sequence[str] | None) -> EdgeList:
    rows = _numbered_rows(name, iter(text))
    try:
        first_line, first = next(rows)
    except StopIteration:
        raise InputError(f"{name} is empty.") from None
    if _is_data(first, columns):
        rows = chain([(first_line, first)], rows)
        columns = columns or ("1", "2", "3")
    source, target, time = choose_columns(name, first, columns)

    sources, targets, times, lines = [], [], [], []
    for line, row in rows:
        if len(row) != len(first):
            raise InputError(
                f"{name}, line {line}: {len(row)} fields, where line {first_line} has "
                f"{len(first)}. Mend the row, or quote a value that holds the separator."
            )
        sources.append(row[source])
        targets.append(row[target])
        times.append(row[time])
        lines.append(line)
    return EdgeList(name, sources, targets, times, lines)


def refuse_padded_twins(rows: EdgeList) -> None:
    """Ids are kept exactly, so a stray space would silently split a node in two."""
    spelling: dict[str, str] = {}
    for column in (rows.sources, rows.targets):
        for node in dict.fromkeys(column):
            twin = spelling.setdefault(node.strip(), node)
            if twin != node:
                raise InputError(
                    f"{rows.place(column.index(node))}: the ids {node!r} and {twin!r} differ "
                    "only by spaces. Remove the spaces, or rename one of them."
                )


def _is_data(first: list[str], columns: Sequence[str] | None) -> bool:
    """A first row is data if a time stands where the time belongs, unless columns are named."""
    if columns is None:
        return len(first) == len(COLUMN_NAMES) and parse_time(first[2]) is not None
    if not all(column.isdecimal() for column in columns):
        return False
    return int(columns[2]) <= len(first) and parse_time(first[int(columns[2]) - 1]) is not None


def _numbered_rows(name: str, text: Iterator[str]) -> _NumberedRows:
    opening = []
    for line in text:
        opening.append(line)
        if line.strip():
            break
    else:
        return
    delimiter = next(
        (mark for mark in _DELIMITERS if len(_split(opening[-1], mark)) >= len(COLUMN_NAMES)), ","
    )
    lines: Iterable[str] = chain(opening, text)
    if delimiter == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for row in reader:
            if any(row):
                yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {start}: {error}. Check the row's quotes.") from None


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []
