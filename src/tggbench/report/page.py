"""Putting the page together, and writing it with its tables."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from tggbench.errors import InputError
from tggbench.io.storage.files import atomic_path, require_writable
from tggbench.metrics.groups import built_in_scores
from tggbench.report import exports, wording
from tggbench.report.comparisons import Comparison, Row, comparisons_of, spelt_out
from tggbench.report.findings import Finding
from tggbench.report.glance import Ranking, rankings_of
from tggbench.report.records import Fields, checked_outcomes, checked_results
from tggbench.report.tables import Table, tables_of
from tggbench.report.untested import untested
from tggbench.report.verdicts import verdict
from tggbench.results import Outcome, Result
from tggbench.terminal import printable

if TYPE_CHECKING:
    from tggbench.report.figures import Figures

_PRIVATE = "Private: do not share"
_EXPORTS = {"csv": exports.as_csv, "md": exports.as_markdown, "tex": exports.as_latex}


@dataclass(frozen=True)
class _Section:
    comparison: Comparison
    heading: str
    rankings: list[Ranking]
    verdicts: list[tuple[Row, list[Finding]]]
    untested: list[str]
    tables: list[Table]
    figures: "Figures"


def require_page_name(page: Path) -> None:
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so its name must end in .html, unlike {page}.")


def report_paths(path: str | os.PathLike[str]) -> list[Path]:
    """Check that a report can be written. Call it before slow work.

    Args:
        path: The page, whose name must end in ``.html``.

    Returns:
        The four files that ``write_report`` would write.

    Raises:
        InputError: The name is wrong, or one of the files cannot be written.

    Examples:
        >>> from tggbench.report import report_paths
        >>> [path.name for path in report_paths("study.html")]
        ['study.html', 'study.tables.csv', 'study.tables.md', 'study.tables.tex']
    """
    page = Path(path)
    require_page_name(page)
    # Not report.csv, which may well be the graph that the report is about.
    paths = [page, *(page.with_suffix(f".tables.{extension}") for extension in _EXPORTS)]
    for each in paths:
        require_writable(each)
    return paths


def write_report(
    results: Sequence[Result | Fields],
    path: str | os.PathLike[str],
    *,
    datasets: Mapping[str, Outcome | Fields] | None = None,
) -> list[Path]:
    """Write the report as one HTML page, with its tables beside it.

    Args:
        results: Each a ``Result``, or its fields as plain JSON.
        path: The page, whose name must end in ``.html``.
        datasets: The ``state`` and ``reason`` of each dataset, so that the page can name those left
            out.

    Returns:
        Four paths: the page, and its tables as CSV, Markdown and LaTeX.

    Raises:
        InputError: There are no results, one is malformed, or a file cannot be written.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> results = tggbench.compare(real, ["random"], metrics="temporal", controls=False)
        >>> page, *tables = tggbench.report.write_report(results, "report.html")
        >>> page.name, len(tables)
        ('report.html', 3)
    """
    paths = report_paths(path)
    comparisons = comparisons_of(checked_results(results))
    scored = {row.first.dataset for c in comparisons for row in c.rows if row.samples}
    missing = {
        name: outcome
        for name, outcome in checked_outcomes(datasets).items()
        if not outcome.is_ok and name not in scored
    }
    comparisons = [c for c in comparisons if c.dataset not in missing]
    headings = wording.without_folders([comparison.title for comparison in comparisons])
    sections = list(map(_section, comparisons, headings))
    if not sections and not missing:
        raise InputError("There are no results to report. Score at least one graph first.")

    tables = [table for section in sections for table in section.tables]
    beside = {printable(each.name): quote(os.fsencode(each.name)) for each in paths[1:]}
    page = template("page.html").render(
        sections=sections, missing=missing, beside=beside, private_remarks=()
    )
    texts = [page, *(export(tables) for export in _EXPORTS.values())]
    # All are whole before any replaces an older file, and the page goes last.
    with ExitStack() as written:
        for each, text in zip(paths, texts, strict=True):
            written.enter_context(atomic_path(each)).write_text(text, encoding="utf-8")
    return paths


def write_private_report(results: Sequence[Result], path: Path, remarks: Sequence[str]) -> None:
    """The page alone, marked as private, and readable only by its owner."""
    sections = [_section(c, _PRIVATE) for c in comparisons_of(checked_results(results))]
    page = template("page.html").render(
        sections=sections, missing={}, beside={}, private_remarks=remarks
    )
    with atomic_path(path) as temporary:
        temporary.chmod(0o600)
        temporary.write_text(page, encoding="utf-8")
    path.chmod(0o600)  # an older one may have been opened to others


def is_private_report(path: Path) -> bool:
    with path.open("rb") as file:
        return f"<title>tggbench report: {_PRIVATE}</title>".encode() in file.read(2000)


def _section(comparison: Comparison, heading: str) -> _Section:
    from tggbench.report.figures import figures_of  # Matplotlib takes a second to load

    rankings = list(rankings_of(comparison))
    best_first = [line.standing.row for ranking in rankings for line in ranking.models]
    return _Section(
        comparison,
        heading,
        rankings,
        [(row, verdict(comparison, row)) for row in best_first],
        list(untested(comparison)),
        list(tables_of(comparison)),
        figures_of(comparison),
    )


@cache
def template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("tggbench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "full_name": wording.full_name,
        "tuning": wording.tuning,
        "standing": exports.standing,
        "spelt_out": spelt_out,
    }
    return environment.get_template(
        name, None, {"arrows": exports.ARROWS, "declared": built_in_scores()}
    )
