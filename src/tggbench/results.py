"""The one shape that scores travel in. ``io.storage.results`` has its stored forms."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from tggbench.scores import Direction, Score

OK = "ok"
FAILED = "failed"
UNOBTAINABLE = "unobtainable"
SKIPPED = "skipped"
"""Something earlier was failed or unobtainable."""


class Record(BaseModel):
    """It is stored with just the fields that were given, and keeps those that it does not know."""

    model_config = ConfigDict(extra="allow", frozen=True)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)

    def __or__(self, other: "Record") -> Self:
        """With the fields that ``other`` was given."""
        given = {name: value for name, value in other if name in other.model_fields_set}
        return self.model_copy(update=given)


class Outcome(Record):
    state: str = OK
    reason: str | None = None

    @property
    def is_ok(self) -> bool:
        return self.state == OK


def outcome(state: str, reason: str | None = None) -> Outcome:
    return Outcome(state=state, reason=reason)


class Budget(Record):
    """What tuning spent on a model's settings."""

    trials: int | None = None
    objective: str | None = None
    seconds: float | None = None


class Declaration(Record):
    """Of a user's score, so that a report needs none of their code."""

    meaning: str
    better: Direction
    heading: str
    by_id: bool = False

    @classmethod
    def of(cls, score: Score) -> Self:
        return cls(**{name: getattr(score, name) for name in cls.model_fields})


class Result(Outcome):
    """One generated graph: where it came from, and how it scored. None stands for unknown."""

    dataset: str = ""
    model: str = ""
    """The label of a generator, or the name of a file."""
    mode: Literal["full", "one-step"] | None = None
    """None for a finished graph that the user gave."""
    seed: int | None = None
    fit_seed: int | None = None
    generator: str | None = None
    control: bool = False
    keeps_node_ids: bool | None = None
    settings: dict[str, Any] | None = None
    tuned: Budget | None = None
    guarantee: dict[str, Any] | None = None
    """Of a differentially private fit: its ``epsilon`` and ``delta``. It covers no score."""
    reading: dict[str, Any] = {}
    versions: dict[str, str] = {}
    data_hash: str | None = None
    """The fingerprint of the original, without its weights and interactions."""
    interactions_hash: str | None = None
    """The fingerprint of the original's interactions, if it has them."""
    info: dict[str, Any] = {}
    curves: dict[str, list[float | None]] = {}
    """``curve_steps`` says when each value was logged."""
    cost: dict[str, float | None] = {}
    fit_device: str | None = None
    scoring_device: str | None = None
    """``cuda`` if any of our scores used the GPU."""
    protocol: int | None = None
    evaluation: dict[str, Any] = {}
    """The settings of the scoring."""
    scores: dict[str, float | None] = {}
    reasons: dict[str, str] = {}
    """Why, for each score that is None."""
    values: dict[str, dict[str, float | None]] = {}
    """What lies behind a score, or beside it: ``original``, ``generated`` and any baseline."""
    notes: dict[str, str] = {}
    """For each score that is an estimate, or that leaves something out."""
    details: dict[str, Any] = {}
    """What the report's figures need."""
    declared: Mapping[str, Declaration] = {}
    revisions: dict[str, int] = {}
    """Of each score whose definition has changed. The others are at 1."""

    # Of a graph that was read: its table's rows, and those that were dropped or merged.
    rows: int | None = None
    self_loops: int | None = None
    merged: int | None = None
    exposed: list[dict[str, Any]] | None = None
    """On request, the real nodes that it repeats most. These are real ids."""
    # In a sensitivity analysis: the share of edges to replace, and that which could be.
    rate: float | None = None
    rate_achieved: float | None = None
    # In the pipeline: a hash of the inputs, the sample's file, and an analysis's step in MLflow.
    key: str | None = None
    graph: str | None = None
    graph_sha256: str | None = None
    checkpoint: str | None = None
    """The file of the fitted model, where that can be saved."""
    checkpoint_sha256: str | None = None
    step: int = 0

    @property
    def name(self) -> str:
        return self.model

    @property
    def curve_steps(self) -> dict[str, list[int]]:
        return steps_of(self.curves)

    def __repr_args__(self) -> Any:
        shown = ("model", "mode", "seed", "state", "reason", "scores")
        return [(name, value) for name in shown if (value := getattr(self, name)) is not None]


def is_step(curve: str) -> bool:
    """Whether the curve of this name holds the optimiser's steps of its neighbours."""
    return curve.rpartition("/")[2] == "step"


def steps_of(curves: Mapping[str, Sequence[float | None]]) -> dict[str, list[int]]:
    """The step of each value: from the nearest curve of steps, or else its position.

    >>> steps_of({"step": [25, 40], "train/loss": [3, 2], "a/step": [7], "a/b/c": [1], "n": [9]})
    {'train/loss': [25, 40], 'a/b/c': [7], 'n': [0]}
    """

    def steps(name: str) -> list[int]:
        parts, length = name.split("/"), len(curves[name])
        for depth in reversed(range(len(parts))):
            found = curves.get("/".join([*parts[:depth], "step"]), ())
            if len(known := [int(step) for step in found if step is not None]) == length:
                return known
        return list(range(length))

    return {name: steps(name) for name in curves if not is_step(name)}


class Analysis(Outcome):
    """An audit, a sensitivity analysis or a kernel task of the pipeline."""

    analysis: str = ""
    dataset: str = ""
    settings: dict[str, Any] = {}
    versions: dict[str, str] = {}
    key: str | None = None
    rows: list[Result] = []
    files: list[str] = []
    results: dict[str, Any] = {}
    """All that a kernel task returned."""
