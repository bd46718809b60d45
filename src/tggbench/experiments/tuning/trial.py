"""One trial, as a worker process runs it."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from functools import cached_property, partial
from typing import Any

from tggbench.analyses.audit import audit
from tggbench.compiled import time_call
from tggbench.errors import InputError
from tggbench.experiments.records import Record, finite_curves
from tggbench.experiments.running.isolation import ask_parent
from tggbench.experiments.tuning.task import VALIDATION_LOSS, Task
from tggbench.generators.base import Generator
from tggbench.metrics.catalogue import MEMBERSHIP
from tggbench.metrics.evaluation import Evaluator
from tggbench.settings import recorded
from tggbench.training.listening import listening


class _PrunedError(Exception):
    pass


class TrialRunner:
    """Keeps the description of the original between trials, and the fit where it can.

    Without ``threads``, the environment of its process decides.
    """

    def __init__(self, task: Task, device: str, threads: int | None = None) -> None:
        self._task, self._device, self._threads = task, device, threads
        self._fitted: Generator | None = None

    def __call__(self, changes: Mapping[str, Any]) -> Record:
        """The trial's record. A pruned one has no ``value``."""
        if self._threads:
            os.environ["TGGBENCH_THREADS"] = str(self._threads)
        task = self._task
        try:
            model, fit_seconds = time_call(partial(self._fit, {**task.given, **changes}))
        except _PrunedError:
            return {}
        sample, sample_seconds = time_call(partial(model.sample, task.trial_seed, mode=task.mode))
        scored = self._evaluator.evaluate(sample)
        scores = dict(scored.scores)
        if set(MEMBERSHIP) & set(task.objective.terms):
            fresh = task.kind(**{**task.given, **changes})
            options: dict[str, Any] = {"mode": task.mode, "device": self._device}
            scores |= audit(task.graph, fresh, seed=task.trial_seed, **options).scores
        if VALIDATION_LOSS in model.curves:
            scores[VALIDATION_LOSS] = min(model.curves[VALIDATION_LOSS])

        value = 0.0
        for term in task.objective.terms:
            if (score := scores.get(term)) is None:
                reason = scored.reasons.get(term, "This graph does not give it.")
                raise InputError(
                    f"The objective needs {term}. {reason} Choose another --objective."
                )
            value += score
        return {
            "value": value,
            "scores": scores,
            "reasons": scored.reasons,
            "curves": finite_curves(model.curves),
            "cost": {"fit_seconds": fit_seconds, "sample_seconds": sample_seconds},
        }

    @cached_property
    def _evaluator(self) -> Evaluator:
        task = self._task
        settings = {**task.evaluation, "seed": task.trial_seed}
        return Evaluator(task.graph, task.objective.groups, device=self._device, **settings)

    def _fit(self, settings: Mapping[str, Any]) -> Generator:
        model, fitted = self._task.kind(**settings), self._fitted
        if fitted and _read_by_fit(fitted) == _read_by_fit(model):
            fitted.settings = model.settings
            return fitted
        self._fitted = None
        # A model without one may still validate an early stage, which says little of the result.
        with listening(_stop_if_pruned) if model.has_validation_loss else nullcontext():
            self._fitted = model.fit(
                self._task.graph, seed=self._task.trial_seed, device=self._device
            )
        return model


def _read_by_fit(model: Generator) -> dict[str, Any]:
    return recorded(model.settings, exclude=set(model.sampling_settings))


def _stop_if_pruned(check: int, loss: float) -> None:
    if ask_parent((check, loss)):
        raise _PrunedError
