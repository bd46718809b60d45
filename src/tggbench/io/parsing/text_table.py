"""A table of text, whatever file it came from, and where in that file it begins."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile
from typing import Any, Protocol, TypeAlias

import numpy as np

from tggbench.arrays import Ints
from tggbench.errors import InputError
from tggbench.io.parsing.names import is_jodie, usual_times
from tggbench.io.parsing.numbers import is_number
from tggbench.io.parsing.texts import chained
from tggbench.io.parsing.times import is_time

OPENING_ROWS = 40
SAMPLE_ROWS = 2000
_MAX_TITLES = 10
_LONG_NUMBER = 9  # digits, as in a Unix time


class EmptyTableError(InputError):
    """In a folder, such a file is a snapshot with no edge."""


class Comment(list[str]):
    """A line that starts with # or %. It has cells only if it could be a row, as ``#tag,ann,3``."""

    def __init__(self, text: str, cells: Iterable[str] = ()) -> None:
        super().__init__(cells)
        self.text = text


class Block(list[str]):
    """Many plain lines of one width, which are split only on demand. It has the first's cells."""

    def __init__(
        self,
        cells: Iterable[str],
        columns: Callable[[Sequence[int]], Sequence[Sequence[str]]],
        rows: Iterator["Row"],
    ) -> None:
        super().__init__(cells)
        self.columns, self.rows = columns, rows


Row = tuple[int, list[str]]
"""A line number and cells."""
Lines: TypeAlias = Sequence[Any] | Ints


@dataclass(frozen=True)
class Cells:
    """Some columns of a table. ``lines`` gives each row's line, if its file has lines."""

    columns: list[Sequence[str]]
    lines: Lines | None = None
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str] | None
    sample: list[list[str]]
    """The first rows, if they are needed to tell what the columns hold."""
    take: Callable[[Sequence[int], int | None], Cells]
    """Reads the columns at some positions, once. The second argument is the time's position."""
    unit: str = "row"
    comments: Sequence[str] = ()
    delimiter: str = ""
    """Empty if the cells have types."""
    nodes: Sequence[str] = ()
    """Those that a graph declares, with an edge or not."""
    directed: bool | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def width(self) -> int:
        return len(self.sample[0] if self.header is None else self.header)

    @property
    def semicolons(self) -> bool:
        return self.delimiter == ";"

    def borrowed_decimal(self, decimal: str | None) -> str | None:
        """Another file's decimal comma must not turn a typed 1.125 into 1125."""
        return decimal if self.delimiter else None

    def title(self, position: int) -> str:
        """How a notice names a column."""
        name = self.header[position].strip() if self.header else ""
        return name or f"column {position + 1}"


class Expected(Protocol):
    """What tells a table's header and data from the other lines of its file."""

    @property
    def min_width(self) -> int: ...
    def is_header(self, cells: Sequence[str]) -> bool: ...
    def is_data(self, cells: Sequence[str]) -> bool: ...


def find_table(name: str, rows: Iterator[Row], expected: Expected, unit: str = "line") -> Table:
    """Pass over comments and titles, and see whether the table has a header."""
    opening = list(islice(rows, SAMPLE_ROWS))
    comments = [cells.text for _, cells in opening if isinstance(cells, Comment)]
    header, start = _find_header(opening, expected)
    notes = []
    if header is not None and any(not isinstance(row[1], Comment) for row in opening[: start - 1]):
        notes.append(f"The header is on {unit} {opening[start - 1][0]}; all above it is left out.")
    body = opening[start:]
    if header is None:
        body, notes = _without_numbering(body, unit)
    usual = _usual_rows(body) or [row for row in body if row[1] and header is None]
    if header is None and not usual:
        raise EmptyTableError(f"{name} is empty{', but for comments' * bool(comments)}.")
    if header is None:
        shapes = [_first_of_full_width(usual, expected)]
    else:
        shapes = [(opening[start - 1][0], header)]
        shapes += [row for row in usual[:1] if _may_differ(header, row[1])]
    width = len(shapes[0][1])
    sample = [cells for _, cells in usual if len(cells) == width]
    while header is None and width > expected.min_width and not any(r[-1] for r in sample):
        sample, width = [cells[:-1] for cells in sample], width - 1

    def take(positions: Sequence[int], time: int | None) -> Cells:
        every: Iterable[Row] = chain(body, _whole_if_fitting(rows, len(shapes[0][1])))
        if _has_no_marked_ids(sample):
            every = _commented_out(every, has_header=header is not None)
        return _take(f"{name}, {unit}", every, shapes, positions, time)

    return Table(name, header, sample, take, unit, comments, notes=notes)


