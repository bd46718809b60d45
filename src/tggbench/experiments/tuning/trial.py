"""One trial, as a worker process runs it."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from functools import cached_property
from math import isfinite
from typing import Any, NamedTuple

from tggbench.analyses.audit import audit
from tggbench.analyses.fitting import Fit
from tggbench.errors import InputError
from tggbench.experiments.running.isolation import ask_parent
from tggbench.experiments.tuning.task import VALIDATION_LOSS, Task
from tggbench.generators.base import Generator
from tggbench.generators.guarantee import already_announced
from tggbench.metrics.evaluation import Evaluator
from tggbench.results import Result
from tggbench.settings import recorded
from tggbench.training.listening import listening, watching


class TrialResult(Result):
    """Its ``state`` is one of a study's, and its ``settings`` are those searched or fixed."""

    number: int = 0
    value: float | None = None
    """Of the objective. A trial that is not complete has none."""
    default: bool = False


class Check(NamedTuple):
    """The driver answers whether to prune."""

    number: int
    loss: float


class CurvePoint(NamedTuple):
    values: tuple[tuple[str, float], ...]
    step: int


class _PrunedError(Exception):
    pass


class TrialRunner:
    """Keeps the description of the original between trials, and the fit where it can.

    Without ``threads``, the environment of its process decides.
    """

    def __init__(self, task: Task, device: str, threads: int | None = None) -> None:
        self._task, self._device, self._threads = task, device, threads
        self._fitted: Fit | None = None
        self._losses: dict[int, float] = {}

    def __call__(self, changes: Mapping[str, Any]) -> TrialResult:
        with already_announced():
            return self._run(changes)

    def _run(self, changes: Mapping[str, Any]) -> TrialResult:
        if self._threads:
            os.environ["TGGBENCH_THREADS"] = str(self._threads)
        task, settings = self._task, {**self._task.given, **changes}
        try:
            fit = self._fit(task.kind(**settings))
        except _PrunedError:
            if not (heard := self._losses):
                return TrialResult()
            return TrialResult(curves={"step": [*heard], VALIDATION_LOSS: [*heard.values()]})
        sample, sampled = fit.sample(task.trial_seed, task.mode)
        scored = self._evaluator.result(sample)
        scores = dict(scored.scores)
        if task.objective.needs_audit:
            options: dict[str, Any] = {"mode": task.mode, "device": self._device}
            scores |= audit(
                task.seen, task.kind(**settings), seed=task.trial_seed, **options
            ).scores
        if VALIDATION_LOSS in fit.model.curves:
            scores[VALIDATION_LOSS] = min(fit.model.curves[VALIDATION_LOSS])

        value = 0.0
        for term in task.objective.terms:
            if (score := scores.get(term)) is None:
                reason = scored.reasons.get(term, "This graph does not give it.")
                raise InputError(f"The objective needs {term}. {reason} Choose another objective.")
            value += score
        measured = TrialResult(value=value, scores=scores, reasons=scored.reasons)
        return measured | Result(curves=sampled.curves, cost=sampled.cost)

    @cached_property
    def _evaluator(self) -> Evaluator:
        return self._task.evaluator(self._device)

    def _fit(self, model: Generator) -> Fit:
        if self._fitted and _read_by_fit(self._fitted.model) == _read_by_fit(model):
            self._fitted.model.settings = model.settings
            return self._fitted
        self._fitted, self._losses = None, {}
        # A model without one may still validate an early stage, which says little of the result.
        pruning = listening(_stop_if_pruned) if model.has_validation_loss else nullcontext()
        with pruning, watching(self._report):
            self._fitted = Fit(model, self._task.seen, self._task.trial_seed, self._device)
        return self._fitted

    def _report(self, point: Mapping[str, float], step: int) -> None:
        if VALIDATION_LOSS in point and isfinite(point[VALIDATION_LOSS]):
            self._losses[step] = point[VALIDATION_LOSS]
        ask_parent(CurvePoint(tuple(point.items()), step))


def _read_by_fit(model: Generator) -> dict[str, Any]:
    return recorded(model.settings, exclude=set(model.sampling_settings))


def _stop_if_pruned(check: int, loss: float) -> None:
    if ask_parent(Check(check, loss)):
        raise _PrunedError
