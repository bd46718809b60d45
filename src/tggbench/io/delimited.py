"""Edge lists in delimited text."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from tggbench.errors import InputError
from tggbench.io.columns import COLUMN_NAMES, Columns
from tggbench.io.edgelist import EdgeList

_DELIMITERS = ",\t; "
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")


def read_delimited(path: Path, columns: Columns) -> EdgeList:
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


def parse_delimited(name: str, text: Iterable[str], columns: Columns) -> EdgeList:
    delimiter, lines_of_text = _with_delimiter(iter(text))
    rows = _numbered_rows(name, lines_of_text, delimiter)
    try:
        first_line, first = next(rows)
    except StopIteration:
        raise InputError(f"{name} is empty.") from None
    (source, target, time), is_data = columns.in_first_row(name, first)
    if is_data:
        rows = chain([(first_line, first)], rows)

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
    edges = EdgeList(name, sources, targets, times, lines)
    if delimiter == ";":
        _refuse_grouped_digits(edges)
    return edges


def _refuse_grouped_digits(edges: EdgeList) -> None:
    """Where spreadsheets separate by semicolons, they also write 1500 as 1.500."""
    dotted = [text for text in dict.fromkeys(edges.time_texts) if "." in text]
    if dotted and all(map(_GROUPED_DIGITS.fullmatch, dotted)):
        raise InputError(
            f"{edges.place(edges.time_texts.index(dotted[0]))}: the point in {dotted[0]!r} may "
            "mark decimals or thousands. Remove thousands marks, or separate columns by commas."
        )


def _with_delimiter(text: Iterator[str]) -> tuple[str, Iterable[str]]:
    """The first delimiter that splits the first line in three, and all the lines."""
    opening = []
    for line in text:
        opening.append(line)
        if line.strip():
            break
    first = opening[-1] if opening else ""
    fitting = (mark for mark in _DELIMITERS if len(_split(first, mark)) >= len(COLUMN_NAMES))
    return next(fitting, ","), chain(opening, text)


def _numbered_rows(
    name: str, lines: Iterable[str], delimiter: str
) -> Iterator[tuple[int, list[str]]]:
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