def _whole_if_fitting(rows: Iterable[Row], width: int) -> Iterator[Row]:
    """A block of another width needs a look at each row."""
    for row in rows:
        if isinstance(block := row[1], Block) and len(block) != width:
            yield from block.rows
        else:
            yield row


def _usual_rows(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if not isinstance(row[1], Comment)]


def _without_numbering(rows: list[Row], unit: str) -> tuple[list[Row], list[str]]:
    """Leave out the 0,1,2 that pandas writes over unnamed columns, if it cannot be a row."""
    usual = _usual_rows(rows)
    if len(usual) < 2:
        return rows, []
    (line, first), below = usual[0], [cells for _, cells in usual[1:]]
    numbers = first if first[0] else first[1:]
    if len(numbers) < 3 or numbers != list(map(str, range(len(numbers)))):
        return rows, []
    is_unlike = len(below) > 1 and any(
        all(len(cell) >= _LONG_NUMBER for cell in column) or not any(map(is_number, column))
        for column in zip(*below, strict=False)
    )
    if first[0] and not is_unlike:
        return rows, [f"The first {unit} is read as a row; remove it if it numbers the columns."]
    return [row for row in rows if row[0] != line], [
        f"The column numbers on {unit} {line} are left out."
    ]


def _has_no_marked_ids(sample: list[list[str]]) -> bool:
    has_marks = any(cell.startswith(("#", "%")) for cells in sample for cell in cells)
    return bool(sample) and not has_marks and all(is_number(cells[0]) for cells in sample)


def _commented_out(rows: Iterable[Row], *, has_header: bool) -> Iterator[Row]:
    """Among rows that start with a number, ``#1 2 3`` is a comment, as is any above them all."""
    is_inside = has_header
    for line, cells in rows:
        if type(cells) is not Comment:
            is_inside = True
        elif cells and (not is_inside or is_number(cells[0].lstrip("#%"))):
            cells = Comment(cells.text)
        yield line, cells


def _find_header(rows: list[Row], expected: Expected) -> tuple[list[str] | None, int]:
    """The header, if there is one, and the index of the row after it."""
    usual = _usual_rows(rows)[:OPENING_ROWS]
    if not usual:
        return None, 0
    with_data: list[list[str]] = []
    for row in usual:
        if expected.is_header(row[1]):
            if _are_titles(with_data, row[1]) and not _is_title(row, usual, expected):
                return row[1], rows.index(row) + 1
        elif _filled(row[1]) >= expected.min_width and expected.is_data(row[1]):
            with_data.append(row[1])
    first = _first_of_full_width(usual, expected)
    for above, (_, cells) in reversed(list(enumerate(rows[: rows.index(usual[0])]))):
        assert isinstance(cells, Comment)
        for names in _names_in(cells):
            if len(names) == len(first[1]) and expected.is_header(names):
                return names, above + 1
    return (None, 0) if expected.is_data(first[1]) else (first[1], rows.index(first) + 1)


def _are_titles(lines: list[list[str]], header: list[str]) -> bool:
    """A title may hold a number, but a line that fills the header's columns is a row."""
    times = usual_times(header)
    full = [len(cells) for cells in lines if _filled(cells) >= _filled(header)]
    has_time = any(
        len(cells) == len(header) and is_time(cells[i]) for cells in lines for i in times
    )
    is_a_block = len(lines) > _MAX_TITLES or len(set(full)) < len(full)
    return not (has_time or is_a_block or len(header) in full)


