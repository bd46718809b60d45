"""Tables in delimited text."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from operator import ge

from tggbench.errors import InputError
from tggbench.io.parsing.layouts import konect_kind
from tggbench.io.parsing.numbers import is_number
from tggbench.io.parsing.options import Options
from tggbench.io.parsing.text_table import (
    OPENING_ROWS,
    SAMPLE_ROWS,
    Block,
    Comment,
    Expected,
    Row,
    Table,
    find_table,
)
from tggbench.io.parsing.times import is_time
from tggbench.io.readers.blocks import is_plain, split_plain
from tggbench.io.readers.packing import File
from tggbench.io.storage.spreadsheets import SPREADSHEET_ERROR
from tggbench.progress import progress

_DELIMITERS = "\t;, "
_WESTERN = "windows-1252"
_GUESSED = "The text is taken as Windows-1252; --encoding names another."
# A mark that is glued to a word, as in #python, may be the start of an id.
_COMMENT = re.compile(r"[#%]+(\s|$|\w+:\s)")
_OPENING_LINES = 500
BLOCK_SIZE = 2**22
_LONG_FILE = 2**25
_Rows = Generator[Row, None, int]
"""It returns the number of the last line that it read."""


@contextmanager
def text_table(file: File, expected: Expected, options: Options) -> Iterator[Table]:
    encoding = _encoding(file, options.encoding)
    is_guess = encoding == _WESTERN and options.encoding is None
    if is_guess and _is_mixed_or_binary(file):
        raise _neither(file)
    with (
        file.open() as stream,
        io.TextIOWrapper(stream, encoding, newline="") as lines,
    ):
        try:
            opening = list(islice(lines, _OPENING_LINES))
            delimiter = (
                "," if options.verbatim else _delimiter(opening, expected, options.delimiter)
            )
            rows = _rows_and_blocks(file, opening, lines, delimiter, verbatim=options.verbatim)
            with closing(rows):
                table = replace(find_table(file.name, rows, expected), delimiter=delimiter)
                table.notes.extend([_GUESSED] * is_guess)
                yield table
        except UnicodeError:
            if encoding == "utf-8" and options.encoding is None:
                raise _neither(file) from None
            raise InputError(
                f"{file.name} is not {encoding} text. Save it as CSV in UTF-8, or give --encoding."
            ) from None


def parse_table(name: str, lines: Iterator[str], expected: Expected) -> Table:
    opening = list(islice(lines, _OPENING_LINES))
    delimiter = _delimiter(opening, expected, "")
    rows = _rows(name, chain(opening, lines), delimiter)
    return replace(find_table(name, rows, expected), delimiter=delimiter)


def _rows_and_blocks(
    file: File, opening: list[str], stream: io.TextIOWrapper, delimiter: str, *, verbatim: bool
) -> Generator[Row, None, None]:
    """After the rows that show a table's layout, plain stretches of a long file come whole."""
    rows = partial(_rows, file.name, delimiter=delimiter, verbatim=verbatim)
    number = yield from rows(chain(opening, stream), most=SAMPLE_ROWS)
    done, is_long = 0, file.size >= _LONG_FILE
    bar = progress(f"Reading {file.name}, MiB", None if file.is_unpacked else file.size >> 20)
    with bar if is_long else nullcontext(lambda *_: None) as show:
        while text := stream.read(BLOCK_SIZE) + stream.readline():
            each = partial(_rows_of, text, partial(rows, number=number, rest=stream))
            done += len(text)
            show(done >> 20, "")
            cells = _first_cells(text, delimiter) if done >= BLOCK_SIZE else []
            if cells and is_plain(text, delimiter, len(cells)):
                columns = partial(split_plain, text, delimiter, len(cells))
                yield number + 1, Block(cells, columns, each())
                number += text.count("\n")
            else:
                number = yield from each()


def _rows_of(text: str, rows: Callable[[Iterable[str]], _Rows]) -> _Rows:
    return (yield from rows(io.StringIO(text, newline="")))


