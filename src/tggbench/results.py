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
        """Give the record as plain JSON values.

        Returns:
            A dict of just the fields that were given.

        Examples:
            >>> import tggbench
            >>> tggbench.Result(model="mine", seed=0).as_json()
            {'model': 'mine', 'seed': 0}
        """
        return self.model_dump(exclude_unset=True)

    def __or__(self, other: "Record") -> Self:
        """With the fields that ``other`` was given."""
        given = {name: value for name, value in other if name in other.model_fields_set}
        return self.model_copy(update=given)


class Outcome(Record):
    state: str = OK
    """``ok``, ``failed``, ``unobtainable``, or ``skipped`` because something earlier went wrong."""
    reason: str | None = None
    """Why the state is not ``ok``."""

    @property
    def is_ok(self) -> bool:
        """Whether the state is ``ok``."""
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
    """One generated graph: where it came from, and how it scored. None stands for unknown.

    It is an immutable pydantic model, whose keywords are its attributes.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> results = tggbench.compare(real, ["random"], metrics="temporal", controls=False)
        >>> result = results[2]
        >>> result.name, result.seed, result.state, result.control
        ('random', 2, 'ok', True)
    """

    dataset: str = ""
    """What the tables call the original."""
    model: str = ""
    """The label of a generator, or the name of a file."""
    mode: Literal["full", "one-step"] | None = None
    """``full`` or ``one-step``, or None for a finished graph that the user gave."""
    seed: int | None = None
    """The seed of the sample."""
    fit_seed: int | None = None
    """The seed of the fit."""
    generator: str | None = None
    """The generator's own name, or its ``module:Class``."""
    control: bool = False
    """It is a control, and is never ranked."""
    keeps_node_ids: bool | None = None
    """A generated node stands for the real node of the same id."""
    settings: dict[str, Any] | None = None
    """The generator's settings, with the defaults filled in."""
    tuned: Budget | None = None
    """If its settings were tuned: the ``trials``, ``seconds`` and ``objective`` of the search."""
    guarantee: dict[str, Any] | None = None
    """Of a differentially private fit: its ``epsilon`` and ``delta``. It covers no score."""
    reading: dict[str, Any] = {}
    """The options with which the original was read."""
    versions: dict[str, str] = {}
    """The versions of Python, tggbench and the numerical libraries."""
    data_hash: str | None = None
    """The fingerprint of the original, without its weights and interactions."""
    interactions_hash: str | None = None
    """The fingerprint of the original's interactions, if it has them."""
    info: dict[str, Any] = {}
    """What the generator reported about the sample."""
    curves: dict[str, list[float | None]] = {}
    """What the fit logged. ``curve_steps`` says when each value was logged."""
    cost: dict[str, float | None] = {}
    """The seconds that the fit and the sample took. The pipeline adds scoring and memory."""
    fit_device: str | None = None
    """Where the fit ran."""
    scoring_device: str | None = None
    """``cuda`` if any of our scores used the GPU."""
    protocol: int | None = None
    """The version of the scores' definitions."""
    evaluation: dict[str, Any] = {}
    """The settings of the scoring."""
    scores: dict[str, float | None] = {}
    """Each score by its name, or None where it does not apply."""
    reasons: dict[str, str] = {}
    """Why, for each score that is None."""
    values: dict[str, dict[str, float | None]] = {}
    """What lies behind a score, or beside it: ``original``, ``generated`` and any baseline."""
    notes: dict[str, str] = {}
    """A sentence for each score that is an estimate, or that leaves something out."""
    details: dict[str, Any] = {}
    """What the report's figures need."""
    declared: Mapping[str, Declaration] = {}
    """The meaning and direction of each score of your own."""
    revisions: dict[str, int] = {}
    """The revision of each score whose definition has changed. The others are at 1."""

    rows: int | None = None
    """Of a graph that was read: the rows of its table."""
    self_loops: int | None = None
    """How many of those were dropped as self loops."""
    merged: int | None = None
    """How many were merged as repeats."""
    exposed: list[dict[str, Any]] | None = None
    """On request, the real nodes that it repeats most. These are real ids."""
    rate: float | None = None
    """In a sensitivity analysis: the share of edges to replace."""
    rate_achieved: float | None = None
    """The share that could be replaced."""
    key: str | None = None
    """In the pipeline: a hash of the inputs."""
    graph: str | None = None
    """In the pipeline: the sample's file."""
    graph_sha256: str | None = None
    """The checksum of the sample's file."""
    checkpoint: str | None = None
    """The file of the fitted model, where that can be saved."""
    checkpoint_sha256: str | None = None
    """The checksum of the fitted model's file."""
    step: int = 0
    """In the pipeline: an analysis's step in MLflow."""

    @property
    def name(self) -> str:
        """The same as ``model``."""
        return self.model

    @property
    def curve_steps(self) -> dict[str, list[int]]:
        """For each of the ``curves``, the step at which each value was logged."""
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
