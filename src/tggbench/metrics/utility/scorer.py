"""Utility: how well a network trained on a generated graph does on the original.

This module imports torch.
"""

from contextlib import suppress
from typing import TypeAlias

import numpy as np

from tggbench.errors import TrainingError
from tggbench.graph import TemporalGraph, require_graph
from tggbench.metrics.networks.encoder_inputs import STRUCTURE, Inputs, NotScored
from tggbench.metrics.networks.settings import EncoderSettings
from tggbench.metrics.utility.link_forecasting import LinkForecasting
from tggbench.metrics.utility.node_classification import NodeClassification
from tggbench.scores import Arrays, Memo, Scores, no_memo
from tggbench.training.devices import note_device
from tggbench.training.runtime import resolve_device

_Task: TypeAlias = LinkForecasting | NodeClassification
_WITH_FEATURES = Inputs(structure=True, features=True)
_TRAININGS: dict[str, tuple[type[_Task], str]] = {
    "link": (LinkForecasting, ""),
    "node": (NodeClassification, ""),
    "link_features": (LinkForecasting, "_features"),
    "node_features": (NodeClassification, "_features"),
}
"""Each is one training for each graph."""


class Utility:
    """Scores any number of graphs on the same test pairs and nodes, with the same seed."""

    def __init__(
        self,
        original: TemporalGraph,
        encoder: EncoderSettings,
        *,
        seed: int = 0,
        device: str = "auto",
        memo: Memo = no_memo,
    ) -> None:
        require_graph(original)
        self._original, self._settings, self._seed = original, encoder, seed
        self._device, self._memo = resolve_device(device), memo
        self._chosen = [
            task
            for task, (_, suffix) in _TRAININGS.items()
            if original.features is not None or not suffix
        ]
        self._tests: dict[type[_Task], _Task] = {}
        self._trained_on_original: dict[str, Arrays] = {}

    def score(self, generated: TemporalGraph) -> Scores:
        require_graph(generated)
        note_device(self._device)
        result = Scores()
        for task in self._chosen:
            kind, suffix = _TRAININGS[task]
            try:
                part = self._score_task(task, generated)
            except (NotScored, TrainingError) as reason:
                part = Scores(reasons=dict.fromkeys(kind.names, str(reason)))
            result.update(_suffixed(part, suffix))
        return result

    def _score_task(self, task: str, generated: TemporalGraph) -> Scores:
        kind, suffix = _TRAININGS[task]
        inputs = _WITH_FEATURES if suffix else STRUCTURE
        inputs.require_in(generated, self._original)
        if kind not in self._tests:
            self._tests[kind] = kind(self._original, self._seed)
        test = self._tests[kind]
        result, baseline = Scores(reasons=dict(test.reasons)), test.baseline()
        if not baseline:
            return result
        try:
            name = "The generated graph"
            result.scores = test.measure(generated, name, inputs, self._settings, self._device)
            result.notes = dict(test.notes)
            if isinstance(test, LinkForecasting) and (shortcuts := test.shortcuts(self._settings)):
                for score in result.scores:
                    result.notes[score] = " ".join([*shortcuts, test.notes.get(score, "")]).strip()
        except (NotScored, TrainingError) as reason:
            result.reasons |= dict.fromkeys(baseline, str(reason))
        original = self._original_aucs(task, test, inputs)
        for name, value in baseline.items():
            result.values[name] = {
                "original": original.get(name),
                "generated": result.scores.get(name),
                test.baseline_name: value,
            }
        return result

    def _original_aucs(self, task: str, test: _Task, inputs: Inputs) -> dict[str, float]:
        def train() -> Arrays:
            aucs = {}
            with suppress(NotScored):  # it can be tested on, yet offer nothing to learn from
                aucs = test.measure(self._original, "It", inputs, self._settings, self._device)
            return {"aucs": np.array([aucs.get(name, np.nan) for name in test.names])}

        if task not in self._trained_on_original:
            self._trained_on_original[task] = self._memo(f"utility-{task}-{self._seed}", train)
        aucs = self._trained_on_original[task]["aucs"].tolist()
        return {name: auc for name, auc in zip(test.names, aucs, strict=True) if not np.isnan(auc)}


def _suffixed(scores: Scores, suffix: str) -> Scores:
    fields = vars(scores).items()
    return Scores(**{key: {name + suffix: v for name, v in part.items()} for key, part in fields})
