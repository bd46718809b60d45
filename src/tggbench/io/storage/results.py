"""Every form in which results have been stored or printed, to and from ``Result``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from tggbench.errors import InputError
from tggbench.io.storage.formats import Format, parse_json
from tggbench.results import Analysis, Outcome, Record, Result

REMEDY = "Give the pipeline's results.json, or what `compare`, `evaluate` or `audit` --json prints."
_R = TypeVar("_R", bound=Record)
# A command prints once what its results share, where the pipeline repeats it in each.
_SHARED = {
    "protocol": "protocol",
    "dataset": "dataset",
    "settings": "evaluation",
    "data_hash": "data_hash",
    "versions": "versions",
}


@dataclass(frozen=True)
class RecordFile(Generic[_R]):
    """A format whose files hold one record."""

    format: Format
    kind: type[_R]

    def read(self, path: Path) -> _R:
        content = self.format.read_json(path)
        with self.format.reading(path):
            return self.kind.model_validate(content)

    def write(self, path: Path, record: _R) -> None:
        self.format.write_json(path, record.as_json())


STATUS = RecordFile(Format("tggbench-status", 1), Outcome)
CELL = RecordFile(Format("tggbench-cell", 1), Result)
ANALYSIS = RecordFile(Format("tggbench-analysis", 1), Analysis)
RESULTS = Format("tggbench-results", 1)


def printed_form(results: Sequence[Result], *, with_details: bool = False) -> dict[str, Any]:
    """What ``--json`` gives, for results on one original."""
    left_out = {*_SHARED.values(), "model", *([] if with_details else ["details"])}
    rows = [
        {"name": result.model} | result.model_dump(exclude_unset=True, exclude=left_out)
        for result in results
    ]
    return {key: getattr(results[0], name) for key, name in _SHARED.items()} | {"results": rows}


def read_document(path: Path) -> Any:
    try:
        return parse_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {REMEDY}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path} as JSON: {error}. {REMEDY}") from error


def fields_in(document: object) -> list[Any]:
    """The fields of each ``Result`` in a stored summary, or in what a command printed."""
    if not isinstance(document, dict) or not isinstance(rows := document.get("results"), list):
        raise InputError(f"It has no list of results. {REMEDY}")
    if "format" not in document:
        rows = [*rows, *more] if isinstance(more := document.get("more_random"), list) else rows
        return [_from_printed(document, row) if isinstance(row, dict) else row for row in rows]
    if document["format"] != RESULTS.name:
        raise InputError(f"It is a {document['format']!r} file. {REMEDY}")
    if isinstance(document.get("version"), str):
        raise InputError(f"Its version must be a number, not {document['version']!r}.")
    if document.get("version") not in range(1, RESULTS.version + 1):
        raise InputError(
            f"It has version {document.get('version')!r}, and this release reads up to "
            f"{RESULTS.version}. Upgrade tggbench."
        )
    return list(rows)


def _from_printed(document: Mapping[str, Any], row: Mapping[str, Any]) -> dict[str, Any]:
    shared = {name: document.get(key) for key, name in _SHARED.items()}
    shared |= {"seed": document.get("seed"), "model": row.get("name")}
    shared["dataset"] = shared["dataset"] or f"data {str(shared['data_hash'])[:8]}"
    given = {
        key: value for part in (shared, row) for key, value in part.items() if value is not None
    }
    return {"mode": None, "control": False} | given