def _is_title(row: Row, rows: list[Row], expected: Expected) -> bool:
    """The words of "Calls from Ann to Bob by date" read as a header, but so do those below."""
    below = (cells for line, cells in rows if line > row[0])
    others = takewhile(lambda cells: not expected.is_data(cells), below)
    return any(len(cells) != len(row[1]) and expected.is_header(cells) for cells in others)


def _first_of_full_width(rows: list[Row], expected: Expected) -> Row:
    """The first row that looks like part of the table, and not like a title."""
    opening = rows[:OPENING_ROWS]
    [(width, _)] = Counter(len(cells) for _, cells in reversed(opening)).most_common(1)
    wide = (
        row
        for row in opening
        if len(row[1]) >= min(width, expected.min_width)
        and _filled(row[1]) > 1
        and (len(row[1]) == width or expected.is_data(row[1]))
    )
    return next(wide, rows[0])


def _names_in(comment: Comment) -> Iterator[list[str]]:
    text = comment.text.lstrip("#%").strip()
    yield from (re.split(r"\s*[,;\t]\s*", text), text.split(), list(comment))


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _may_differ(header: list[str], cells: list[str]) -> bool:
    """Whether rows may have another length than the header: by a last separator, or as JODIE's."""
    if is_jodie(header):
        return len(cells) >= len(header) - 1
    return not any(header[len(cells) :]) and not any(cells[len(header) :])


def _take(
    place: str, rows: Iterable[Row], shapes: list[Row], positions: Sequence[int], time: int | None
) -> Cells:
    model_line, model = shapes[0]
    widths = {len(cells) for _, cells in shapes if len(cells) > max(positions)}
    columns: list[list[str]] = [[] for _ in positions]
    appends = [(column.append, at) for column, at in zip(columns, positions, strict=True)]
    lines: list[int] = []
    parts: list[tuple[Lines, Sequence[Sequence[str]]]] = []
    skipped, kept = [], []
    for line, cells in rows:
        if type(cells) is Block:
            split = cells.columns(positions)
            parts.append((np.array(lines, np.int64), [column.copy() for column in columns]))
            parts.append((np.arange(line, line + len(split[0])), split))
            lines.clear()
            for column in columns:
                column.clear()
            continue
        if type(cells) is Comment:
            is_inside = bool(lines or parts)
            if len(cells) not in widths or not _is_row(cells, time, is_inside=is_inside):
                skipped.append(line)
                continue
            kept.append(line)
        elif len(cells) != len(model) and not (len(cells) in widths and _may_differ(model, cells)):
            model_line, model = shapes[-1] if is_jodie(model) else shapes[0]
            raise InputError(
                f"{place} {line}: {len(cells)} fields, where line {model_line} has {len(model)}. "
                "Mend the row, quote a value that holds the separator, or start a comment with #."
            )
        for append, at in appends:
            append(cells[at])
        lines.append(line)
    if not parts:
        return Cells([*columns], lines, _comment_notes(skipped, kept))
    numbers, split_parts = zip(*parts, (np.array(lines, np.int64), columns), strict=True)
    whole = [chained(column) for column in zip(*split_parts, strict=True)]
    return Cells(whole, np.concatenate(numbers), _comment_notes(skipped, kept))


def _is_row(comment: Comment, time: int | None, *, is_inside: bool) -> bool:
    """For a line with the table's width. Within the table, one with no spaces is a broken row."""
    return time is None or is_time(comment[time]) or (is_inside and " " not in comment.text)


def _comment_notes(skipped: list[int], kept: list[int]) -> list[str]:
    notes = []
    if skipped:
        notes.append(f"Comment lines left out: {len(skipped)}, from line {skipped[0]}.")
    if kept:
        notes.append(
            f"Rows that start with # or % and are read as data: {len(kept)}, from line {kept[0]}. "
            "A space after the mark makes a comment."
        )
    return notes
