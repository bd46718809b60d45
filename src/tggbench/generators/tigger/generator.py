"""TIGGER and TIGGER-I behind the generator contract."""

import logging
import math
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from tggbench.arrays import AnyArray, Ints
from tggbench.generators.neural.base import NeuralGenerator
from tggbench.generators.search import Range, SearchSpace
from tggbench.generators.tigger.assembly import assemble, scaled_quotas
from tggbench.generators.tigger.settings import InductiveSettings, TiggerSettings
from tggbench.generators.tigger.walks import Seeds, WalkIndex
from tggbench.graph import TemporalGraph
from tggbench.training.memory import require_memory

if TYPE_CHECKING:
    from torch.nn import Module

    from tggbench.generators.tigger.inductive.model import InductiveModel
    from tggbench.generators.tigger.network import TransductiveNetwork, WalkNetwork
    from tggbench.generators.tigger.sampling import Nodes

log = logging.getLogger(__name__)

_BYTES_PER_CROSSING = 160  # at the peak of assembly


class _WalkGenerator(NeuralGenerator):
    """Both variants keep the real seeds, and the real number of edges in each snapshot."""

    given = ("the edge count of each snapshot", "when each node was active")
    settings: TiggerSettings
    model: "Module"
    """Holds all the weights."""
    # The width and the walks have narrow ranges, since they multiply the cost of a trial.
    search_space: ClassVar[SearchSpace] = {
        "epochs": Range(5, 30),
        "learning_rate": Range(1e-3, 2e-2, log=True),
        "window": Range(2, 12),
        "walk_length": Range(3, 6),
        "width": (64, 96, 128),
        "layers": (1, 2),
        "embedding_size": (32, 64, 128),
        "time_size": (8, 16, 32, 64),
        "components": (4, 8, 16, 32),
        "walks_per_event": Range(5.0, 15.0),
        "sample_steps": Range(1, 3),
    }
    budget_settings: ClassVar[tuple[str, ...]] = ("epochs",)
    sampling_settings: ClassVar[tuple[str, ...]] = (
        "walks_per_event",
        "sample_steps",
        "edge_choice",
    )
    check_settings: ClassVar[Mapping[str, Any]] = {
        "epochs": 1,
        "walks_per_epoch": 4,
        "width": 8,
        "embedding_size": 4,
        "time_size": 4,
        "components": 2,
    }

    def _index(self, graph: TemporalGraph) -> WalkIndex:
        self._walks_for(graph.num_edges)  # so that a sample too large is refused before training
        index = WalkIndex(graph.events, self.settings.window)
        self._seeds, self._quotas = index.seeds, graph.edges_per_snapshot
        return index

    def _walks_for(self, edges: int) -> int:
        walks = self.settings.walks_per_event * edges
        steps = min(self.settings.sample_steps, self.template.num_snapshots)
        require_memory(
            _BYTES_PER_CROSSING * walks * steps,
            f"Sampling {edges:,} edges from {self.name}",
            "Lower walks_per_event or sample_steps.",
        )
        return math.ceil(walks)

    def _events(
        self,
        network: "WalkNetwork",
        among: "Nodes",
        seeds: Seeds,
        quotas: Ints,
        rng: np.random.Generator,
    ) -> tuple[Ints, dict[str, Any]]:
        """Generated events, and the report on them."""
        from tggbench.generators.tigger.sampling import generate_walks

        wanted = int(quotas.sum())
        walks = self._walks_for(wanted)
        crossings = generate_walks(
            network,
            among,
            seeds,
            walks=walks,
            steps=self.settings.sample_steps,
            snapshots=len(quotas),
            rng=rng,
        )
        events = assemble(crossings, quotas, self.settings.edge_choice, rng)
        if shortfall := wanted - len(events):
            log.warning(
                "%s drew %d of %d edges: its walks crossed no other pairs in those snapshots. "
                "A higher walks_per_event may find more.",
                self.name,
                len(events),
                wanted,
            )
        report = {"walks": walks, "shortfall": shortfall, "edge_choice": self.settings.edge_choice}
        return events, report

    def _learned(self) -> Mapping[str, AnyArray]:
        from tggbench.training.runtime import weights_of

        seeds = {f"seed_{name}": array for name, array in self._seeds._asdict().items()}
        return {"quotas": self._quotas, **seeds, **weights_of(self.model)}

    def _set_learned(self, arrays: Mapping[str, AnyArray]) -> None:
        from tggbench.training.runtime import set_weights

        self._seeds = Seeds(*(arrays[f"seed_{name}"] for name in Seeds._fields))
        self._quotas = arrays["quotas"]
        set_weights(self.model.eval(), arrays)


