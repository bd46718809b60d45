"""The encoder of a network trained on the original, which embeds the nodes of any graph."""

import math
from dataclasses import dataclass

import numpy as np
import torch

from tggbench.arrays import Ints
from tggbench.graph import TemporalGraph
from tggbench.metrics.networks.encoder import Encoder
from tggbench.metrics.networks.encoder_inputs import Inputs, Reader
from tggbench.metrics.networks.link import LinkPredictor
from tggbench.metrics.networks.node import NodeClassifier
from tggbench.metrics.networks.series import Series
from tggbench.metrics.networks.settings import EncoderSettings, NndrSettings
from tggbench.metrics.networks.shortcuts import REPLAY_NOTE, replays
from tggbench.metrics.privacy.nearest.bounds import Singles
from tggbench.metrics.utility.link_forecasting import require_forecastable
from tggbench.metrics.utility.node_classification import class_names, classes_of
from tggbench.scores import Arrays, Memo
from tggbench.training.runtime import seeded, set_weights, weights_of

MAX_VALUES = 3 * 10**8


@dataclass(frozen=True)
class Embedding:
    last: Singles
    """K x W: the state of each chosen node after the last snapshot."""
    series: Singles | None
    """K x T x W: all of their states, unless those are over ``MAX_VALUES`` numbers."""


class Embedder:
    """Trains at once, unless ``memo`` has the weights. Every node of a graph must be linked."""

    def __init__(
        self,
        original: TemporalGraph,
        inputs: Inputs,
        encoder: EncoderSettings,
        settings: NndrSettings,
        seed: int,
        device: str,
        memo: Memo,
    ) -> None:
        self.notes = [REPLAY_NOTE] if settings.task == "link" and replays(original, encoder) else []
        self._reader, self._device = Reader(inputs, original), device
        series = self._reader.series(original)
        reads = [part for part, is_read in vars(inputs).items() if is_read]
        weights = memo(
            "-".join(["nndr", *reads, str(seed)]),
            lambda: _trained_weights(series, encoder, settings, seed, device),
        )
        with seeded(seed):
            self._encoder = Encoder(series.num_inputs, encoder)
        set_weights(self._encoder, weights)
        # Renaming nodes reorders sums. In float32 the recurrence could make that a distance.
        self._encoder.double().eval().to(device)

    def embed(self, graph: TemporalGraph, nodes: Ints) -> Embedding:
        shape = len(nodes), graph.num_snapshots, self._encoder.width
        series = np.empty(shape, np.float32) if math.prod(shape) <= MAX_VALUES else None
        chosen = torch.from_numpy(nodes).to(self._device)
        with seeded(0):  # for its thread count: nothing is drawn
            for window, hidden in self._encoder.unroll(self._reader.series(graph)):
                states = hidden.index_select(1, chosen).float().cpu().numpy()
                if series is not None:
                    series[:, window.start : window.stop] = states.swapaxes(0, 1)
        return Embedding(states[-1], series)


def _trained_weights(
    series: Series, encoder: EncoderSettings, settings: NndrSettings, seed: int, device: str
) -> Arrays:
    """The whole budget on all of the original: nothing is tested, so nothing is held out."""
    rng, size = np.random.default_rng([seed, 1]), series.num_inputs
    with seeded(seed, device):
        if settings.task == "link":
            require_forecastable(series, "The original")
            predictor = LinkPredictor(
                size, encoder, settings.reconstruction, replays(series.graph, encoder)
            )
            predictor.fit(series, rng, device)
            return weights_of(predictor.encoder)
        names = class_names(series.graph)
        classifier = NodeClassifier(
            size, len(names), encoder, settings.reconstruction, reads_labels=False
        )
        classifier.fit(series, classes_of(series.graph, names), rng, device)
        return weights_of(classifier.encoder)
