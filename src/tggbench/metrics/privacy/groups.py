"""The groups ``overlap`` and ``nndr``, which make up ``privacy``, and the audit's scores."""

from collections.abc import Iterator
from math import inf
from typing import Any

from tggbench.graph import TemporalGraph
from tggbench.metrics.groups import ScoreGroup
from tggbench.metrics.settings import EvaluationSettings
from tggbench.scores import SUMMARY, Memo, Score

_SHARE = (0, 1)
_MATCHED = {
    "snapshot_overlap": "edges found in the closest real snapshot, at any time and under any names",
    "matched_overlap": "edges that are real at the same time, under the best matching of nodes",
    "matched_pair_overlap": "pairs that are real at any time, under the best matching of nodes",
}
_BY_ID = {
    "edge_overlap": "edges that are real at the same time, by id",
    "pair_overlap": "pairs that are real at any time, by id",
}
_COMPARED = {"dtw": "embedding series", "l1": "last embedding (l1)", "l2": "last embedding (l2)"}


class Overlap(ScoreGroup):
    title = "Copying"
    reseeded = True
    part_of = "privacy"
    scores = (
        Score(
            "summary/copying",
            "Snapshot overlap beyond what the previous real snapshot predicts. For tuning only.",
            range=_SHARE,
            heading=SUMMARY,
        ),
        Score(
            "privacy/copied",
            "How well hidden real edges are known, beyond what their surroundings explain.",
            range=_SHARE,
        ),
        Score(
            "privacy/verbatim_snapshots",
            "Generated snapshots of at least 10 edges that equal a real one, under any names.",
            range=(0, inf),
        ),
        Score(
            "privacy/degree_series",
            "How closely real nodes' degrees over time are repeated, beyond chance.",
            range=_SHARE,
        ),
        *(
            Score(f"privacy/{n}", f"Share of generated {what}.", range=_SHARE, by_id=n in _BY_ID)
            for n, what in (_MATCHED | _BY_ID).items()
        ),
    )

    @staticmethod
    def scorer(original: TemporalGraph, seed: int) -> Any:
        from tggbench.metrics.privacy.copying import overlap

        return overlap.Overlap(original, seed)


class Membership(ScoreGroup):
    title = "Membership inference"
    needs_refit = True
    scores = (
        Score(
            "privacy/membership_auc",
            "AUC of telling the pairs trained on from hidden ones.",
            range=_SHARE,
            revision=2,
        ),
        Score(
            "privacy/membership_tpr",
            "Share of training pairs exposed at 1% false positives.",
            range=_SHARE,
            revision=2,
        ),
        Score(
            "privacy/epsilon_lower",
            "A lower bound on epsilon for one pair, at 95% confidence. 0 proves nothing.",
            range=(0, inf),
        ),
    )


def _ratios(suffix: str, inputs: str, heading: str = "") -> Iterator[Score]:
    for name, compared in _COMPARED.items():
        score = f"privacy/nndr_{name}{suffix}"
        meaning = (
            f"Distance to the nearest real node over that to the second, by {compared} of "
            f"{inputs}. It does not detect copied edges."
        )
        yield Score(score, meaning, "higher", _SHARE, heading=heading)
        spread = f"The spread of {score} over nodes."
        yield Score(f"{score}_std", spread, "neither", _SHARE, heading=heading)
    ties = f"Share of nodes whose two nearest real nodes are equally near, by {inputs}."
    yield Score(f"privacy/nndr_ties{suffix}", ties, "neither", _SHARE, heading=heading)


class Nndr(ScoreGroup):
    title = "Nearest-neighbour distance ratio"
    part_of = "privacy"
    scores = (
        *_ratios("", "structure"),
        *_ratios("_features", "node features", "By node features: not comparable with that above"),
    )

    @staticmethod
    def scorer(
        original: TemporalGraph, settings: EvaluationSettings, device: str, memo: Memo
    ) -> Any:
        from tggbench.metrics.privacy import nndr

        return nndr.Nndr(
            original, settings.encoder, settings.nndr, seed=settings.seed, device=device, memo=memo
        )
