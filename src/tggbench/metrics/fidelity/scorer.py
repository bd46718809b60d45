"""The quality and temporal scores."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tggbench.arrays import Floats
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph
from tggbench.metrics.fidelity import paths, spectrum, temporal
from tggbench.metrics.fidelity.dtw import dtw, require_affordable, require_tslearn, tslearn_dtw
from tggbench.metrics.fidelity.features import FeatureScale, feature_quantiles, feature_scale
from tggbench.metrics.fidelity.groups import ERROR_PARTS, STRUCTURAL
from tggbench.metrics.fidelity.portrait import portrait
from tggbench.metrics.fidelity.quality import snapshot_statistics
from tggbench.metrics.fidelity.snapshots import is_huge
from tggbench.metrics.fidelity.temporal import Undefined
from tggbench.metrics.settings import EvaluationSettings
from tggbench.scores import Scores

_UNCONVERGED = Undefined("has a connected component that is too large to compute this exactly")
_LARGEST_FEATURE = 1e100  # in deviations of the original; DTW must be able to square it


@dataclass
class _Description:
    """What is known of one graph, by score name."""

    entries: dict[str, Floats | float | Undefined] = field(default_factory=dict)
    """A series over time, one value, or why there is none."""
    estimates: dict[str, str] = field(default_factory=dict)
    """What the graph has that makes an entry an estimate."""


class _Scorer(ABC):
    """Describes each graph, and takes the distance between the descriptions."""

    def __init__(self, original: TemporalGraph, settings: EvaluationSettings) -> None:
        self.original, self.settings = original, settings

    @abstractmethod
    def _describe(self, graph: TemporalGraph) -> _Description: ...

    @cached_property
    def _reference(self) -> _Description:
        return self._describe(self.original)

    def _why_unaligned(self, generated: TemporalGraph) -> str | None:
        lengths = self.original.num_snapshots, generated.num_snapshots
        if self.settings.dtw == "tslearn":
            require_tslearn(*lengths)
        try:
            require_affordable(*lengths, self.settings.band)
        except InputError as error:
            return str(error)
        return None

    def _compare(self, described: _Description, unaligned: str | None = None) -> Scores:
        result = Scores()
        for name, theirs in described.entries.items():
            ours = self._reference.entries[name]
            if isinstance(ours, Undefined):
                result.reasons[name] = f"The original {ours.reason}."
            elif isinstance(theirs, Undefined):
                result.reasons[name] = f"The generated graph {theirs.reason}."
            elif unaligned and np.ndim(ours):
                result.reasons[name] = unaligned
            else:
                pair = np.asarray(ours), np.asarray(theirs)
                result.scores[name] = self._distance(*pair)
                if note := _estimate_note(name, self._reference, described):
                    result.notes[name] = note
                if name in ERROR_PARTS:
                    result.gaps[name] = self._relative_gap(result.scores[name], *pair)
        return result

    def _distance(self, ours: Floats, theirs: Floats) -> float:
        """The gap between two values, DTW between two series, or its mean over a stack of them."""
        if ours.ndim == 0:
            return float(abs(ours - theirs))
        if ours.ndim == 2:
            align = tslearn_dtw if self.settings.dtw == "tslearn" else dtw
            return align(ours, theirs, band=self.settings.band, cost=self.settings.cost)
        return float(np.mean([self._distance(a, b) for a, b in zip(ours, theirs, strict=True)]))

    def _relative_gap(self, distance: float, ours: Floats, theirs: Floats) -> float:
        """The distance against the two sizes, measured in the norm that the distance uses."""
        order = 2 if self.settings.cost == "l2" else 1
        # Against an all-zero original, any other value would otherwise count as wholly wrong.
        parts = (ours, theirs) if ours.any() else (np.ones_like(ours),)
        size = sum(float(np.linalg.norm(part.ravel(), order)) for part in parts)
        return min(1.0, distance / size)


class QualityScorer(_Scorer):
    def __init__(
        self, original: TemporalGraph, settings: EvaluationSettings, with_portraits: bool
    ) -> None:
        super().__init__(original, settings)
        self._with_portraits = with_portraits

    def score(self, generated: TemporalGraph) -> Scores:
        if unaligned := self._why_unaligned(generated):
            raise InputError(unaligned)
        described = self._describe(generated)
        result = self._compare(described)
        if self._with_portraits:
            ours, theirs = self._real_portrait, self._portrait(generated, described)
            result.details["portrait"] = {"original": ours, "generated": theirs}
        return result

    def _describe(self, graph: TemporalGraph) -> _Description:
        description, settings = _Description(), self.settings
        found = snapshot_statistics(graph, settings.quantiles, settings.population, settings.seed)
        for name in STRUCTURAL:
            is_known = not np.isnan(found[name]).any()
            description.entries[f"quality/{name}"] = found[name] if is_known else _UNCONVERGED
        description.estimates = {
            f"quality/{name}": _beyond_exact(name, graph) for name in found.estimated
        }
        description.entries["quality/features"] = self._describe_features(graph)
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
        series = feature_quantiles(
            graph, graph.features, self._feature_scale, quantiles, population
        )
        if not np.abs(series).max() < _LARGEST_FEATURE:
            return Undefined("has features that are too far out of range to compare")
        return series

    @cached_property
    def _real_portrait(self) -> dict[str, Any]:
        return self._portrait(self.original, self._reference)

    def _portrait(self, graph: TemporalGraph, description: _Description) -> dict[str, Any]:
        gaps = np.full((graph.num_snapshots, len(self.settings.quantiles)), np.nan)
        entries = {name: description.entries[f"quality/{name}"] for name in STRUCTURAL}
        series = {name: e if isinstance(e, np.ndarray) else gaps for name, e in entries.items()}
        return portrait(graph, series, self.settings.quantiles, self.original)


class TemporalScorer(_Scorer):
    def score(self, generated: TemporalGraph) -> Scores:
        unaligned = self._why_unaligned(generated)
        described = self._describe(generated)
        result = self._compare(described, unaligned)
        for name, theirs in described.entries.items():
            if name != "temporal/recurrence":
                ours = self._reference.entries[name]
                result.values[name] = {"original": _value(ours), "generated": _value(theirs)}
        return result

    def _describe(self, graph: TemporalGraph) -> _Description:
        description = _Description(
            {
                "temporal/correlation": temporal.correlation(graph),
                "temporal/closeness": temporal.closeness(graph, seed=self.settings.seed),
                "temporal/clustering": temporal.clustering(graph),
                "temporal/burstiness": temporal.burstiness(graph),
                "temporal/recurrence": temporal.recurrence(graph),
            }
        )
        if temporal.closeness_is_estimated(graph):
            limit = temporal.exact_limit(graph)
            description.estimates["temporal/closeness"] = f"over {limit:,} nodes"
        return description


def _beyond_exact(statistic: str, graph: TemporalGraph) -> str:
    if statistic == "spectral":
        limit = spectrum.exact_limit(is_huge(graph))
        return f"a connected component of over {limit:,} distinct nodes"
    return f"a connected component of over {paths.MAX_EXACT:,} nodes"


def _estimate_note(name: str, ours: _Description, theirs: _Description) -> str | None:
    if name in ours.estimates:
        whose = (
            "each graph" if ours.estimates[name] == theirs.estimates.get(name) else "the original"
        )
        return f"A seeded estimate, as {whose} has {ours.estimates[name]}."
    if name in theirs.estimates:
        return f"A seeded estimate, as the generated graph has {theirs.estimates[name]}."
    return None


def _value(described: Floats | float | Undefined) -> float | None:
    return described if isinstance(described, float) else None
