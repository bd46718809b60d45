"""The group ``utility``, and its part ``forecast``, which needs no torch."""

from typing import Any

from tggbench.graph import TemporalGraph
from tggbench.metrics.groups import ScoreGroup
from tggbench.metrics.settings import EvaluationSettings
from tggbench.scores import Memo, Score, Scores

_NOT_HELD_OUT = "Its test snapshots were not held out, so the generator may have seen them."
_TASKS = {
    "link_auc": "forecasting real links against random non-edges",
    "link_auc_historical": "forecasting real links against pairs that were linked before",
    "node_auc": "classifying real nodes",
}
_INPUTS = [
    ("", "structure", ""),
    ("_features", "node features", "Utility with node features: not comparable with that above"),
]


class Forecast(ScoreGroup):
    title = "Forecasting"
    part_of = "utility"
    scores = (
        Score(
            "utility/forecast_gain",
            "What it teaches of the real future, as a share of what the real past teaches.",
            "higher",
            (0, 1),
        ),
    )

    def __init__(self, original: TemporalGraph, whole: TemporalGraph, seed: int) -> None:
        from tggbench.metrics.utility.forecast import ForecastGain

        held = whole.num_snapshots - original.num_snapshots
        self._gain = ForecastGain(whole, seed, original.num_snapshots if held else None)
        self._note = f"Its {held:,} test snapshots were held out." if held else _NOT_HELD_OUT

    def score(self, generated: TemporalGraph) -> Scores:
        result = self._gain.score(generated)
        for name in result.scores:
            result.notes[name] = f"{self._note} {result.notes.get(name, '')}".strip()
        return result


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
