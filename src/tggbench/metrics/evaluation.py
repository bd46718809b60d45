"""Comparing generated graphs with an original that is described once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from tggbench.errors import InputError
from tggbench.graph import TemporalGraph, require_graph
from tggbench.metrics.catalogue import (
    DIRECTIONS,
    PROTOCOL,
    EvaluationSettings,
    metric_groups,
    parts_of,
)
from tggbench.metrics.fidelity.scorer import Fidelity
from tggbench.scores import Memo, Scores, no_memo
from tggbench.training.devices import check_device


@dataclass(frozen=True)
class Evaluation:
    """The scores of one generated graph."""

    scores: dict[str, float | None]
    """None where a score does not apply."""
    reasons: dict[str, str]
    """Why, for each score that is None."""
    values: dict[str, dict[str, float | None]]
    """What lies behind a score, or beside it: ``original``, ``generated`` and any baseline."""
    settings: dict[str, Any] = field(repr=False)
    protocol: int = PROTOCOL
    notes: dict[str, str] = field(default_factory=dict)
    """For each score that is an estimate, or that leaves something out."""
    details: dict[str, Any] = field(default_factory=dict, repr=False)
    """What the report's figures need."""

    def as_json(self, *, with_details: bool = False) -> dict[str, Any]:
        shown = ["scores", "reasons", "values", "notes", *(["details"] if with_details else [])]
        return {name: getattr(self, name) for name in shown}


class _Scorer(Protocol):
    def score(self, generated: TemporalGraph) -> Scores: ...


class Evaluator:
    """Scores any number of graphs against one original.

    ``metrics`` chooses among ``quality``, ``temporal``, ``utility``, ``privacy`` and ``kernel``;
    all by default. ``overlap`` and ``nndr`` are the two halves of ``privacy``. Only ``utility``
    and ``nndr`` train networks. The settings are ``population``, ``quantiles``, ``band``,
    ``cost``, ``dtw``, ``seed``, ``encoder`` and ``nndr``. ``portraits`` keeps what a report draws.
    """

    def __init__(
        self,
        original: TemporalGraph,
        metrics: str | Sequence[str] | None = None,
        *,
        device: str = "auto",
        portraits: bool = False,
        memo: Memo = no_memo,
        **settings: Any,
    ) -> None:
        require_graph(original)
        if not original.num_edges:
            raise InputError("The original graph has no edges, so there is nothing to compare.")
        check_device(device)
        self.original = original
        self.metrics = metric_groups(metrics)
        self.settings = EvaluationSettings.checked(settings, "Evaluation")
        self._device, self.memo = device, memo
        self._fidelity = Fidelity(original, parts_of(self.metrics), self.settings, portraits)

    def evaluate(self, generated: TemporalGraph) -> Evaluation:
        require_graph(generated)
        # First, so that a series that is too long is refused before the others load anything.
        result = self._fidelity.score(generated)
        for scorer in self._scorers:
            result.update(scorer.score(generated))
        return as_evaluation(result, self.settings)

    @cached_property
    def _scorers(self) -> list[_Scorer]:
        return list(self._make_scorers())

    def _make_scorers(self) -> Iterator[_Scorer]:
        """Each is imported here, so that a group costs nothing unless it is chosen."""
        original, settings, parts = self.original, self.settings, parts_of(self.metrics)
        shared: dict[str, Any] = {"seed": settings.seed, "device": self._device}
        if "overlap" in parts:
            from tggbench.metrics.privacy.copying.overlap import Overlap

            yield Overlap(original)
        if "kernel" in parts:
            from tggbench.metrics.fidelity.mmd import Mmd

            yield Mmd(original, **shared)
        if "utility" in parts:
            from tggbench.metrics.utility.scorer import Utility

            yield Utility(original, settings.encoder, memo=self.memo, **shared)
        if "nndr" in parts:
            from tggbench.metrics.privacy.nndr import Nndr

            yield Nndr(original, settings.encoder, settings.nndr, memo=self.memo, **shared)


def as_evaluation(result: Scores, settings: EvaluationSettings) -> Evaluation:
    names = sorted(result.scores | result.reasons, key=list(DIRECTIONS).index)
    return Evaluation(
        {name: result.scores.get(name) for name in names},
        result.reasons,
        result.values,
        settings.model_dump(mode="json"),
        notes=result.notes,
        details=result.details,
    )


def evaluate(
    original: TemporalGraph,
    generated: TemporalGraph,
    metrics: str | Sequence[str] | None = None,
    **settings: Any,
) -> Evaluation:
    """Score one generated graph. For several, an ``Evaluator`` describes the original once."""
    return Evaluator(original, metrics, **settings).evaluate(generated)
