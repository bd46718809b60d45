"""The groups that measure likeness: ``quality``, ``temporal``, ``dynamics`` and ``kernel``."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

from tggbench.graph import TemporalGraph
from tggbench.metrics.groups import ScoreGroup
from tggbench.metrics.settings import EvaluationSettings
from tggbench.scores import SUMMARY, Score, Scores

STRUCTURAL = {
    "spectral": "the eigenvalues of the normalised Laplacian",
    "degree": "the nodes' degrees",
    "degree_centrality": "the nodes' degrees as a share of the other nodes",
    "local_clustering": "the nodes' clustering coefficients",
    "closeness": "the nodes' closeness centralities",
    "eigenvector": "the nodes' eigenvector centralities",
    "katz": "the nodes' Katz centralities",
    "average_clustering": "the mean clustering coefficient",
    "transitivity": "the share of two-edge paths that close into a triangle",
    "diameter": "the longest shortest path",
    "average_path_length": "the mean shortest path",
    "edges": "the number of edges",
    "nodes": "the number of nodes with an edge",
}
_OVER_TIME = STRUCTURAL | {"features": "the standardised node features"}
_TEMPORAL = {
    "correlation": "how far nodes keep their neighbours from one snapshot to the next",
    "closeness": "how soon nodes reach each other along time-respecting paths",
    "clustering": "how often a node's partners are linked to each other",
    "recurrence": "the share of edges that have occurred before, over time",
    "burstiness": "how unevenly a node's activity is spaced",
}
_DYNAMICS = {
    "persistence": "how often an edge lasts into the next snapshot",
    "runs": "how long a pair stays linked without a break",
    "returns": "how long a pair is away before it is linked again",
    "novelty": "the share of edges that are their pair's first",
    "closure": "how often a new pair already shares a partner",
    "activity": "how long a node waits for its next edge",
    "rhythm": "how the number of edges rises and falls",
    "trend": "how the edges are spread over the series",
}
ERROR_PARTS = (
    *(f"quality/{name}" for name in STRUCTURAL),
    *(f"temporal/{name}" for name in ("correlation", "closeness", "clustering")),
)


class Quality(ScoreGroup):
    title = "Snapshot structure"
    scores = tuple(
        Score(f"quality/{name}", f"Time-warped distance in {what}.", range=(0, inf))
        for name, what in _OVER_TIME.items()
    )

    @staticmethod
    def scorer(original: TemporalGraph, settings: EvaluationSettings, portraits: bool) -> Any:
        from tggbench.metrics.fidelity.scorer import QualityScorer

        return QualityScorer(original, settings, portraits)


class Temporal(ScoreGroup):
    title = "Change over time"
    scores = tuple(
        Score(f"temporal/{name}", f"Gap in {what}.", range=(0, inf))
        for name, what in _TEMPORAL.items()
    )

    @staticmethod
    def scorer(original: TemporalGraph, settings: EvaluationSettings) -> Any:
        from tggbench.metrics.fidelity.scorer import TemporalScorer

        return TemporalScorer(original, settings)


class Dynamics(ScoreGroup):
    scores = (
        Score("summary/dynamics", "Mean of the 8 dynamics gaps.", range=(0, 1), heading=SUMMARY),
        *(Score(f"dynamics/{n}", f"Gap in {what}.", range=(0, 1)) for n, what in _DYNAMICS.items()),
    )

    @staticmethod
    def scorer(original: TemporalGraph) -> Any:
        from tggbench.metrics.fidelity import dynamics

        return dynamics.Dynamics(original)


class _Mean:
    """One score that is the mean of earlier ones."""

    title = SUMMARY
    scores: tuple[Score]

    def __init__(self, original: TemporalGraph) -> None:
        """Its parts have seen the original."""

    def _mean(self, parts: Sequence[str], values: Mapping[str, float], earlier: Scores) -> Scores:
        name = self.scores[0].name
        if missing := [part for part in parts if part in earlier.reasons]:
            return Scores(reasons={name: f"It needs {missing[0]}. {earlier.reasons[missing[0]]}"})
        return Scores({name: sum(values[part] for part in parts) / len(parts)})


class Error(_Mean):
    derived_from = ("quality", "temporal")
    scores = (
        Score(
            "summary/error",
            "Mean relative gap of 16 structural and temporal scores, 0 to 1.",
            range=(0, 1),
        ),
    )

    def score(self, generated: TemporalGraph, earlier: Scores) -> Scores:
        if not generated.num_edges:
            return Scores({"summary/error": 1.0})
        result = self._mean(ERROR_PARTS, earlier.gaps, earlier)
        if estimated := [part for part in ERROR_PARTS if part in earlier.notes]:
            note = f"It includes estimates: {', '.join(estimated)}."
            result.notes = dict.fromkeys(result.scores, note)
        return result


class FidelityError(_Mean):
    derived_from = ("quality", "temporal", "dynamics")
    scores = (
        Score(
            "summary/fidelity_error",
            "Mean of summary/error and summary/dynamics. A copy has 0.",
            range=(0, 1),
        ),
    )

    def score(self, generated: TemporalGraph, earlier: Scores) -> Scores:
        parts = ("summary/error", "summary/dynamics")
        result = self._mean(parts, earlier.scores, earlier)
        if notes := [earlier.notes[part] for part in parts if part in earlier.notes]:
            result.notes = dict.fromkeys(result.scores, " ".join(notes))
        return result


class Kernel(ScoreGroup):
    title = "Kernel distance"
    scores = (
        Score("kernel/mmd", "Squared MMD of 4-snapshot windows by Temp-G3NTK, with structure."),
        Score("kernel/mmd_plain", "The same from the times of the nodes' activity alone."),
    )

    @staticmethod
    def scorer(original: TemporalGraph, seed: int, device: str) -> Any:
        from tggbench.metrics.fidelity.mmd import Mmd

        return Mmd(original, seed=seed, device=device)
