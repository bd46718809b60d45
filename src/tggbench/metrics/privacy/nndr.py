"""Temporal NNDR: how much nearer a generated node is to one real node than to any other.

This module imports torch.
"""

from collections.abc import Callable, Collection
from functools import cached_property, partial

import numpy as np

from tggbench.arrays import Floats, Mask
from tggbench.errors import TrainingError, require_known
from tggbench.graph import TemporalGraph, require_graph
from tggbench.metrics.networks.encoder_inputs import STRUCTURE, Inputs, NotScored, encodable_part
from tggbench.metrics.networks.settings import EncoderSettings, NndrSettings
from tggbench.metrics.networks.shortcuts import is_large
from tggbench.metrics.privacy.embedder import Embedder, Embedding
from tggbench.metrics.privacy.nearest.bounds import Singles
from tggbench.metrics.privacy.nearest.search import SeriesIndex, two_nearest_points
from tggbench.metrics.privacy.nearest.shortlist import SHORTLIST, ShortlistIndex, gains_by_shortlist
from tggbench.scores import Memo, Scores, no_memo
from tggbench.training.devices import note_device
from tggbench.training.runtime import resolve_device

ROUNDING = 1e-6
"""Two embeddings count as equal up to the distance that this gap in every coordinate makes."""
SMALLEST_SAMPLE = 30
SPACES = ("", "_features")

_FEWER_SNAPSHOTS = "Make fewer snapshots with --bin or --snapshots"
_SHORTLIST_NOTE = f"Estimated from a shortlist of {SHORTLIST} real nodes for each generated one."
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
        device = resolve_device(device)
        train = partial(
            Embedder, encoder=encoder, settings=settings, seed=seed, device=device, memo=memo
        )
        space = partial(_Space, original, train=train, settings=settings, seed=seed, device=device)
        self._spaces = {"": space(STRUCTURE, "")}
        inputs = _FEATURE_INPUTS[settings.inputs]
        if original.features is not None or not inputs.features:
            self._spaces["_features"] = space(inputs, "_features")

    def score(self, generated: TemporalGraph, spaces: Collection[str] = SPACES) -> Scores:
        """``spaces`` chooses among the embedders, by the ending of their scores' names."""
        require_graph(generated)
        for suffix in spaces:
            require_known("NNDR embedder", suffix, SPACES)
        result = Scores()
        for suffix, space in self._spaces.items():
            if suffix in spaces:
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
        device: str,
    ) -> None:
        self._original, self._inputs, self._train = original, inputs, train
        self._settings, self._seed, self._device = settings, seed, device
        self._dtw, self._l1, self._l2, self._ties = (
            f"privacy/nndr_{name}{suffix}" for name in ("dtw", "l1", "l2", "ties")
        )

    def score(self, generated: TemporalGraph) -> Scores:
        note_device(self._device)
        try:
            self._inputs.require_in(generated, self._original)
            graph = encodable_part(generated, "The generated graph")
            order = np.random.default_rng([self._seed, 2]).permutation(graph.num_nodes)
            sample = order[: self._settings.max_nodes]
            embedding = self._embedder.embed(graph, sample)
        except (NotScored, TrainingError) as reason:
            return self._unscored(str(reason), self._dtw, self._l1, self._l2)
        result = self._by_dtw(embedding.series, generated)
        width = embedding.last.shape[1]
        for name, norm in (self._l1, 1), (self._l2, 2):
            distances = two_nearest_points(embedding.last, self._real_embedding.last, norm)
            ratios, tied = distance_ratios(distances, ROUNDING * width ** (1 / norm))
            result.update(_summary(name, ratios, generated, self._embedder.notes))
            result.values[name] = {"ties": float(tied.mean())}
        return result

    def _by_dtw(self, series: Singles | None, generated: TemporalGraph) -> Scores:
        if series is None or self._index is None:
            reason = f"The embedding series are too large to hold for DTW. {_FEWER_SNAPSHOTS}."
            return self._unscored(reason, self._dtw)
        count = int(self._settings.max_cells / self._index.cells_per_query(series))
        if count < min(len(series), SMALLEST_SAMPLE):
            reason = f"DTW can afford under {SMALLEST_SAMPLE} nodes. {_FEWER_SNAPSHOTS}"
            return self._unscored(f"{reason}, or raise nndr.max_cells.", self._dtw)
        span = (series.shape[2] * max(series.shape[1], self._original.num_snapshots)) ** 0.5
        ratios, tied = distance_ratios(self._index.two_nearest(series[:count]), ROUNDING * span)
        shortlisted = [_SHORTLIST_NOTE] if isinstance(self._index, ShortlistIndex) else []
        result = _summary(self._dtw, ratios, generated, shortlisted + self._embedder.notes)
        result.scores[self._ties] = float(tied.mean())
        result.details[self._dtw] = {"histogram": np.histogram(ratios, 20, (0, 1))[0].tolist()}
        return result

    def _unscored(self, reason: str, *means: str) -> Scores:
        names = [*means, *(f"{name}_std" for name in means), self._ties]
        return Scores(reasons=dict.fromkeys(names, reason))

    @cached_property
    def _real(self) -> TemporalGraph:
        return encodable_part(self._original, "The original")

    @cached_property
    def _embedder(self) -> Embedder:
        return self._train(self._real, self._inputs)

    @cached_property
    def _real_embedding(self) -> Embedding:
        return self._embedder.embed(self._real, np.arange(self._real.num_nodes))

    @cached_property
    def _index(self) -> SeriesIndex | None:
        if (series := self._real_embedding.series) is None:
            return None
        # On the CPU, the compiled search is much faster than torch's.
        device = "cuda" if self._device == "cuda" else None
        if not gains_by_shortlist(series):
            return SeriesIndex(series, device)
        if not is_large(self._real):
            exact = SeriesIndex(series, device)
            # Judged on the original's own series, so that every graph is searched alike.
            if SMALLEST_SAMPLE * exact.cells_per_query(series) <= self._settings.max_cells:
                return exact
        return ShortlistIndex(series, device)


def _summary(name: str, ratios: Floats, generated: TemporalGraph, shortcuts: list[str]) -> Scores:
    linked, notes = len(generated.linked_nodes), []
    if len(ratios) < linked:
        notes.append(f"Estimated from a seeded sample of {len(ratios):,} of {linked:,} nodes.")
    notes += shortcuts
    if unlinked := generated.num_nodes - linked:
        notes.append(f"Generated nodes left out for having no edge: {unlinked:,}.")
    return Scores(
        scores={name: float(ratios.mean()), f"{name}_std": float(ratios.std())},
        notes={name: " ".join(notes)} if notes else {},
    )
