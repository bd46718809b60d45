"""Write the tables of README.md and docs/results.md from the files in paper/results.

A table goes between the lines ``<!-- table: NAME ARGUMENTS -->`` and ``<!-- end -->``, and NAME is
a function in tables.py.
"""

import argparse
import json
import re
import sys
from pathlib import Path

import tables
from study import ANALYSES, RESULTS_FOLDER, Study

from tggbench.errors import InputError
from tggbench.experiments import layout
from tggbench.io.storage.files import write_text
from tggbench.io.storage.results import RESULTS
from tggbench.report.records import Fields
from tggbench.results import OK, SKIPPED

PAPER = Path(__file__).parent
PAGES = (PAPER.parent / "README.md", PAPER.parent / "docs/results.md")
_BLOCK = re.compile(r"(<!-- table: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)


def collect() -> None:
    """Split the summary of `make paper` into a small file for each dataset."""
    summary = RESULTS.read_json(PAPER / layout.TIMED_RESULTS)
    if any(result["state"] not in (OK, SKIPPED) for result in summary["results"]):
        raise InputError("Some cells failed. Run `make paper` again, which says why.")
    results = [_without_bulk(result) for result in summary["results"] if result["state"] == OK]
    for dataset in dict.fromkeys(result["dataset"] for result in results):
        _write(dataset, results=[result for result in results if result["dataset"] == dataset])
    _write(ANALYSES, results=[], analyses=[a for a in summary["analyses"] if a["state"] == OK])


def filled(text: str, study: Study) -> str:
    def block(found: re.Match[str]) -> str:
        name, *arguments = found[2].split()
        return f"{found[1]}{getattr(tables, name)(study, *arguments)}\n{found[3]}"

    return _BLOCK.sub(block, text)


def _without_bulk(result: Fields) -> Fields:
    """A portrait draws real snapshots, which are not ours to publish."""
    details = {name: part for name, part in result["details"].items() if name != "portrait"}
    return {key: value for key, value in result.items() if key != "curves"} | {"details": details}


def _write(name: str, **lists: list[Fields]) -> None:
    """One record to a line, so that a change reads well in git."""
    fields = [f'"format": "{RESULTS.name}", "version": {RESULTS.version}']
    for key, records in lists.items():
        lines = ",\n".join(json.dumps(record, separators=(",", ":")) for record in records)
        fields.append(f'"{key}": [\n{lines}\n]')
    write_text(RESULTS_FOLDER / f"{name}.json", f"{{{', '.join(fields)}}}\n")


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--collect", action="store_true", help="first take what `make paper` made")
    choice.add_argument("--check", action="store_true", help="only fail if a table is out of date")
    arguments = parser.parse_args()
    if arguments.collect:
        collect()
    study = Study()
    for page in PAGES:
        before = page.read_text(encoding="utf-8")
        if (text := filled(before, study)) != before:
            if arguments.check:
                return f"The tables of {page.name} are out of date. Run python paper/publish.py."
            write_text(page, text)
    return None


if __name__ == "__main__":
    try:
        sys.exit(main())
    except InputError as error:
        sys.exit(f"Error: {error}")
