"""Write the docs' tables and the headline figure from the files in paper/results.

A table goes between the lines ``<!-- table: NAME ARGUMENTS -->`` and ``<!-- end -->`` of a page,
and NAME is a function in tables.py. Each dataset's page is written whole.
"""

import argparse
import contextlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import figure
import tables
from collect import collect_analyses, collect_dataset
from study import DATASETS, Study

from tggbench.errors import InputError
from tggbench.experiments.params import read_params
from tggbench.io.storage.files import write_text

PAPER = Path(__file__).parent
DOCS = PAPER.parent / "docs"
FIGURE = DOCS / "results/headline.svg"
_PAGES = (
    "../README.md",
    "results.md",
    *(f"results/{n}.md" for n in ("ranking", "claims", "budgets")),
)
_BLOCK = re.compile(r"(<!-- table: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
_SECTIONS = {
    "full": "Full series",
    "one-step": "One step ahead",
    "untrained": "Untrained networks",
    "controls": "Controls",
}
_OPENING = """\
# {title}

Every [score](../scores.md) on [`{name}`](../datasets.md), written by `make results` from
`paper/results/{name}.json`. [The results](../results.md#reading-the-tables) say how to read them.
Here an untrained network can take the lead too. A model that
[has no result](budgets.md#missing-results) has no column.
"""


def pages(study: Study) -> Iterator[tuple[Path, str]]:
    def block(found: re.Match[str]) -> str:
        name, *arguments = found[2].split()
        return f"{found[1]}\n{getattr(tables, name)(study, *arguments)}\n\n{found[3]}"

    for path in (DOCS / page for page in _PAGES):
        yield path, _BLOCK.sub(block, path.read_text(encoding="utf-8"))
    for name, title in DATASETS.items():
        sections = (f"\n## {h}\n\n{tables.scores(study, name, p)}\n" for p, h in _SECTIONS.items())
        yield (
            DOCS / f"results/{name}.md",
            _OPENING.format(title=title, name=name) + "".join(sections),
        )


def collect() -> None:
    """For a study whose cells DVC computed, as on a cluster. Otherwise run.py has done this."""
    with contextlib.chdir(PAPER):
        params = read_params()
        for dataset in params.grid.datasets:
            collect_dataset(params, dataset)
        collect_analyses(params)


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--collect", action="store_true", help="first take what `make paper` made")
    choice.add_argument("--check", action="store_true", help="only fail if one is out of date")
    arguments = parser.parse_args()
    if arguments.collect:
        collect()
    study = Study()
    stale = {
        path: text
        for path, text in pages(study)
        if not path.exists() or path.read_text(encoding="utf-8") != text
    }
    if not figure.is_current(FIGURE, points := figure.points_of(study)):
        stale[FIGURE] = figure.as_svg(points)
    if arguments.check and stale:
        return (
            f"Out of date: {', '.join(path.name for path in stale)}. Run python paper/publish.py."
        )
    for path, text in stale.items():
        write_text(path, text)
    return None


if __name__ == "__main__":
    try:
        sys.exit(main())
    except InputError as error:
        sys.exit(f"Error: {error}")
