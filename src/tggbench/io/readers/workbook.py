"""Tables in .xlsx workbooks."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from tggbench.errors import InputError, unknown_name
from tggbench.io.parsing.options import Options
from tggbench.io.parsing.text_table import OPENING_ROWS, Comment, Expected, Row, Table, find_table
from tggbench.io.readers.markup import ENTITIES_REFUSED
from tggbench.io.readers.typed import text_of

WORKBOOK_MEMBER = "xl/workbook.xml"
_MAX_ROWS = 2**20  # of a sheet, in every spreadsheet
_EXACT_DIGITS = 15


@contextmanager
def workbook_table(path: Path, expected: Expected, options: Options) -> Iterator[Table]:
    """The size of the archive must have been checked."""
    import openpyxl  # type: ignore[import-untyped]

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # on styles and extensions
        with _reading(path):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            sheet = _sheet(path, book.worksheets, expected, options)
            name = f"{path}, sheet {sheet.title!r}" if len(book.worksheets) > 1 else str(path)
            yield find_table(name, _padded(_rows(path, sheet)), expected, "row")


def _sheet(path: Path, sheets: list[Any], expected: Expected, options: Options) -> Any:
    named = {sheet.title: sheet for sheet in sheets}
    if options.sheet in named:
        return named[options.sheet]
    if options.sheet is not None and not options.columns.borrowed:
        raise InputError(f"{path}: {unknown_name('sheet', options.sheet, named)}")
    tables = [
        title
        for title, sheet in named.items()
        if sheet.sheet_state == "visible"
        and any(len(r) >= expected.min_width for _, r in islice(_rows(path, sheet), OPENING_ROWS))
    ]
    if len(tables) > 1 or not sheets:
        raise InputError(
            f"{path} has tables on the sheets {tables}. Choose the edge list with --sheet NAME, "
            "or save the one that is meant as a file of its own."
        )
    return named[tables[0]] if tables else sheets[0]


def _rows(path: Path, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # the stated ones are often wrong, and would cut rows off
    with _reading(path):
        for number, row in enumerate(sheet.iter_rows(), 1):
            if number > _MAX_ROWS:
                raise ValueError("a sheet has too many rows")
            cells = [_text(cell) for cell in row]
            while cells and not cells[-1].strip():
                cells.pop()
            if len(cells) == 1 and cells[0].startswith(("#", "%")):
                yield number, Comment(cells[0])
            elif cells:
                yield number, cells


def _padded(rows: Iterator[Row]) -> Iterator[Row]:
    """Give all rows one width. Later cells beyond it have no heading, so they are never taken."""
    opening = list(islice(rows, OPENING_ROWS))
    width = max((len(cells) for _, cells in opening), default=0)
    for part in (opening, rows):
        for number, cells in part:
            if not isinstance(cells, Comment):
                cells = cells[:width] + [""] * (width - len(cells))
            yield number, cells


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":  # an error, such as #N/A, is a missing value
        return ""
    text = text_of(value)
    if cell.data_type == "n" and text.isdigit():
        if re.fullmatch("0+", cell.number_format):
            return text.zfill(len(cell.number_format))  # the number 7, shown as 007
        if isinstance(value, float) and len(text) > _EXACT_DIGITS:
            return f"{value:.{_EXACT_DIGITS}E}"  # rounded, and so flagged if it is an id
    return text


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    from defusedxml import DefusedXmlException  # type: ignore[import-untyped]

    try:
        yield
    except Exception as error:  # openpyxl raises errors of every kind on a damaged file
        cause = error.__cause__ or error
        if isinstance(cause, DefusedXmlException):
            raise InputError(f"{path} {ENTITIES_REFUSED}") from error
        raise InputError(f"Cannot read {path} as a workbook: {cause}. Save it again.") from error
