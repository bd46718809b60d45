"""Temporal NNDR: how much nearer a generated node is to one real node than to any other.

This module imports torch.
"""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from tggbench.arrays import Floats, Ints, Mask
from tggbench.graph import TemporalGraph, require_graph
from tggbench.metrics.embedder import Embedder
from tggbench.metrics.encoder_inputs import STRUCTURE, Inputs, NotScored, linked_part
from tggbench.metrics.nearest import SeriesIndex, Singles, two_nearest_points
from tggbench.models.settings import EncoderSettings, NndrSettings
from tggbench.scores import Memo, Scores, no_memo
from tggbench.training.runtime import resolve_device

ROUNDING = 1e-6
"""Two embeddings count as equal up to the distance that this gap in every coordinate makes."""
SMALLEST_SAMPLE = 30

_FEATURE_INPUTS = {
    "features": Inputs(structure=False, features=True),
    "both": Inputs(structure=True, features=True),
    "neither": Inputs(structure=False, features=False),
}


def distance_ratios(distances: Floats, tolerance: float) -> tuple[Floats, Mask]:
    """From Q x 2 nearest distances, each ratio and whether the two tie. 0 / 0 is 0.

    >>> distance_ratios(np.array([[1.0, 4.0], [0.0, 0.0], [2.0, 2.0]]), 1e-6)
    (array([0.25, 0.  , 1.  ]), array([False,  True,  True]))
    """
    nearest, second = distances.T
    ratios = np.divide(nearest, second, out=np.zeros_like(nearest), where=nearest > tolerance)
    return ratios, second - nearest <= tolerance


class Nndr:
    """Scores any number of graphs with embedders that are trained once, on the original."""

    def __init__(
        self,
        original: TemporalGraph,
        encoder: EncoderSettings,
        settings: NndrSettings,
        *,
        seed: int = 0,
        device: str = "auto",
        memo: Memo = no_memo,
    ) -> None:
        require_graph(original)
        train = partial(
            Embedder,
            encoder=encoder,
            settings=settings,
            seed=seed,
            device=resolve_device(device),
            memo=memo,
        )
        self._spaces = [_Space(original, STRUCTURE, "", train, settings, seed)]
        inputs = _FEATURE_INPUTS[settings.inputs]
        if original.features is not None or not inputs.features:
            self._spaces.append(_Space(original, inputs, "_features", train, settings, seed))

    def score(self, generated: TemporalGraph) -> Scores:
        require_graph(generated)
        result = Scores()
        for space in self._spaces:
            result.update(space.score(generated))
        return result


class _Space:
    """The original's nodes as one embedder sees them."""

    def __init__(
        self,
        original: TemporalGraph,
        inputs: Inputs,
        suffix: str,
        train: Callable[[TemporalGraph, Inputs], Embedder],
        settings: NndrSettings,
        seed: int,
    ) -> None:
        self._original, self._inputs, self._train = original, inputs, train
        self._settings, self._seed = settings, seed
        self._dtw, self._l1, self._l2, self._ties = (
            f"privacy/nndr_{name}{suffix}" for name in ("dtw", "l1", "l2", "ties")
        )
        self._last: Singles | None = None

    def score(self, generated: TemporalGraph) -> Scores:
        try:
            self._inputs.require_in(generated, self._original)
            graph = linked_part(generated, "The generated graph")
            sample, warped = self._samples(graph)
            embedding = self._embedder.embed(graph, warped)
        except NotScored as reason:
            return self._unscored(str(reason), self._dtw, self._l1, self._l2)
        result = self._by_dtw(embedding.series, generated)
        width = embedding.last.shape[1]
        for name, metric, span in (
            (self._l1, "cityblock", width),
            (self._l2, "euclidean", width**0.5),
        ):
            distances = two_nearest_points(embedding.last[sample], self._last_states(), metric)
            ratios, tied = distance_ratios(distances, ROUNDING * span)
            result.update(_summary(name, ratios, generated))
            result.values[name] = {"ties": float(tied.mean())}
        return result

    def _samples(self, graph: TemporalGraph) -> tuple[Ints, Ints]:
        """The nodes to score, and those of them that DTW can afford: none if they are too few."""
        order = np.random.default_rng([self._seed, 2]).permutation(graph.num_nodes)
        sample = order[: self._settings.max_nodes]
        cells = self._real.num_nodes * self._real.num_snapshots * graph.num_snapshots
        count = int(self._settings.max_cells // cells)
        return sample, sample[: count if count >= min(len(sample), SMALLEST_SAMPLE) else 0]

    def _by_dtw(self, series: Singles, generated: TemporalGraph) -> Scores:
        count, length, width = series.shape
        if not count:
            reason = (
                f"The graphs are so large that nndr.max_cells allows DTW on under {SMALLEST_SAMPLE} "
                "nodes. Raise it, or make fewer snapshots with --bin or --snapshots."
            )
            return self._unscored(reason, self._dtw)
        span = (width * max(length, self._real.num_snapshots)) ** 0.5
        ratios, tied = distance_ratios(self._index.two_nearest(series), ROUNDING * span)
        result = _summary(self._dtw, ratios, generated)
        result.scores[self._ties] = float(tied.mean())
        result.details[self._dtw] = {"histogram": np.histogram(ratios, 20, (0, 1))[0].tolist()}
        return result

    def _unscored(self, reason: str, *means: str) -> Scores:
        names = [*means, *(f"{name}_std" for name in means), self._ties]
        return Scores(reasons=dict.fromkeys(names, reason))

    @cached_property
    def _real(self) -> TemporalGraph:
        return linked_part(self._original, "The original")

    @cached_property
    def _embedder(self) -> Embedder:
        return self._train(self._real, self._inputs)

    @cached_property
    def _index(self) -> SeriesIndex:
        embedding = self._embedder.embed(self._real, np.arange(self._real.num_nodes))
        self._last = embedding.last
        return SeriesIndex(embedding.series)

    def _last_states(self) -> Singles:
        """Without DTW, the original's whole series are never held."""
        if self._last is None:
            self._last = self._embedder.embed(self._real, np.arange(0)).last
        return self._last


def _summary(name: str, ratios: Floats, generated: TemporalGraph) -> Scores:
    linked, notes = len(generated.linked_nodes), []
    if len(ratios) < linked:
        notes.append(f"Estimated from a seeded sample of {len(ratios):,} of {linked:,} nodes.")
    if unlinked := generated.num_nodes - linked:
        notes.append(f"Generated nodes left out for having no edge: {unlinked:,}.")
    return Scores(
        scores={name: float(ratios.mean()), f"{name}_std": float(ratios.std())},
        notes={name: " ".join(notes)} if notes else {},
    )
