"""The groups ``interactions`` and ``motifs``, and the error that sums them up."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

from tggbench.graph import TemporalGraph
from tggbench.metrics.groups import ScoreGroup
from tggbench.metrics.settings import EvaluationSettings
from tggbench.scores import SUMMARY, Score, Scores

INTERACTION_ERROR, REPLAYED = "summary/interaction_error", "privacy/replayed"
REPLAY_LIMIT = 0.05
"""From this value of ``privacy/replayed``, a graph should not be shared."""
REPLAY_PARTS = {f"{REPLAYED}_{part}": part for part in ("rows", "times", "amounts")}
SECOND = ("cb", "bc", "ca", "ac", "ba", "ab")
"""The motif grid's rows: the second event, where the first goes from a to b."""
THIRD = ("ab", "ba", "ac", "ca", "bc", "cb")
"""Its columns: the third event."""
CELLS_PER_DECADE = 3
"""Of the histograms of amounts and waits."""

_SHARE = (0, 1)
_NONE = "The original has no interactions. Read it with --interactions."
_GAPS = {
    "direction": {
        "reciprocity": "the share of arcs whose reverse occurs too",
        "out_degree": "how many others a node sends to",
        "in_degree": "how many others a node receives from",
    },
    "amounts": {
        "values": "the amounts, with their signs",
        "negative": "the share of amounts below 0",
        "tail": "the largest 1% of the amounts",
        "out_strength": "the sum that each sender sends",
        "in_strength": "the sum that each receiver receives",
        "frequency": "how a pair's mean amount goes with its number of interactions",
    },
    "timing": {
        "gaps": "the waits between a sender's interactions",
        "burstiness": "how uneven those waits are",
        "time_of_day": "the shares of the 24 hours",
        "reply": "the waits for a reply",
    },
    "motifs": {
        "mix": "the shares of the 36 patterns of three close interactions",
        "volume": "the number of such patterns",
    },
}
FAMILIES = {family: [f"{family}/{name}" for name in names] for family, names in _GAPS.items()}
"""The parts of ``summary/interaction_error``."""


def _gaps(*families: str) -> Iterator[Score]:
    for family in families:
        for name, what in _GAPS[family].items():
            yield Score(f"{family}/{name}", f"Gap in {what}.", range=_SHARE)


def _replay(name: str, meaning: str) -> Score:
    return Score(name, meaning, range=_SHARE, heading="Replayed interactions")


class _WithoutInteractions:
    def __init__(self, scores: Sequence[Score]) -> None:
        self._reasons = {score.name: _NONE for score in scores}

    def score(self, generated: TemporalGraph) -> Mapping[str, str]:
        return self._reasons


class InteractionScores(ScoreGroup):
    title = "Direction, amounts and timing"
    needs_interactions = True
    scores = (
        *_gaps("direction", "amounts", "timing"),
        _replay(REPLAYED, "The largest of the three shares below. A copy has 1."),
        _replay(f"{REPLAYED}_rows", "Share of real rows that are repeated, beyond chance."),
        _replay(f"{REPLAYED}_times", "Share of real times that are repeated, beyond chance."),
        _replay(f"{REPLAYED}_amounts", "Share of rare amounts that are repeated, beyond chance."),
    )

    @classmethod
    def scorer(cls, original: TemporalGraph, portraits: bool) -> Any:
        if original.interactions is None:
            return _WithoutInteractions(cls.scores)
        from tggbench.metrics.interactions.scorers import InteractionScorer

        return InteractionScorer(original, original.interactions, portraits)


class Motifs(ScoreGroup):
    title = "Temporal motifs"
    needs_interactions = True
    scores = tuple(_gaps("motifs"))

    @classmethod
    def scorer(cls, original: TemporalGraph, settings: EvaluationSettings) -> Any:
        if original.interactions is None:
            return _WithoutInteractions(cls.scores)
        from tggbench.metrics.interactions.scorers import MotifScorer

        return MotifScorer(original.interactions, settings.delta)


class InteractionError:
    title = SUMMARY
    derived_from = ("interactions", "motifs")
    scores = (
        Score(
            INTERACTION_ERROR,
            "Mean gap in direction, amounts, timing and motifs, with equal weight for each.",
            range=_SHARE,
        ),
    )

    def __init__(self, original: TemporalGraph) -> None:
        """Its parts have seen the original."""

    def score(self, generated: TemporalGraph, earlier: Scores) -> Scores:
        if not (means := family_means(earlier.scores)):
            return Scores(reasons={INTERACTION_ERROR: _NONE})
        return Scores({INTERACTION_ERROR: fmean(means.values())})


def family_means(scores: Mapping[str, float | None]) -> dict[str, float]:
    """Over the scores that apply, which depends on the original alone."""
    found = {
        family: [value for name in names if (value := scores.get(name)) is not None]
        for family, names in FAMILIES.items()
    }
    return {family: fmean(values) for family, values in found.items() if values}
