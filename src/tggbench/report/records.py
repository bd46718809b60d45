"""Results as a report takes them: checked, since they may come from anyone's file."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias, TypeVar

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError, model_validator

from tggbench.errors import InputError, without_quoted
from tggbench.io.storage.results import REMEDY, fields_in, read_document
from tggbench.results import Budget, Declaration, Outcome, Record, Result
from tggbench.terminal import printable

Fields: TypeAlias = dict[str, Any]
"""A ``Result`` as JSON."""

_T = TypeVar("_T")
_Text = Annotated[str, AfterValidator(printable)]
_Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-1e100, le=1e100)]
_Count = Annotated[int, Field(ge=0, le=10**15)]
_Node = Annotated[int, Field(ge=0, lt=1000)]
_Share = Annotated[float, Field(ge=0, le=1)]
_SIX = Field(min_length=6, max_length=6)
_Grid = Annotated[list[Annotated[list[Annotated[int, Field(ge=0, lt=2**63)]], _SIX]], _SIX]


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


class BinWidth(BaseModel):
    size: _Number = Field(gt=0)
    unit: Literal["month", "day", "hour", "minute", "second", "time unit"]
    evenly: bool
    """No bin was dropped, so snapshots lie evenly in time."""

    def __str__(self) -> str:
        return f"{self.size:,.6g} {self.unit}{'s' * (self.size != 1)}"


class Portrait(BaseModel):
    """What ``metrics.fidelity.portrait`` gives."""

    length: _Count = Field(ge=1)
    window: _Count = Field(ge=1)
    bin: BinWidth | None = None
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


class Cells(BaseModel):
    """Shares on a logarithmic grid, from its cell ``first``."""

    first: int = Field(ge=-3000, le=3000)
    shares: list[_Share] = Field(min_length=1, max_length=3000)


class Histograms(BaseModel):
    """What ``metrics.interactions.histograms`` gives."""

    in_seconds: bool
    positive: Cells | None = None
    negative: Cells | None = None
    gaps: Cells | None = None
    reply: Cells | None = None
    hours: list[_Share] | None = Field(default=None, min_length=24, max_length=24)


class _BothHistograms(BaseModel):
    original: Histograms
    generated: Histograms


class MotifGrids(BaseModel):
    original: _Grid
    generated: _Grid


class _Details(BaseModel):
    portrait: _Portraits = _Portraits()
    interactions: _BothHistograms | None = None
    motifs: MotifGrids | None = None
    nndr: _Histogram = Field(default=_Histogram(), alias="privacy/nndr_dtw")
    nndr_features: _Histogram = Field(default=_Histogram(), alias="privacy/nndr_dtw_features")


class _Budget(Budget):
    trials: _Count | None = None
    objective: _Text | None = None
    seconds: _Number | None = None


class _Declaration(Declaration):
    meaning: _Text
    heading: _Text


class ShownOutcome(Outcome):
    state: _Text = "ok"
    reason: Annotated[_Text, AfterValidator(without_quoted)] | None = None


class Shown(ShownOutcome, Result):
    """A result whose text is safe to print, and whose numbers are safe to draw."""

    dataset: _Text
    model: _Text
    mode: Literal["full", "one-step"] | None
    control: bool
    generator: _Text | None = None
    tuned: _Budget | None = None
    data_hash: _Text | None = None
    interactions_hash: _Text | None = None
    versions: dict[_Text, _Text] = Field(default_factory=dict)
    cost: dict[str, _Number | None] = Field(default_factory=dict)
    scores: dict[_Text, _Number | None] = Field(default_factory=dict)
    reasons: dict[_Text, _Text] = Field(default_factory=dict)
    notes: dict[_Text, _Text] = Field(default_factory=dict)
    values: dict[_Text, dict[str, _Number | None]] = Field(default_factory=dict)
    declared: Mapping[_Text, _Declaration] = Field(default_factory=dict)
    pictures: _Details = Field(default=_Details(), validation_alias="details")

    @model_validator(mode="after")
    def _is_traceable(self) -> Self:
        if self.is_ok and not (self.scores and self.data_hash and self.protocol is not None):
            raise ValueError("a success needs its scores, data_hash and protocol")
        return self


_RESULT_LIST = TypeAdapter(list[Shown])
_OUTCOMES = TypeAdapter(dict[_Text, ShownOutcome])


def checked_results(results: Iterable[Result | Fields]) -> list[Shown]:
    return _checked(_RESULT_LIST, [*map(_fields, results)], "results")


def checked_outcomes(datasets: object) -> dict[str, ShownOutcome]:
    if isinstance(datasets, Mapping):
        datasets = {name: _fields(outcome) for name, outcome in datasets.items()}
    return _checked(_OUTCOMES, datasets or {}, "datasets")


def records_of(document: object) -> list[Fields]:
    """Take the results out of a JSON document, and check them.

    Args:
        document: The parsed JSON of ``Results.save``, of the pipeline's ``results.json``, or of a
            command's ``--json``.

    Returns:
        The fields of each ``Result``, as plain JSON.

    Raises:
        InputError: The document holds no list of results, or one is malformed.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> results = tggbench.compare(real, ["random"], metrics="temporal", controls=False)
        >>> import json, pathlib
        >>> results.save("results.json")
        >>> document = json.loads(pathlib.Path("results.json").read_text())
        >>> [record["seed"] for record in tggbench.report.records_of(document)]
        [0, 1, 2]
    """
    records = fields_in(document)
    checked_results(records)
    return records


def read_checked(path: Path) -> Fields:
    """A file's ``results``, ``datasets`` and ``analyses``, in the form that the pipeline stores."""
    document = read_document(path)
    try:
        results = records_of(document)
        checked_outcomes(document.get("datasets"))
    except InputError as error:
        raise InputError(f"Cannot read {path}. {error}") from error
    datasets, analyses = document.get("datasets") or {}, document.get("analyses") or []
    return {"results": results, "datasets": datasets, "analyses": analyses}


def read_results(paths: Iterable[str | os.PathLike[str]]) -> tuple[list[Fields], dict[str, Fields]]:
    """Read files of results as plain JSON, ready for ``write_report``.

    Args:
        paths: Files from ``Results.save``, the pipeline's ``results.json``, or what a command
            printed with ``--json``.

    Returns:
        A pair: the fields of each result, and what became of each dataset of a pipeline.

    Raises:
        InputError: A file is missing or damaged, or comes from a later release.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> results = tggbench.compare(real, ["random"], metrics="temporal", controls=False)
        >>> results.save("results.json")
        >>> records, datasets = tggbench.report.read_results(["results.json"])
        >>> len(records), records[0]["model"], datasets
        (3, 'random', {})
    """
    files = [read_checked(Path(path)) for path in paths]
    datasets = {name: fields for file in files for name, fields in file["datasets"].items()}
    return [fields for file in files for fields in file["results"]], datasets


def _fields(record: object) -> object:
    return record.as_json() if isinstance(record, Record) else record


def _checked(adapter: TypeAdapter[_T], content: object, field: str) -> _T:
    try:
        return adapter.validate_python(content)
    except ValidationError as error:
        problem = error.errors()[0]
        place = printable(".".join(map(str, [field, *problem["loc"]])))
        message = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"At {place}: {message}. {REMEDY}") from None
