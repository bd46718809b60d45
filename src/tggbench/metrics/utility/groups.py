"""The group ``utility``."""

from typing import Any

from tggbench.graph import TemporalGraph
from tggbench.metrics.groups import ScoreGroup
from tggbench.metrics.settings import EvaluationSettings
from tggbench.scores import Memo, Score

_TASKS = {
    "link_auc": "forecasting real links against random non-edges",
    "link_auc_historical": "forecasting real links against pairs that were linked before",
    "node_auc": "classifying real nodes",
}
_INPUTS = [
    ("", "structure", ""),
    ("_features", "node features", "Utility with node features: not comparable with that above"),
]


class Utility(ScoreGroup):
    scores = tuple(
        Score(
            f"utility/{name}{suffix}",
            f"AUC of {task}, trained on the output's {inputs}.",
            "higher",
            (0, 1),
            heading=heading,
        )
        for suffix, inputs, heading in _INPUTS
        for name, task in _TASKS.items()
    )

    @staticmethod
    def scorer(
        original: TemporalGraph, settings: EvaluationSettings, device: str, memo: Memo
    ) -> Any:
        from tggbench.metrics.utility import scorer

        return scorer.Utility(
            original, settings.encoder, seed=settings.seed, device=device, memo=memo
        )