class Tigger(_WalkGenerator):
    """A recurrent model of temporal walks over the real nodes (Gupta et al., AAAI 2022)."""

    name = "tigger"
    settings_type = TiggerSettings
    model: "TransductiveNetwork"

    def _train(self, graph: TemporalGraph, rng: np.random.Generator, device: str) -> None:
        from tggbench.generators.tigger.module import require_training_memory, train_on_walks

        require_training_memory(self._new_network, graph, self.settings, self.name, device)
        index = self._index(graph)
        self.model = self._new_network()
        self.curves = train_on_walks(
            self.model, index, self.settings, rng, label=self.name, device=device
        )

    def _draw(self, rng: np.random.Generator, mode: str, **sizes: int) -> TemporalGraph:
        events, info = self._events(self.model, self.model, self._seeds, self._quotas, rng)
        info["node_choice"] = self.settings.node_choice_for(len(self._linked_nodes))
        return self._on_real_nodes(events, len(self._quotas), info=info)

    def _set_learned(self, arrays: Mapping[str, AnyArray]) -> None:
        self.model = self._new_network()
        super()._set_learned(arrays)

    def _new_network(self) -> "TransductiveNetwork":
        from tggbench.generators.tigger.network import TransductiveNetwork

        return TransductiveNetwork(
            self.settings, self.template.num_snapshots, len(self._linked_nodes)
        )


class InductiveTigger(_WalkGenerator):
    """TIGGER among new nodes, drawn in an embedding space, and of any number."""

    name = "tigger-i"
    settings_type = InductiveSettings
    settings: InductiveSettings
    model: "InductiveModel"
    keeps_node_ids = False
    sample_sizes = ("nodes",)
    search_space: ClassVar[SearchSpace] = {
        **_WalkGenerator.search_space,
        "clusters": Range(16, 500, log=True),
        "kl_weight": Range(1e-6, 1e-2, log=True),
    }
    budget_settings = ("epochs", "embedding_steps", "wgan_steps")
    sampling_settings = (*_WalkGenerator.sampling_settings, "node_choice")
    check_settings: ClassVar[Mapping[str, Any]] = {
        **_WalkGenerator.check_settings,
        "embedding_steps": 2,
        "wgan_steps": 1,
        "cluster_size": 4,
        "head_width": 8,
        "latent_size": 2,
        "decoder_width": 8,
    }

    def __init__(self, /, **settings: Any) -> None:
        super().__init__(**settings)
        import_module("sklearn.cluster")  # a second that is no part of a fit's time

    def _train(self, graph: TemporalGraph, rng: np.random.Generator, device: str) -> None:
        from tggbench.generators.tigger.inductive.model import InductiveModel
        from tggbench.generators.tigger.inductive.network import InductiveNetwork
        from tggbench.generators.tigger.module import require_training_memory

        settings = self.settings
        clusters = settings.most_clusters(graph.num_nodes)
        build = partial(InductiveNetwork, settings, graph.num_snapshots, clusters)
        require_training_memory(build, graph, settings, self.name, device)
        index = self._index(graph)
        self.model, self.curves = InductiveModel.fitted(graph, index, settings, rng, device)

    def _draw(self, rng: np.random.Generator, mode: str, **sizes: int) -> TemporalGraph:
        template = self.template
        nodes = sizes.get("nodes", template.num_nodes)
        scale = nodes / template.num_nodes
        # The same share of nodes as in the original is left without an edge.
        drawn = max(round(scale * len(self._linked_nodes)), 2)
        quotas = scaled_quotas(self._quotas, scale)

        choice = self.settings.node_choice_for(drawn)
        among = self.model.new_nodes(drawn, flat=choice == "flat")
        seeds = among.seeds_like(self._seeds, self.model.seed_vectors)
        events, info = self._events(self.model.network, among, seeds, quotas, rng)
        info |= {"node_choice": choice, "clusters": len(self.model.centres)}
        return template.with_events(events, node_ids=_new_ids(nodes, template.node_ids), info=info)

    def _set_learned(self, arrays: Mapping[str, AnyArray]) -> None:
        import torch

        from tggbench.generators.tigger.inductive.model import InductiveModel

        tables = (torch.tensor(arrays[name]) for name in ("centres", "seed_vectors"))
        self.model = InductiveModel(self.settings, self.template.num_snapshots, *tables)
        super()._set_learned(arrays)


def _new_ids(count: int, real_ids: Sequence[str]) -> list[str]:
    """With a prefix that no real id has."""
    prefix = "new-"
    while any(real.startswith(prefix) for real in real_ids):
        prefix += "new-"
    return [f"{prefix}{number}" for number in range(count)]
