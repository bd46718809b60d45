"""Comparing generated graphs with an original that is described once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, Self

from tggbench.errors import InputError, require_known
from tggbench.graph import TemporalGraph, require_graph, without_last
from tggbench.metrics.fidelity.portrait import portrait
from tggbench.metrics.groups import Catalogue, Group, Metrics
from tggbench.metrics.settings import PROTOCOL, EvaluationSettings
from tggbench.metrics.steps import steps
from tggbench.plugins import call_offering
from tggbench.results import Declaration, Result
from tggbench.scores import NEEDS, Memo, Score, Scores, no_memo
from tggbench.terminal import printable
from tggbench.training.devices import check_device, noting_device
from tggbench.versions import versions

_ROUNDING = 1e-6
_LARGEST = 1e100  # a report must be able to square it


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

    @classmethod
    def of(cls, result: Result) -> Self:
        measured = result.scores, result.reasons, result.values, result.evaluation
        return cls(*measured, notes=result.notes, details=result.details)

    def as_json(self, *, with_details: bool = False) -> dict[str, Any]:
        shown = ["scores", "reasons", "values", "notes", *(["details"] if with_details else [])]
        return {name: getattr(self, name) for name in shown}


class Evaluator:
    """Scores any number of graphs against one original.

    ``metrics`` chooses among ``quality``, ``temporal``, ``dynamics``, ``utility``, ``privacy`` and
    ``kernel``; all by default, and ``interactions`` and ``motifs`` too if the original has
    interactions. It also takes a ``ScoreGroup`` of your own. ``overlap`` and ``nndr`` are the two
    halves of ``privacy``, and ``forecast`` is a part of ``utility``. Only the rest of ``utility``,
    and ``nndr``, train networks. The settings are ``population``, ``quantiles``, ``band``,
    ``cost``, ``dtw``, ``seed``, ``holdout``, ``delta``, ``encoder`` and ``nndr``. ``portraits``
    keeps what a report draws.
    """

    def __init__(
        self,
        original: TemporalGraph,
        metrics: Metrics = None,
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
        self.catalogue = Catalogue(metrics, has_interactions=original.interactions is not None)
        self.metrics = self.catalogue.names
        self.settings = EvaluationSettings.checked(settings, "Evaluation")
        self.original = without_last(original, self.settings.holdout)
        """What a generator may see, and is compared with."""
        self._whole = original
        self.device, self.memo, self._portraits = device, memo, portraits
        self._scorers: dict[tuple[str, int], Any] = {}

    def evaluate(self, generated: TemporalGraph) -> Evaluation:
        return Evaluation.of(self.result(generated))

    def result(self, generated: TemporalGraph, fit: int = 0) -> Result:
        """The scores, with what they were measured against. ``fit`` is added to some seeds."""
        self.require_scorable(generated)
        found = Scores()
        groups, edges = self.catalogue.computed, max(self.original.num_edges, generated.num_edges)
        with steps("Scoring", len(groups), edges) as show, noting_device() as device:
            for done, group in enumerate(groups):
                show(done, printable(group.name))
                found.update(self._score(group, generated, found, fit * group.reseeded))
        if self._portraits and "portrait" not in found.details:
            theirs = portrait(generated, None, self.settings.quantiles, self.original)
            found.details["portrait"] = {"original": self._plain_portrait, "generated": theirs}
        return self.terms | result_of(found, self.catalogue) | Result(scoring_device=device())

    def require_scorable(self, generated: TemporalGraph) -> None:
        require_graph(generated)
        seen = self.original.num_snapshots
        # No test of copying looks at the later snapshots, so a copy of those would pass.
        if self.settings.holdout and generated.num_snapshots > seen:
            raise InputError(
                f"With this holdout, a generated graph is made from the first {seen:,} snapshots "
                f"and is no longer than those. This one has {generated.num_snapshots:,}."
            )

    @property
    def terms(self) -> Result:
        return terms_of(self._whole, self.settings)

    def _score(self, group: Group, generated: TemporalGraph, earlier: Scores, draw: int) -> Scores:
        graphs = {"The original": self.original, "The generated graph": generated}
        lacking = {name: why for name, s in group.scores.items() if (why := _lack(s, graphs))}
        if len(lacking) == len(group.scores):
            return Scores(reasons=lacking)
        # Made on first use, so that one group's refusal comes before the next loads anything.
        if (group.name, draw) not in self._scorers:
            self._scorers[group.name, draw] = call_offering(
                getattr(group.kind, "scorer", group.kind),
                self.original,
                whole=self._whole,
                seed=self.settings.seed + draw,
                device=self.device,
                settings=self.settings,
                memo=self.memo,
                portraits=self._portraits,
            )
        given = call_offering(self._scorers[group.name, draw].score, generated, earlier=earlier)
        return _checked(given, group, lacking)

    @cached_property
    def _plain_portrait(self) -> dict[str, Any]:
        return portrait(self.original, None, self.settings.quantiles)


def _lack(score: Score, graphs: Mapping[str, TemporalGraph]) -> str | None:
    for need in score.needs:
        for whose, graph in graphs.items():
            if getattr(graph, need) is None:
                return f"{whose} has no {NEEDS[need]}."
    return None


def _checked(given: object, group: Group, lacking: Mapping[str, str]) -> Scores:
    """What a scorer returned, held to its declarations: a faulty value must not pass a gate."""
    if not isinstance(given, Scores | Mapping):
        raise InputError(f"{group.name} gave a {type(given).__name__}, not a dict of its scores.")
    absent: dict[str, Any] = dict.fromkeys(group.scores, "Its scorer left it out.")
    found = given if isinstance(given, Scores) else Scores(absent | dict(given))
    entries: dict[str, object] = {**found.scores, **found.reasons, **lacking}
    found.scores, found.reasons = {}, {}
    for name, value in entries.items():
        require_known(f"score of {group.name},", name, group.scores)
        low, high = group.scores[name].range
        if hasattr(value, "item") and not getattr(value, "ndim", 1):  # NumPy's or torch's scalar
            value = value.item()
        if isinstance(value, str):
            found.reasons[name] = value
        elif not (isinstance(value, Real) and abs(float(value)) <= _LARGEST):
            found.reasons[name] = f"Its scorer gave {value!r:.40}, which is no finite number."
        elif not low - _ROUNDING <= float(value) <= high + _ROUNDING:
            found.reasons[name] = f"Its scorer gave {value}, outside its range of {low} to {high}."
        else:
            found.scores[name] = float(value)
    return found


def terms_of(original: TemporalGraph, settings: EvaluationSettings) -> Result:
    """What two results must share to be compared, and the versions that they came from."""
    terms = Result(
        versions=versions(),
        data_hash=original.data_hash,
        protocol=PROTOCOL,
        evaluation=settings.model_dump(mode="json"),
    )
    if original.interactions is None:
        return terms
    return terms | Result(interactions_hash=original.interactions.fingerprint)


def result_of(found: Scores, catalogue: Catalogue) -> Result:
    names = [name for name in catalogue.scores if name in found.scores or name in found.reasons]
    result = Result(
        scores={name: found.scores.get(name) for name in names},
        reasons=found.reasons,
        values=found.values,
        notes=found.notes,
        details=found.details,
    )
    declared = {
        name: Declaration.of(score)
        for group in catalogue.computed
        for name, score in group.scores.items()
        if not group.is_ours
    }
    revisions = {n: s.revision for n in names if (s := catalogue.scores[n]).revision > 1}
    extra: dict[str, Any] = {"declared": declared, "revisions": revisions}
    return result | Result(**{name: value for name, value in extra.items() if value})


def evaluate(
    original: TemporalGraph,
    generated: TemporalGraph,
    metrics: Metrics = None,
    **settings: Any,
) -> Evaluation:
    """Score one generated graph. For several, an ``Evaluator`` describes the original once."""
    return Evaluator(original, metrics, **settings).evaluate(generated)
