"""Typesetting a paper's table, with booktabs and nothing else."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import floor, log10
from numbers import Integral
from statistics import median

from tggbench.errors import InputError
from tggbench.report.exports import LATEX_ARROWS, latex_text
from tggbench.report.grid import Column, Entry, Grid
from tggbench.report.wording import MODE_TITLES, listed

_MAX_DECIMALS = 12


def as_latex(grid: Grid, columns: int, decimals: int | None, label: str | None) -> str:
    if not isinstance(columns, Integral) or columns < 1:
        raise InputError(f"columns is a whole number from 1, not {columns!r}.")
    if decimals is not None and not (
        isinstance(decimals, Integral) and 0 <= decimals <= _MAX_DECIMALS
    ):
        raise InputError(f"decimals is a whole number up to {_MAX_DECIMALS}, not {decimals!r}.")
    if label is not None and not re.fullmatch(r"[\w:.-]+", str(label), re.ASCII):
        raise InputError(
            f"A label holds letters, digits and _:.-, as tab:main does, not {label!r}."
        )
    lines = [r"% Needs \usepackage{booktabs}"]
    for number, part in enumerate(_parts(grid, columns), 1):
        lines += _table(grid, part, decimals, label and label + f"-{number}" * (number > 1))
    return "\n".join(lines)


def _parts(grid: Grid, most: int) -> Iterator[list[Column]]:
    """As many whole scores to a table as fit. A score that is too wide is split evenly."""
    width = len(grid.scores[0])
    if width <= most:
        for start in range(0, len(grid.scores), step := most // width):
            yield [column for score in grid.scores[start : start + step] for column in score]
    else:
        count = -(-width // most)
        for score in grid.scores:
            yield from (score[i * width // count : (i + 1) * width // count] for i in range(count))


class _Notes:
    """Gives each note a letter when it is first met. A digit would read as a power."""

    def __init__(self) -> None:
        self._letters: dict[str, str] = {}

    def marks(self, notes: Iterable[str]) -> str:
        letters = sorted({*map(self._letter, notes)}, key=lambda letter: (len(letter), letter))
        return rf"\textsuperscript{{{','.join(letters)}}}" if letters else ""

    def _letter(self, note: str) -> str:
        repeats, place = divmod(len(self._letters), 26)
        return self._letters.setdefault(note, chr(ord("a") + place) * (repeats + 1))

    def __iter__(self) -> Iterator[str]:
        for note, letter in self._letters.items():
            yield rf"\textsuperscript{{{letter}}}{latex_text(note)}"


def _table(
    grid: Grid, columns: Sequence[Column], decimals: int | None, label: str | None
) -> Iterator[str]:
    counts = Counter(_fits(entry) for column in columns for entry in column.entries)
    fits = max((n for n in counts if n > 1), key=lambda n: (counts[n], n), default=None)
    said = [[_said(entry, fits) for entry in column.entries] for column in columns]
    # What holds for a whole column or line is marked once, at its head.
    by_column = [_shared(column) for column in said]
    by_line = [_shared(line) for line in zip(*said, strict=True)]
    places = [_decimals(column) if decimals is None else decimals for column in columns]

    notes = _Notes()
    for model in grid.models:
        notes.marks(model.given)
    heads = [notes.marks([*c.notes, *s]) for c, s in zip(columns, by_column, strict=True)]

    yield r"\begin{table*}"
    yield rf"\caption{{{_caption(grid, columns)}}}" + rf"\label{{{label}}}" * bool(label)
    yield r"\centering\footnotesize\setlength{\tabcolsep}{3pt}\smallskip"
    yield rf"\begin{{tabular}}{{@{{}}l*{{{len(columns)}}}{{r@{{}}l}}@{{}}}}"
    yield r"\toprule"
    yield from _headings(columns, heads)
    for index, model in enumerate(grid.models):
        if index == 0 or model.is_control != grid.models[index - 1].is_control:
            yield r"\midrule"
        own = [note for note in by_line[index] if any(note not in each for each in by_column)]
        title = latex_text(model.title)
        cells = [rf"\textit{{{title}}}" if model.is_control else title]
        cells[0] += notes.marks([*model.given, *own])
        for column, its_notes, shared, digits in zip(columns, said, by_column, places, strict=True):
            left = [note for note in its_notes[index] if note not in [*shared, *own]]
            cells.append(_value(column.entries[index], digits) + notes.marks(left))
        yield _line(cells)
    yield r"\bottomrule"
    yield r"\end{tabular}\par\smallskip"
    yield r"\begin{minipage}{\linewidth}\scriptsize"
    yield from _remarks(grid, columns, fits)
    yield from notes
    yield r"\end{minipage}"
    yield "\\end{table*}\n"


def _fits(entry: Entry) -> int:
    return len(entry.estimate.values) if entry.estimate else 0


def _said(entry: Entry, usual_fits: int | None) -> list[str]:
    is_unusual = _fits(entry) > 1 and _fits(entry) != usual_fits
    return [*entry.notes, *[f"Over {_fits(entry)} fits."] * is_unusual]


def _shared(notes: Sequence[list[str]]) -> list[str]:
    return [note for note in notes[0] if all(note in others for others in notes)]


def _decimals(column: Column) -> int:
    """Three, unless the typical value is then left with under two digits, or over four."""
    sizes = [abs(entry.estimate.mean) for entry in column.entries if entry.estimate]
    typical = median([size for size in sizes if round(size, _MAX_DECIMALS)] or [1])
    power = floor(log10(typical))
    return min(_MAX_DECIMALS, max(0, min(3, 3 - power), 1 - power))


def _value(entry: Entry, decimals: int) -> str:
    """Two cells, so that the means line up whether or not they have a spread."""
    if entry.estimate is None:
        return "-- & "
    mean = f"{entry.estimate.mean:z.{decimals}f}".replace("-", "$-$")
    spread = entry.estimate.spread
    beside = "" if spread is None else rf"{{\tiny$\pm${spread:.{decimals}f}}}"
    return (rf"\textbf{{{mean}}}" if entry.is_best else mean) + f" & {beside}"


def _headings(columns: Sequence[Column], marks: Sequence[str]) -> Iterator[str]:
    """Datasets under each score or, with one dataset, scores under it."""
    is_one_dataset = all(column.comparison is columns[0].comparison for column in columns)
    start, groups, rules = 2, [], []
    for _, members in groupby(columns, key=lambda column: is_one_dataset or column.score):
        first, *others = members
        width = 2 * (1 + len(others))
        title = latex_text(first.dataset_title) if is_one_dataset else _score(first)
        groups.append(rf"\multicolumn{{{width}}}{{c}}{{{title}}}")
        rules.append(rf"\cmidrule(l){{{start}-{start + width - 1}}}")
        start += width
    yield _line(["", *groups])
    yield "".join(rules)
    titles = [
        _stacked(c.score_title) + LATEX_ARROWS[c.direction]
        if is_one_dataset
        else _stacked(c.dataset_title)
        for c in columns
    ]
    cells = (
        rf"\multicolumn{{2}}{{c}}{{\begin{{tabular}}[b]{{@{{}}c@{{}}}}{title}{mark}\end{{tabular}}}}"
        for title, mark in zip(titles, marks, strict=True)
    )
    yield _line(["Model", *cells])


def _score(column: Column) -> str:
    return latex_text(column.score_title) + LATEX_ARROWS[column.direction]


def _stacked(title: str) -> str:
    r"""On two lines if it is long, broken as near its middle as it allows.

    >>> print(_stacked("England Covid"), _stacked("privacy/copied"), _stacked("High A"))
    England\\Covid privacy/\\copied High A
    """
    breaks = [found.end() for found in re.finditer(r"[ /_](?=.)", title)]
    if len(title) <= 10 or not breaks:
        return latex_text(title)
    at = min(breaks, key=lambda place: abs(2 * place - len(title)))
    return rf"{latex_text(title[:at].rstrip())}\\{latex_text(title[at:])}"


def _caption(grid: Grid, columns: Sequence[Column]) -> str:
    scores = listed(dict.fromkeys(latex_text(column.score_title) for column in columns))
    return f"{MODE_TITLES[grid.mode]}: {scores}."


def _remarks(grid: Grid, columns: Sequence[Column], fits: int | None) -> Iterator[str]:
    if fits is None:
        yield "Each value is from one fit, which gives no spread, so no best is marked."
    else:
        yield rf"Mean $\pm$ standard deviation over {fits} fits."
        if any(_fits(entry) == 1 for column in columns for entry in column.entries):
            yield "A value with no spread is from one fit, and no model is marked best against it."
        yield (
            "Bold marks a model that leads every other shown by more than their two deviations "
            "together."
        )
    if any(model.is_control for model in grid.models):
        yield "Controls are in italics, and never compete."
    if any(column.direction != "neither" for column in columns):
        yield "An arrow points the better way."
    if grid.mode == "one-step":
        yield "Each snapshot was drawn given the real one before it."
    if any(model.given for model in grid.models):
        yield "What a model is given, it takes from the original and does not learn."
    protocols = sorted({column.comparison.terms["protocol"] for column in columns})
    yield f"Scored with tggbench, protocol {listed(protocols)}."


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