def _first_cells(text: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return _split_quoted([text[: text.find("\n") + 1]], delimiter)[0]
    return []


def _encoding(file: File, given: str | None) -> str:
    """Unicode shows itself. Other text is in the ``given`` encoding, or else Windows-1252."""
    # Beautiful Soup does not know UTF-16 that has no byte order mark.
    if (shown := json.detect_encoding(file.head())) != "utf-8":
        return shown
    # A sample, since a file may hold gigabytes, and a later stray byte is refused when it is read.
    with file.open() as stream:
        batches = iter(lambda: stream.read(BLOCK_SIZE) + stream.readline(), b"")
        rows = chain.from_iterable(io.BytesIO(batch) for batch in batches if not batch.isascii())
        odd = b"".join(islice((row for row in rows if not row.isascii()), None if given else 500))
    if not odd:
        return shown
    from bs4.dammit import UnicodeDammit  # a fifth of a second

    # Latin-1 fits any bytes, so no detector that happens to be installed is ever asked.
    found = UnicodeDammit(b" " + odd, [shown, "latin-1"]).original_encoding
    return shown if found == shown else given or _WESTERN


def _is_mixed_or_binary(file: File) -> bool:
    """Nearly any bytes pass for Windows-1252, where a row in UTF-8 would split an id in two."""
    with file.open() as stream:
        has_utf8 = not all(line.decode(errors="ignore").isascii() for line in stream)
    return has_utf8 or b"\0" in file.head()


def _neither(file: File) -> InputError:
    with file.open() as stream:
        bad = (
            n for n, line in enumerate(stream, 1) if line.decode(errors="ignore").encode() != line
        )
        return InputError(
            f"{file.name}, line {next(bad, 1)}: this is neither UTF-8 nor Windows-1252 text. Save "
            "it as CSV in UTF-8, or give --encoding."
        )


def _delimiter(lines: list[str], expected: Expected, usual: str) -> str:
    """The one that gives a known header, or else rows of one width that hold a time."""
    if konect_kind(lines) and "," not in lines[-1]:
        return " "  # KONECT mixes spaces and tabs
    trials = {mark: _trial(lines, mark) for mark in _DELIMITERS}
    if expected.min_width == 1:  # a line that nothing splits is one id, spaces and all
        shown = (m for m in _DELIMITERS[:-1] if _fit(trials[m], 2)[0] > 0.5)
        return next(shown, " " if ["id", "side"] in trials[" "] else "\t")
    for mark, rows in trials.items():
        for row, below in zip(rows, [*rows[1:], None], strict=False):
            if len(row) < expected.min_width:
                continue
            if expected.is_header(row) and (mark != " " or len(below or row) == len(row)):
                return mark
            if expected.is_data(row):
                break
    fits = {mark: _fit(rows, expected.min_width) for mark, rows in trials.items()}
    if usual.strip(" ") and fits[usual][0] == 1:
        return usual
    # Names and dates hold spaces, so spaces come last. Only edge lists must hold a time.
    enough = (0.5, expected.min_width > 2)
    likely = [m for m in _DELIMITERS[:-1] if all(map(ge, fits[m], enough))]
    best = max(likely or _DELIMITERS, key=fits.__getitem__)
    if best == "," and fits[" "][0] == 1 and all(map(is_number, chain(*trials[" "]))):
        return " "  # the commas are decimal marks
    is_one_column = 2 * sum(len(row) == 1 for row in trials[best]) > len(trials[best])
    if best == " " and expected.min_width == 2 and is_one_column:
        return ","  # a few names hold spaces
    return best if fits[best][0] else ","


def _trial(lines: list[str], delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    marked: list[list[str]] = []
    with suppress(InputError):
        for _, cells in _rows("", lines, delimiter):
            if delimiter == " " and any(cell.endswith((",", ";")) for cell in cells[:-1]):
                cells = cells[:1]
            (marked if isinstance(cells, Comment) else rows).append(cells)
            if len(rows) == OPENING_ROWS:
                break
    return rows or marked


def _fit(rows: list[list[str]], min_width: int) -> tuple[float, bool]:
    """The share of rows that have the commonest width, and whether one of them holds a time."""
    widths = Counter(len(row) for row in rows if len(row) >= min_width)
    if not widths:
        return 0, False
    [(width, count)] = widths.most_common(1)
    return count / len(rows), any(is_time(c) for row in rows if len(row) == width for c in row)


def _rows(
    name: str,
    text: Iterable[str],
    delimiter: str,
    *,
    verbatim: bool = False,
    number: int = 0,
    rest: Iterable[str] = (),
    most: int = -1,
) -> _Rows:
    """Up to ``most`` rows after line ``number``. A quoted cell may run on into ``rest``."""
    lines = iter(text)
    while most and (line := next(lines, None)) is not None:
        number += 1
        stripped = line.strip()
        if not stripped or (number == 1 and stripped[:-1] == "sep="):  # a hint to Excel
            continue
        if not verbatim and stripped[0] in "#%" and not re.match(SPREADSHEET_ERROR, stripped):
            most -= 1
            yield number, _comment(line, delimiter)
            continue
        start = number
        if '"' in line:
            try:
                cells, more = _split_quoted(chain([line], lines, rest), delimiter)
            except csv.Error as error:
                raise InputError(f"{name}, line {start}: {error}. Check its quotes.") from None
            number += more
        else:
            cells = _split(line, delimiter)
        if any(cells):
            most -= 1
            yield start, cells
    return number


def _comment(line: str, delimiter: str) -> Comment:
    text = line.strip()
    if not _COMMENT.match(text):
        with suppress(csv.Error):
            cells = _split_quoted([line], delimiter)[0] if '"' in line else _split(line, delimiter)
            return Comment(text, cells)
    return Comment(text)


def _split(line: str, delimiter: str) -> list[str]:
    """As the csv module splits a line that has no quotes, in less time."""
    if delimiter == " ":
        return [cell for cell in line.strip().replace("\t", " ").split(" ") if cell]
    cells = line.rstrip("\r\n").split(delimiter)
    return [cell.lstrip(" ") for cell in cells] if " " in line else cells


def _split_quoted(lines: Iterable[str], delimiter: str) -> tuple[list[str], int]:
    """One row, and the number of lines that it takes after the first."""
    if delimiter == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    return next(reader), reader.line_num - 1
