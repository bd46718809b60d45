"""The names of the scores, and the settings that they depend on."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from tggbench.errors import InputError, require_known
from tggbench.metrics.networks.settings import EncoderSettings, NndrSettings
from tggbench.settings import Settings

PROTOCOL = 1
"""Rises when a definition changes so that scores can no longer be compared."""

GROUPS = ("quality", "temporal", "utility", "privacy", "kernel")
_PRIVACY_PARTS = ("overlap", "nndr")
STRUCTURAL = (
    "spectral",
    "degree",
    "degree_centrality",
    "local_clustering",
    "closeness",
    "eigenvector",
    "katz",
    "average_clustering",
    "transitivity",
    "diameter",
    "average_path_length",
    "edges",
    "nodes",
)
ERROR_PARTS = (
    *(f"quality/{name}" for name in STRUCTURAL),
    "temporal/correlation",
    "temporal/closeness",
    "temporal/clustering",
)
MEMBERSHIP = ("privacy/membership_auc", "privacy/membership_tpr")
"""Only an audit computes these, since they need a fit of their own."""

Direction = Literal["lower", "higher", "neither"]
_Entries = dict[str, tuple[Direction, str]]

_OVER_TIME = {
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
    "features": "the standardised node features",
}
_TEMPORAL = {
    "correlation": "how far nodes keep their neighbours from one snapshot to the next",
    "closeness": "how soon nodes reach each other along time-respecting paths",
    "clustering": "how often a node's partners are linked to each other",
    "recurrence": "the share of edges that have occurred before, over time",
    "burstiness": "how unevenly a node's activity is spaced",
}
_UTILITY = {
    "link_auc": "forecasting real links against random non-edges",
    "link_auc_historical": "forecasting real links against pairs that were linked before",
    "node_auc": "classifying real nodes",
}
_OVERLAPS = {
    "snapshot_overlap": "edges found in the closest real snapshot, at any time and under any names",
    "matched_overlap": "edges that are real at the same time, under the best matching of nodes",
    "matched_pair_overlap": "pairs that are real at any time, under the best matching of nodes",
    "edge_overlap": "edges that are real at the same time, by id",
    "pair_overlap": "pairs that are real at any time, by id",
}
_NNDR = {"dtw": "embedding series", "l1": "last embedding (l1)", "l2": "last embedding (l2)"}


def _learned_scores(suffix: str, inputs: str) -> _Entries:
    entries: _Entries = {
        f"utility/{name}{suffix}": ("higher", f"AUC of {task}, trained on the output's {inputs}.")
        for name, task in _UTILITY.items()
    }
    for name, compared in _NNDR.items():
        score = f"privacy/nndr_{name}{suffix}"
        entries[score] = (
            "higher",
            f"Distance to the nearest real node over that to the second, by {compared} of "
            f"{inputs}. It does not detect copied edges.",
        )
        entries[f"{score}_std"] = ("neither", f"The spread of {score} over nodes.")
    meaning = f"Share of nodes whose two nearest real nodes are equally near, by {inputs}."
    return entries | {f"privacy/nndr_ties{suffix}": ("neither", meaning)}


_SECTIONS = ("summary", *GROUPS)
_ENTRIES: _Entries = {
    "summary/error": ("lower", "Mean relative gap of 16 structural and temporal scores, 0 to 1."),
    "summary/copying": (
        "lower",
        "Snapshot overlap beyond what the previous real snapshot predicts. For tuning only.",
    ),
    **{
        f"quality/{name}": ("lower", f"Time-warped distance in {what}.")
        for name, what in _OVER_TIME.items()
    },
    **{f"temporal/{name}": ("lower", f"Gap in {what}.") for name, what in _TEMPORAL.items()},
    **{f"privacy/{n}": ("lower", f"Share of generated {what}.") for n, what in _OVERLAPS.items()},
    MEMBERSHIP[0]: ("lower", "AUC of telling the pairs trained on from hidden ones."),
    MEMBERSHIP[1]: ("lower", "Share of training pairs exposed at 1% false positives."),
    **_learned_scores("", "structure"),
    **_learned_scores("_features", "node features"),
    "kernel/mmd": ("lower", "Squared MMD of 4-snapshot windows by Temp-G3NTK, with structure."),
    "kernel/mmd_plain": ("lower", "The same from the times of the nodes' activity alone."),
}
_ORDERED = sorted(_ENTRIES, key=lambda name: _SECTIONS.index(name.partition("/")[0]))

DIRECTIONS = {name: _ENTRIES[name][0] for name in _ORDERED}
"""Every score, in the order of display, and which way is better."""
MEANINGS = {name: _ENTRIES[name][1] for name in _ORDERED}


class EvaluationSettings(Settings):
    population: Literal["active", "all"] = "active"
    quantiles: tuple[Annotated[float, Field(ge=0, le=1)], ...] = Field(
        default=tuple(tenths / 10 for tenths in range(11)), min_length=1
    )
    band: int | None = Field(default=None, ge=0)
    cost: Literal["l2", "l1"] = "l2"
    dtw: Literal["builtin", "tslearn"] = "builtin"
    """Whose code aligns the quality and recurrence series. It changes no score."""
    seed: int = Field(default=0, ge=0)
    """For the measuring networks, their test pairs and any sampling of nodes."""
    encoder: EncoderSettings = EncoderSettings()
    nndr: NndrSettings = NndrSettings()

    @field_validator("quantiles", mode="before")
    @classmethod
    def _split_at_commas(cls, value: Any) -> Any:
        if isinstance(value, str):
            return value.split(",")
        return [value] if isinstance(value, int | float) else value


def metric_groups(metrics: str | Sequence[str] | None) -> tuple[str, ...]:
    """The chosen groups in a fixed order; all of them by default."""
    if metrics is None:
        return GROUPS
    chosen = [name.strip() for name in metrics.split(",")] if isinstance(metrics, str) else metrics
    if not chosen:
        raise InputError(f"Choose at least one group of metrics from: {', '.join(GROUPS)}.")
    for name in chosen:
        require_known("group of metrics", name, (*GROUPS, *_PRIVACY_PARTS))
    return tuple(group for group in (*GROUPS, *_PRIVACY_PARTS) if group in chosen)


def parts_of(groups: Sequence[str]) -> set[str]:
    return {part for g in groups for part in (_PRIVACY_PARTS if g == "privacy" else [g])}


def groups_for(score: str) -> tuple[str, ...]:
    """The least that must be computed for a score.

    >>> groups_for("summary/error"), groups_for("privacy/nndr_l1"), groups_for("kernel/mmd")
    (('quality', 'temporal'), ('nndr',), ('kernel',))
    """
    require_known("score", score, DIRECTIONS)
    if score in MEMBERSHIP:
        return ()
    if score == "summary/error":
        return ("quality", "temporal")
    if score.startswith("privacy/nndr"):
        return ("nndr",)
    return ("overlap",) if score.startswith(("privacy", "summary")) else (score.partition("/")[0],)
