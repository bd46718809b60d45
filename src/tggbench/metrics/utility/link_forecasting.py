"""Link forecasting: train on the first 80% of a graph, and test on the last 20% of the original."""

import numpy as np
from sklearn.metrics import roc_auc_score

from tggbench.arrays import AnyArray, Ints
from tggbench.graph import TemporalGraph
from tggbench.metrics.networks.encoder_inputs import Inputs, NotScored, Reader, encodable_part
from tggbench.metrics.networks.link import LinkPredictor, forecastable
from tggbench.metrics.networks.negatives import NonEdges, PastPairs
from tggbench.metrics.networks.series import Series, Vertices
from tggbench.metrics.networks.settings import EncoderSettings
from tggbench.metrics.networks.shortcuts import REPLAY_NOTE, is_large, replays
from tggbench.metrics.utility.sides import with_sides_of
from tggbench.training.runtime import seeded

_HOLDOUT = 0.15
_NO_NEGATIVE = "No negative exists: each edge's ends are linked to every possible partner in"


class LinkForecasting:
    """The test pairs of one original. Raises ``NotScored`` if it has none."""

    names = ("utility/link_auc", "utility/link_auc_historical")
    baseline_name = "edgebank"

    def __init__(self, original: TemporalGraph, seed: int) -> None:
        if original.num_snapshots == 1:
            raise NotScored("The original has a single snapshot, so there is nothing to forecast.")
        self.notes: dict[str, str] = {}
        self.reasons: dict[str, str] = {}
        self.pairs: dict[str, Ints] = {}
        """By score, rows ``(u, v, t)``: edges, then as many negatives."""
        self._graph = graph = encodable_part(original, "The original")
        self._seed, self._past = seed, PastPairs(graph)
        tested = np.arange(graph.offsets[_first_tested(graph)], graph.num_edges)
        if not len(tested):
            raise NotScored("The original has no edges in its last 20% of snapshots to test on.")
        rng = np.random.default_rng([seed, 0])
        self._draw_non_edges(tested, rng)
        self._draw_past_pairs(tested, rng)

    def baseline(self) -> dict[str, float]:
        """EdgeBank: a pair scores 1 if it was linked in any earlier snapshot."""
        return {name: balanced_auc(self._past.seen(rows)) for name, rows in self.pairs.items()}

    def shortcuts(self, settings: EncoderSettings) -> list[str]:
        """A sentence for each way in which training is cut short."""
        notes = [REPLAY_NOTE] if replays(self._graph, settings) else []
        if is_large(self._graph):
            notes.append("Estimated without early stopping, because the original is large.")
        return notes

    def measure(
        self,
        graph: TemporalGraph,
        name: str,
        inputs: Inputs,
        settings: EncoderSettings,
        device: str,
    ) -> dict[str, float]:
        """The AUCs of a predictor trained on ``graph``, whose ``name`` starts any reason."""
        stop = _first_tested(graph)
        if graph.num_edges and stop < 2:
            raise NotScored(f"{name} has under 3 snapshots, too few to learn forecasting from.")
        part_name = f"{name}, in its first 80% of snapshots," if graph.num_edges else name
        part = with_sides_of(self._graph, encodable_part(graph, part_name, stop))
        reader = Reader(inputs, part)
        series = reader.series(part)
        require_forecastable(series, part_name)
        # Each validation reads the whole series, which on a large graph costs more than training.
        holdout = 0.0 if is_large(self._graph) else _HOLDOUT
        with seeded(self._seed, device):
            predictor = LinkPredictor(
                series.num_inputs, settings, replays=replays(self._graph, settings)
            )
            predictor.fit(series, np.random.default_rng([self._seed, 1]), device, holdout)
            pairs = list(self.pairs.values())
            logits = predictor.to(device).forecast(reader.series(self._graph), np.vstack(pairs))
        by_score = np.split(logits, np.cumsum([len(rows) for rows in pairs[:-1]], dtype=int))
        return dict(zip(self.pairs, map(balanced_auc, by_score), strict=True))

    def _draw_non_edges(self, tested: Ints, rng: np.random.Generator) -> None:
        non_edges = NonEdges(self._graph, Vertices.of(self._graph))
        edges = tested[non_edges.exists[tested]]
        reason = f"{_NO_NEGATIVE} the original's last 20% of snapshots."
        self._keep(self.names[0], edges, non_edges.draw(edges, rng), len(tested), reason)

    def _draw_past_pairs(self, tested: Ints, rng: np.random.Generator) -> None:
        times = self._graph.events[tested, 2]
        negatives = np.vstack([self._past.draw_absent(t, rng) for t in np.unique(times).tolist()])
        edges = tested[np.isin(times, negatives[:, 2])]
        reason = "No negative exists: the original's tested snapshots keep every earlier pair."
        self._keep(self.names[1], edges, negatives, len(tested), reason)

    def _keep(self, name: str, edges: Ints, negatives: Ints, total: int, reason: str) -> None:
        if not len(edges):
            self.reasons[name] = reason
            return
        self.pairs[name] = np.vstack([self._graph.events[edges], negatives])
        if len(edges) < total:
            self.notes[name] = (
                f"{total - len(edges):,} of {total:,} test edges have no negative and are left out."
            )


def require_forecastable(series: Series, name: str) -> None:
    if not series.graph.events[:, 2].any():
        raise NotScored(f"{name} has no edges after the first snapshot to learn forecasting from.")
    if not len(forecastable(series)):
        raise NotScored(f"{name} cannot be learned from. {_NO_NEGATIVE} its snapshots.")


def balanced_auc(scores: AnyArray) -> float:
    """ROC-AUC over all pairs at once, the first half being the positives. A tie counts half.

    >>> balanced_auc(np.array([0.9, 0.5, 0.5, 0.1]))
    0.875
    """
    return float(roc_auc_score(np.arange(len(scores)) < len(scores) // 2, scores))


def _first_tested(graph: TemporalGraph) -> int:
    return graph.num_snapshots * 4 // 5
