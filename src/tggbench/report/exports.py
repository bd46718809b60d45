"""The tables as CSV, Markdown and LaTeX. Whatever a user wrote stays text in each."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from tggbench.io.storage.spreadsheets import as_text
from tggbench.report.comparisons import Row
from tggbench.report.tables import Cell, Table, failures_of
from tggbench.report.wording import counted, tuning

ARROWS = {"lower": "↓", "higher": "↑", "neither": ""}
_CSV_FIELDS = (
    *("section", "data_hash", "protocol", "mode", "model", "control", "tuned"),
    *("score", "better", "mean", "spread", "seeds", "best", "note"),
)
LATEX_ARROWS = {"lower": r" $\downarrow$", "higher": r" $\uparrow$", "neither": ""}
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # After a line break, these would be read as its arguments.
    | {character: "{" + character + "}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def as_csv(tables: Sequence[Table]) -> str:
    """A line for each cell at full precision, and one for each kind of failure."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _CSV_FIELDS, lineterminator="\n")
    writer.writeheader()
    for table in tables:
        for entry in _entries(table):
            writer.writerow({k: as_text(v) if isinstance(v, str) else v for k, v in entry.items()})
    return text.getvalue()


def as_markdown(tables: Sequence[Table]) -> str:
    return "\n".join(line for table in tables for line in _markdown_table(table))


def as_latex(tables: Sequence[Table]) -> str:
    lines = (line for table in tables for line in _latex_table(table))
    return "\n".join([r"% Needs \usepackage{booktabs,adjustbox}", *lines])


def latex_text(text: str) -> str:
    return text.translate(_LATEX)


def standing(row: Row) -> str:
    """What a column's heading says beside the name."""
    done, tried = len(row.samples), len(row.results)
    seeds = counted(done, "seed") if done == tried else f"{done} of {counted(tried, 'seed')}"
    parts = ["control" * row.first.control, "tuned" * bool(row.first.tuned)]
    return ", ".join(filter(None, [*parts, seeds if done else row.first.state]))


def _entries(table: Table) -> Iterator[dict[str, object]]:
    terms = table.comparison.terms
    for index, row in enumerate(table.rows):
        owner = {
            "section": table.comparison.title,
            "data_hash": terms.get("data hash"),
            "protocol": terms.get("protocol"),
            "mode": table.mode,
            "model": row.name,
            "control": row.first.control,
            "tuned": tuning(row),
        }
        for (state, reason), count in failures_of(row).items():
            yield owner | {"seeds": count, "note": f"{state}: {reason}"}
        for line in table.lines if row.samples else []:
            cell, estimate = line.cells[index], line.cells[index].estimate
            yield owner | {
                "score": line.score,
                "better": line.direction,
                "mean": estimate and estimate.mean,
                "spread": estimate and estimate.spread,
                "seeds": estimate and len(estimate.values),
                "best": cell.is_best,
                "note": " ".join(cell.notes),
            }


def _small_print(table: Table) -> list[str]:
    terms = "; ".join(f"{key} {value}" for key, value in table.comparison.stated_terms.items())
    return [
        "An arrow points the better way.",
        *table.remarks,
        *table.comparison.differences,
        *table.failures,
        *(f"({number}) {note}" for note, number in table.footnotes.items()),
        f"Scored with {terms}.",
    ]


def _marks(cell: Cell, footnotes: dict[str, int]) -> str:
    return ",".join(str(footnotes[note]) for note in cell.notes)


def _markdown(text: str) -> str:
    r"""
    >>> print(_markdown("a|b <i>*c*</i> link_auc"))
    a\|b \<i\>\*c\*\</i\> link_auc
    """
    # An underscore inside a word is plain text, and score names are full of them.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![a-z0-9])_|_(?![a-z0-9])", r"\\\g<0>", text)


def _markdown_table(table: Table) -> Iterator[str]:
    def joined(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    footnotes = table.footnotes
    yield f"## {_markdown(table.comparison.title)}: {table.title.lower()}\n"
    headings = (_markdown(f"{row.name} ({standing(row)})") for row in table.rows)
    yield joined(["score", *headings, "beside"])
    yield joined(["---", *["---:"] * len(table.rows), "---"])
    for line in table.lines:
        cells = []
        for cell in line.cells:
            value = " ± ".join(filter(None, cell.text))
            marks = f" ({_marks(cell, footnotes)})" if cell.notes else ""
            cells.append((f"**{value}**" if cell.is_best else value) + marks)
        name = f"{_markdown(line.score)} {ARROWS[line.direction]}".strip()
        yield joined([name, *cells, line.beside])
    # One paragraph, so that no text of a user's starts a line, where more signs are markup.
    yield f"\n{_markdown(' '.join(_small_print(table)))}\n"


def _latex_table(table: Table) -> Iterator[str]:
    def joined(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    footnotes = table.footnotes
    yield r"\begin{table*}\centering"
    yield rf"\caption{{{latex_text(table.comparison.title)}: {table.title.lower()}}}"
    yield r"\begin{adjustbox}{max width=\linewidth}"
    yield rf"\begin{{tabular}}{{l{'r' * len(table.rows)}l}}\toprule"
    yield joined(["score", *(latex_text(row.name) for row in table.rows), "beside"])
    yield joined(["", *(latex_text(standing(row)) for row in table.rows), ""])
    group = None
    for line in table.lines:
        if group != (group := line.group):
            yield r"\midrule"
        cells = []
        for cell in line.cells:
            value = r" $\pm$ ".join(filter(None, cell.text))
            marks = rf"\textsuperscript{{{_marks(cell, footnotes)}}}" if cell.notes else ""
            cells.append((rf"\textbf{{{value}}}" if cell.is_best else value) + marks)
        name = latex_text(line.score) + LATEX_ARROWS[line.direction]
        yield joined([name, *cells, line.beside])
    yield r"\bottomrule\end{tabular}\end{adjustbox}"
    yield rf"\par\smallskip\footnotesize {latex_text(' '.join(_small_print(table)))}"
    yield "\\end{table*}\n"
