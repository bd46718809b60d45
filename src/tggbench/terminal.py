"""Tables for the terminal. Text is never read as markup, and numbers are never cut short."""

from collections.abc import Collection, Mapping, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

_PADDING = 3


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def format_score(value: float | None, spread: float | None = None) -> str:
    """
    >>> format_score(1200.284), format_score(0.25, 0.0123), format_score(3e-16), format_score(None)
    ('1200', '0.25 ±0.012', '0', '-')
    """
    if value is None:
        return "-"
    text = f"{value:.0f}" if abs(value) >= 1000 else f"{round(value, 12):.4g}"
    return text if spread is None else f"{text} ±{round(spread, 12):.2g}"


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print words, wrapping them as needed."""
    table = _table(title, header, rows)
    table.columns[0].no_wrap = True
    Console().print(table)


def print_numbers(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print a table in which only the headings wrap. Each further part repeats the first column."""
    console = Console()
    columns = zip(header, *rows, strict=True)
    widths = [max(map(cell_len, [*heading.split(), *cells])) for heading, *cells in columns]
    parts = [[0, 1]]
    for index in range(2, len(header)):
        if sum(widths[i] + _PADDING for i in parts[-1]) + widths[index] > console.width:
            parts.append([0])
        parts[-1].append(index)
    for part in parts:
        table = _table(title, [header[i] for i in part], [[row[i] for i in part] for row in rows])
        for column, index in zip(table.columns, part, strict=True):
            column.width = widths[index]
        console.print(table)


def print_scores(
    title: str, columns: Sequence[tuple[str, Mapping[str, str]]], better_high: Collection[str] = ()
) -> None:
    """Print a row for each score and a column for each graph, in as many parts as must be."""
    if not columns:
        return
    console = Console()
    names = {name: name + " ↑" * (name in better_high) for _, cells in columns for name in cells}
    room = console.width - max(map(cell_len, names.values())) - _PADDING
    parts: list[list[tuple[str, Mapping[str, str]]]] = []
    used = room
    for heading, cells in columns:
        width = max(map(cell_len, [printable(heading), *cells.values()])) + _PADDING
        if used + width > room:
            parts.append([])
            used = 0
        parts[-1].append((heading, cells))
        used += width
    for part in parts:
        rows = [[names[name], *(cells.get(name, "-") for _, cells in part)] for name in names]
        table = _table(title, ["score", *(heading for heading, _ in part)], rows)
        table.columns[0].no_wrap = True
        for column in table.columns[1:]:
            column.justify = "right"
        console.print(table)


def _table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    print(f"\n{printable(title)}")
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in header:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
