"""D2G2 behind the generator contract."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from tggbench.arrays import AnyArray, Floats, Ints, timed
from tggbench.generators.d2g2.sampling import BYTES_PER_DRAWN_EDGE
from tggbench.generators.d2g2.settings import D2g2Settings
from tggbench.generators.neural.base import NeuralGenerator
from tggbench.generators.neural.features import FeatureScale
from tggbench.generators.search import Range, SearchSpace
from tggbench.graph import TemporalGraph
from tggbench.training.memory import BYTES_PER_WEIGHT, require_memory

if TYPE_CHECKING:
    from tggbench.generators.d2g2.batches import Series
    from tggbench.generators.d2g2.network import Latents, Network

_BYTES_PER_DRAWN_FEATURE = 40


class D2g2(NeuralGenerator):
    """A variational autoencoder with static and per-step latents (Zhang et al., SDM 2021)."""

    name = "d2g2"
    settings_type = D2g2Settings
    settings: D2g2Settings
    makes_features = True
    sample_sizes = ("snapshots",)
    has_validation_loss = True
    search_space: ClassVar[SearchSpace] = {
        "inference": ("factorised", "full"),
        "static_size": Range(8, 256, log=True),
        "step_size": Range(4, 32, log=True),
        "width": Range(32, 256, log=True),
        "rank": Range(8, 128, log=True),
        "node_size": Range(4, 32, log=True),
        "learning_rate": Range(3e-4, 1e-2, log=True),
        "table_learning_rate": Range(1e-2, 1e-1, log=True),
        "kl_weight": Range(0.5, 4.0, log=True),
    }
    budget_settings = ("steps",)
    check_settings: ClassVar[Mapping[str, Any]] = {
        "steps": 3,
        "width": 4,
        "static_size": 2,
        "step_size": 2,
        "rank": 2,
        "node_size": 2,
    }

    def _train(self, graph: TemporalGraph, rng: np.random.Generator, device: str) -> None:
        import torch

        from tggbench.generators.d2g2.batches import Series, visible_snapshots
        from tggbench.generators.d2g2.module import D2g2Module

        self._scale, features = None, None
        if graph.features is not None:
            self._scale = FeatureScale.of(graph.features)
            features = self._scale.standardise(graph.features)
        visible = visible_snapshots(graph, self.settings.holdout, rng)
        series = Series(graph, features, visible, self.settings.window)
        self._require_memory_to_train(graph, series, device)

        self.network = network = self._new_network()
        network.edge_decoder.start_at(series.density)
        network.edge_encoder.mean_active_nodes.fill_(series.mean_active_nodes)
        module = D2g2Module(network, self.settings)
        self.curves = module.learn(series.training(rng), series.validation(), device)

        with torch.no_grad():
            codes = (network.encode(window)["joint"] for window in series.spread_windows())
            posteriors = [torch.stack(network.static_posterior(code)) for code in codes]
        self._static_posteriors = torch.stack(posteriors).numpy()
        self._window, self._mean_edges = series.length, graph.num_edges / graph.num_snapshots

    def _draw(self, rng: np.random.Generator, mode: str, **sizes: int) -> TemporalGraph:
        import torch

        from tggbench.generators.d2g2.latents import Gaussian, standard_normal

        length = sizes.get("snapshots", self.template.num_snapshots)
        self._require_memory_to_draw(length)
        static = Gaussian(*torch.tensor(rng.choice(self._static_posteriors)))
        if self.settings.static_from == "prior":
            static = standard_normal(static.mean)
        latents = self.network.roll_out(static.sample(), length)
        info = {"decoder": self.settings.decoder, "window": self._window}
        return self._on_real_nodes(
            self._events(latents, rng), length, self._features(latents), info
        )

    def _events(self, latents: "Latents", rng: np.random.Generator) -> Ints:
        return timed(list(self.network.edge_decoder.draw(latents.inputs("edge"), rng)))

    def _features(self, latents: "Latents") -> Floats | None:
        decoder = self.network.feature_decoder
        if decoder is None or self._scale is None:
            return None
        return self._scale.restore(decoder.draw(latents.inputs("node")).numpy())

    def _learned(self) -> Mapping[str, AnyArray]:
        from tggbench.training.runtime import weights_of

        fitted = {
            "static_posteriors": self._static_posteriors,
            "window": np.array(self._window),
            "mean_edges": np.array(self._mean_edges),
        }
        scale = {} if self._scale is None else self._scale.to_arrays()
        return weights_of(self.network) | fitted | scale

    def _set_learned(self, arrays: Mapping[str, AnyArray]) -> None:
        from tggbench.training.runtime import set_weights

        has_features = "feature_decoder.table" in arrays
        self._scale = FeatureScale.from_arrays(arrays) if has_features else None
        self._static_posteriors = arrays["static_posteriors"]
        self._window, self._mean_edges = int(arrays["window"]), float(arrays["mean_edges"])
        self.network = self._new_network().eval()
        set_weights(self.network, arrays)

    def _new_network(self) -> "Network":
        from tggbench.generators.d2g2.network import Network

        linked, sides = self._linked_nodes, self.template.sides
        linked_sides = None if sides is None else sides[linked]
        return Network(self.settings, len(linked), linked_sides, self._scale)

    def _require_memory_to_train(self, graph: TemporalGraph, series: "Series", device: str) -> None:
        from tggbench.training.runtime import count_weights

        weights = count_weights(self._new_network)
        remedy = "Lower width, rank or node_size, or set a shorter window."
        if self.settings.decoder == "dense":
            remedy = "The dense decoder has weights for every pair of nodes. Use decoder=sparse."
        needed = BYTES_PER_WEIGHT * weights + _activation_bytes(graph, series, self.settings)
        require_memory(needed, f"d2g2 on {graph.num_nodes:,} nodes", remedy, device)

    def _require_memory_to_draw(self, length: int) -> None:
        values = 0 if self._scale is None else self.template.num_nodes * len(self._scale.centre)
        each = BYTES_PER_DRAWN_EDGE * self._mean_edges + _BYTES_PER_DRAWN_FEATURE * values
        require_memory(length * each, f"A sample of {length:,} snapshots", "Ask for fewer.")


def _activation_bytes(graph: TemporalGraph, series: "Series", settings: D2g2Settings) -> float:
    """Rough counts of the float32 values that a step holds at once, gradients included."""
    from tggbench.generators.d2g2.encoders import NODE_WIDTH

    nodes, columns = graph.num_nodes, graph.num_features
    slots, edges = series.windows * series.length, graph.num_edges / graph.num_snapshots
    encoding = 20 * edges + 3 * series.mean_active_nodes * (NODE_WIDTH + settings.node_size)
    encoding += 100 * settings.width + (nodes * (3 * NODE_WIDTH + columns) if columns else 0)
    decoding = 8.0 * nodes * columns
    if settings.decoder == "dense":
        return 4 * (slots * encoding + series.decoded * (decoding + 2 * nodes**2))
    decoding += 20 * nodes + edges * (8 * settings.rank + 2 * series.decoded)
    return 4 * (slots * encoding + series.decoded * decoding + 24 * nodes * settings.rank)
