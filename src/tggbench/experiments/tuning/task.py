"""What a study searches and what it minimises."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tggbench.errors import InputError, require_known
from tggbench.experiments.provenance import outside_code, scorers_of
from tggbench.generators.base import Generator
from tggbench.generators.contender import Contender
from tggbench.generators.guarantee import Guarantee
from tggbench.generators.registry import generator_class
from tggbench.generators.search import Range, SearchSpace
from tggbench.graph import TemporalGraph, without_last
from tggbench.metrics.evaluation import Evaluator
from tggbench.metrics.groups import Catalogue, Metrics
from tggbench.metrics.settings import PROTOCOL
from tggbench.plugins import is_importable
from tggbench.report.ranking import TERMS
from tggbench.settings import recorded

DEFAULT_OBJECTIVE = " + ".join(TERMS)
SMALL_GRAPH_OBJECTIVE = "summary/error + summary/copying"
VALIDATION_LOSS = "validation/loss"
_FIRST_SEED = 2**31
"""Far from the seeds of any grid, so that final scores come from draws that tuning never saw."""


@dataclass(frozen=True)
class Objective:
    """A sum of scores that are all better the same way, or the validation loss."""

    terms: tuple[str, ...]
    sign: int
    """Studies always minimise, as the pruner needs for a loss."""
    metrics: tuple[str | type, ...]
    """The ranking's scores are cheap, and are scored whatever the objective."""
    needs_audit: bool
    revisions: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, kind: type[Generator], metrics: Metrics = None) -> "Objective":
        terms, catalogue = tuple(term.strip() for term in text.split("+")), Catalogue(metrics)
        groups = {t: catalogue.group_of(t, "objective") for t in terms if t != VALIDATION_LOSS}
        directions = {t: groups[t].scores[t].better if t in groups else "lower" for t in terms}
        for term, direction in directions.items():
            if direction == "neither":
                raise InputError(f"{term} is no better high than low, so it is no objective.")
        if len({*directions.values()}) > 1:
            raise InputError(
                f"{text} adds scores that are better low to some that are better high."
            )
        if VALIDATION_LOSS in terms and not kind.has_validation_loss:
            raise InputError(
                f"{kind.name} has no validation loss. Choose a score as the objective."
            )
        scores = [*TERMS, *groups]
        return cls(
            terms,
            -1 if "higher" in directions.values() else 1,
            tuple(group for score in scores for group in catalogue.needed_for(score)),
            any(group.needs_refit for group in groups.values()),
            tuple(
                f"{t} {g.scores[t].revision}" for t, g in groups.items() if g.scores[t].revision > 1
            ),
        )

    def __str__(self) -> str:
        return " + ".join(self.terms)


@dataclass(frozen=True)
class Task:
    dataset: str
    model: str
    generator: str | type[Generator]
    graph: TemporalGraph
    mode: str
    objective: Objective
    given: Mapping[str, Any]
    """The profile's settings and the user's, which each trial's go on top of."""
    pinned: Collection[str]
    """The settings that the user set, which are not searched."""
    evaluation: Mapping[str, Any]
    seed: int

    @property
    def kind(self) -> type[Generator]:
        return generator_class(self.generator)

    @property
    def is_local(self) -> bool:
        """Some of its code is in no module. No other process can run it, or see that it changed."""
        is_named = isinstance(self.generator, str)
        return not (is_named and all(map(is_importable, scorers_of(self.objective.metrics))))

    @cached_property
    def baseline(self) -> dict[str, Any]:
        """Every setting of trial 0, as it is recorded."""
        return recorded(self.kind.settings_type.checked(self.given, self.model))

    @property
    def trial_seed(self) -> int:
        """One for all trials, so that they differ in their settings alone."""
        return _FIRST_SEED + self.seed

    @property
    def seen(self) -> TemporalGraph:
        return without_last(self.graph, self.evaluation.get("holdout", 0))

    @cached_property
    def guarantee(self) -> Guarantee | None:
        return Contender(self.model, self.generator, self.given).guarantee_on(self.seen)

    def evaluator(self, device: str = "cpu") -> Evaluator:
        settings = {**self.evaluation, "seed": self.trial_seed}
        return Evaluator(self.graph, self.objective.metrics, device=device, **settings)

    @property
    def space(self) -> SearchSpace:
        """The declared space, widened to hold the baseline and cut to its training budget."""
        kind = self.kind
        if not kind.search_space:
            raise InputError(f"{kind.name} declares no search_space, so there is nothing to tune.")
        for name in kind.search_space:
            require_known(f"setting in the search space of {kind.name},", name, self.baseline)
        space = {
            name: _around(name, span, self.baseline[name], name in kind.budget_settings)
            for name, span in kind.search_space.items()
            if name not in self.pinned
        }
        if not space:
            raise InputError("Every setting of the search space is fixed. Leave one free.")
        return space

    def definition(self) -> dict[str, Any]:
        """All that makes trials comparable. Each key words a refusal to resume."""
        spans = {n: vars(s) if isinstance(s, Range) else list(s) for n, s in self.space.items()}
        scorers = scorers_of(self.objective.metrics)
        return {
            "data": self.graph.fingerprint,
            "objective": str(self.objective),
            "revisions of its scores": list(self.objective.revisions),
            "generator": self.kind.name,
            "code": None if self.is_local else outside_code(self.kind, *scorers),
            "mode": self.mode,
            "search space": spans,
            "default settings": dict(self.baseline),
            "evaluation settings": {"protocol": PROTOCOL, "holdout": 0, **self.evaluation},
            "seed": self.seed,
        }


def _around(name: str, span: Any, default: Any, is_budget: bool) -> Range | tuple[Any, ...]:
    if not isinstance(span, Range):
        choices = [choice for choice in span if not is_budget or choice <= default]
        return tuple(choices if default in choices else [*choices, default])
    if not isinstance(default, int | float) or (span.log and default <= 0):
        raise InputError(f"{name} is {default!r}, which {span} cannot hold. Fix it with --set.")
    is_whole = all(isinstance(number, int) for number in (span.low, span.high, default))
    low, high = min(span.low, default), default if is_budget else max(span.high, default)
    return Range(low, high, span.log) if is_whole else Range(float(low), float(high), span.log)
