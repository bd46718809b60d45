"""The quality and temporal scores, and ``summary/error``."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np

from tggbench.arrays import Floats
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph
from tggbench.metrics import temporal
from tggbench.metrics.catalogue import ERROR_PARTS, STRUCTURAL, EvaluationSettings
from tggbench.metrics.dtw import dtw, require_affordable
from tggbench.metrics.features import FeatureScale, feature_quantiles, feature_scale
from tggbench.metrics.portrait import portrait
from tggbench.metrics.quality import snapshot_statistics
from tggbench.metrics.temporal import Undefined
from tggbench.scores import Scores

_TEMPORAL_VALUES = {
    "temporal/correlation": temporal.correlation,
    "temporal/closeness": temporal.closeness,
    "temporal/clustering": temporal.clustering,
    "temporal/burstiness": temporal.burstiness,
}
_TOO_LARGE = Undefined("has a connected component that is too large to compute this exactly")
# What is known of one graph, by score name: a series over time, one value, or why there is none.
_Description = dict[str, Floats | float | Undefined]


class Fidelity:
    """``metrics`` holds ``quality``, ``temporal`` or both; ``summary/error`` needs both."""

    def __init__(
        self,
        original: TemporalGraph,
        metrics: Collection[str],
        settings: EvaluationSettings,
        with_portraits: bool,
    ) -> None:
        self.original, self.metrics, self.settings = original, metrics, settings
        self._with_portraits = with_portraits

    def score(self, generated: TemporalGraph) -> Scores:
        lengths = self.original.num_snapshots, generated.num_snapshots
        try:
            require_affordable(*lengths, self.settings.band)
            unaligned = None
        except InputError as error:
            if "quality" in self.metrics:
                raise
            unaligned = str(error)

        result = Scores()
        scores, reasons, values = result.scores, result.reasons, result.values
        described = self._describe(generated)
        total_gap = 0.0
        for name, theirs in described.items():
            ours = self._reference[name]
            if name in _TEMPORAL_VALUES:
                values[name] = {"original": _value(ours), "generated": _value(theirs)}
            if isinstance(ours, Undefined):
                reasons[name] = f"The original {ours.reason}."
            elif isinstance(theirs, Undefined):
                reasons[name] = f"The generated graph {theirs.reason}."
            elif unaligned and np.ndim(ours):
                reasons[name] = unaligned
            else:
                pair = np.asarray(ours), np.asarray(theirs)
                scores[name] = self._distance(*pair)
                if name in ERROR_PARTS:
                    total_gap += self._relative_gap(scores[name], *pair)

        if {"quality", "temporal"} <= set(self.metrics):
            if not generated.num_edges:
                scores["summary/error"] = 1.0
            elif missing := [part for part in ERROR_PARTS if part in reasons]:
                reasons["summary/error"] = f"It needs {missing[0]}. {reasons[missing[0]]}"
            else:
                scores["summary/error"] = total_gap / len(ERROR_PARTS)
        if self._with_portraits:
            ours_drawn, theirs_drawn = self._real_portrait, self._portrait(generated, described)
            result.details["portrait"] = {"original": ours_drawn, "generated": theirs_drawn}
        return result

    @cached_property
    def _real_portrait(self) -> dict[str, Any]:
        return self._portrait(self.original, self._reference)

    def _portrait(self, graph: TemporalGraph, description: _Description) -> dict[str, Any]:
        series = None
        if "quality" in self.metrics:
            gaps = np.full((graph.num_snapshots, len(self.settings.quantiles)), np.nan)
            entries = {name: description[f"quality/{name}"] for name in STRUCTURAL}
            series = {n: e if isinstance(e, np.ndarray) else gaps for n, e in entries.items()}
        return portrait(graph, series, self.settings.quantiles)

    @cached_property
    def _reference(self) -> _Description:
        return self._describe(self.original)

    def _describe(self, graph: TemporalGraph) -> _Description:
        description: _Description = {}
        if "quality" in self.metrics:
            series = snapshot_statistics(graph, self.settings.quantiles, self.settings.population)
            description |= {
                f"quality/{name}": _TOO_LARGE if np.isnan(series[name]).any() else series[name]
                for name in STRUCTURAL
            }
            description["quality/features"] = self._describe_features(graph)
        if "temporal" in self.metrics:
            description |= {name: measure(graph) for name, measure in _TEMPORAL_VALUES.items()}
            description["temporal/recurrence"] = temporal.recurrence(graph)
        return description

    @cached_property
    def _feature_scale(self) -> FeatureScale | None:
        features, population = self.original.features, self.settings.population
        return None if features is None else feature_scale(self.original, features, population)

    def _describe_features(self, graph: TemporalGraph) -> Floats | Undefined:
        if graph.features is None or self._feature_scale is None:
            return Undefined("has no node features")
        if graph.num_features != self.original.num_features:
            return Undefined(f"has {graph.num_features} features, not {self.original.num_features}")
        quantiles, population = self.settings.quantiles, self.settings.population
        return feature_quantiles(graph, graph.features, self._feature_scale, quantiles, population)

    def _distance(self, ours: Floats, theirs: Floats) -> float:
        """The gap between two values, DTW between two series, or its mean over a stack of them."""
        if ours.ndim == 0:
            return float(abs(ours - theirs))
        if ours.ndim == 2:
            return dtw(ours, theirs, band=self.settings.band, cost=self.settings.cost)
        return float(np.mean([self._distance(a, b) for a, b in zip(ours, theirs, strict=True)]))

    def _relative_gap(self, distance: float, ours: Floats, theirs: Floats) -> float:
        """The distance against the two sizes, measured in the norm that the distance uses."""
        order = 2 if self.settings.cost == "l2" else 1
        # Against an all-zero original, any other value would otherwise count as wholly wrong.
        parts = (ours, theirs) if ours.any() else (np.ones_like(ours),)
        size = sum(float(np.linalg.norm(part.ravel(), order)) for part in parts)
        return min(1.0, distance / size)


def _value(described: Floats | float | Undefined) -> float | None:
    return described if isinstance(described, float) else None
