"""Result records: reading either kind of JSON, and checking what the report relies on."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias, TypeVar

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError, model_validator

from tggbench.errors import InputError, without_quoted
from tggbench.io.storage.formats import RESULTS
from tggbench.terminal import printable

Record: TypeAlias = dict[str, Any]

_T = TypeVar("_T")
_REMEDY = "Give the pipeline's results.json, or the output of `evaluate --json` or `audit --json`."

_Text = Annotated[str, AfterValidator(printable)]
_Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-1e100, le=1e100)]
_Count = Annotated[int, Field(ge=0, le=10**15)]
_Node = Annotated[int, Field(ge=0, lt=1000)]


class Sketch(BaseModel):
    """One snapshot of a portrait. ``shown`` holds the first ends of its edges, then the second."""

    time: _Count
    nodes: _Count
    edges: _Count
    shown: tuple[list[_Node], list[_Node]]

    @model_validator(mode="after")
    def _has_whole_edges(self) -> Self:
        if len(self.shown[0]) != len(self.shown[1]):
            raise ValueError("an edge lacks an end")
        return self


class Portrait(BaseModel):
    """What ``metrics.portrait`` gives."""

    length: _Count = Field(ge=1)
    window: _Count = Field(ge=1)
    levels: tuple[_Number, _Number, _Number]
    lines: dict[str, list[list[_Number]]]
    snapshots: list[Sketch]

    @model_validator(mode="after")
    def _has_whole_lines(self) -> Self:
        points = -(-self.length // self.window)
        for name, lines in self.lines.items():
            if [len(line) for line in lines] not in ([points], [points] * 3):
                raise ValueError(f"{name!r} must have 1 or 3 lines of {points} points")
        return self


class _Portraits(BaseModel):
    original: Portrait | None = None
    generated: Portrait | None = None


class _Histogram(BaseModel):
    histogram: list[_Count] | None = Field(default=None, min_length=20, max_length=20)


class _Details(BaseModel):
    portrait: _Portraits = _Portraits()
    nndr: _Histogram = Field(default=_Histogram(), alias="privacy/nndr_dtw")
    nndr_features: _Histogram = Field(default=_Histogram(), alias="privacy/nndr_dtw_features")


class _Tuning(BaseModel):
    trials: _Count | None = None
    objective: _Text | None = None
    seconds: _Number | None = None


class Outcome(BaseModel):
    state: _Text = "ok"
    reason: Annotated[_Text, AfterValidator(without_quoted)] | None = None

    @property
    def is_ok(self) -> bool:
        return self.state == "ok"


class Result(Outcome):
    """One sample of one generator, or one file of the user's. None stands for unknown."""

    dataset: _Text
    model: _Text
    mode: Literal["full", "one-step"] | None
    control: bool
    seed: int | None = None
    fit_seed: int | None = None
    generator: _Text | None = None
    settings: dict[str, Any] | None = None
    keeps_node_ids: bool | None = None
    tuned: _Tuning | None = None
    reading: dict[str, Any] = {}
    data_hash: _Text | None = None
    protocol: int | None = None
    evaluation: dict[str, Any] = {}
    versions: dict[_Text, _Text] = {}
    cost: dict[str, _Number | None] = {}
    scores: dict[_Text, _Number | None] = {}
    reasons: dict[_Text, _Text] = {}
    notes: dict[_Text, _Text] = {}
    values: dict[_Text, dict[str, _Number | None]] = {}
    details: _Details = _Details()

    @model_validator(mode="after")
    def _is_traceable(self) -> Self:
        if self.is_ok and not (self.scores and self.data_hash and self.protocol is not None):
            raise ValueError("a success needs its scores, data_hash and protocol")
        return self


_RESULT_LIST = TypeAdapter(list[Result])
_OUTCOMES = TypeAdapter(dict[_Text, Outcome])


def checked_results(records: Iterable[Record]) -> list[Result]:
    return _checked(_RESULT_LIST, list(records), "results")


def checked_outcomes(datasets: object) -> dict[str, Outcome]:
    return _checked(_OUTCOMES, datasets or {}, "datasets")


def records_of(document: object) -> list[Record]:
    """The records in the pipeline's summary, or in what ``evaluate`` or ``audit`` printed."""
    if not isinstance(document, dict) or not isinstance(rows := document.get("results"), list):
        raise InputError(f"It has no list of results. {_REMEDY}")
    if "format" not in document:
        rows = [_record_of(document, row) if isinstance(row, dict) else row for row in rows]
    elif document["format"] != RESULTS.name:
        raise InputError(f"It is a {document['format']!r} file. {_REMEDY}")
    elif document.get("version") not in range(1, RESULTS.version + 1):
        raise InputError(
            f"It has version {document.get('version')!r}, and this release reads up to "
            f"{RESULTS.version}. Upgrade tggbench."
        )
    checked_results(rows)
    return list(rows)


def read_results(paths: Iterable[str | os.PathLike[str]]) -> tuple[list[Record], dict[str, Record]]:
    """The records in these files, and what became of each dataset of a pipeline."""
    records: list[Record] = []
    datasets: dict[str, Record] = {}
    for path in map(Path, paths):
        try:
            document = json.loads(path.read_bytes())
            records += records_of(document)
            checked_outcomes(document.get("datasets"))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. {_REMEDY}") from error
        except InputError as error:
            raise InputError(f"Cannot read {path}. {error}") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"Cannot read {path} as JSON: {error}. {_REMEDY}") from error
        datasets |= document.get("datasets") or {}
    return records, datasets


def _record_of(document: Record, row: Record) -> Record:
    """A command prints once what its rows share, where the pipeline repeats it in each."""
    shared = {key: document.get(key) for key in ("protocol", "data_hash", "seed", "versions")}
    shared |= {
        "dataset": document.get("dataset") or f"data {str(document.get('data_hash'))[:8]}",
        "evaluation": document.get("settings"),
        "model": row.get("name"),
    }
    given = {
        key: value for part in (shared, row) for key, value in part.items() if value is not None
    }
    return {"mode": None, "control": False} | given


def _checked(adapter: TypeAdapter[_T], content: object, field: str) -> _T:
    try:
        return adapter.validate_python(content)
    except ValidationError as error:
        problem = error.errors()[0]
        place = printable(".".join(map(str, [field, *problem["loc"]])))
        message = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"At {place}: {message}. {_REMEDY}") from None
