"""DAMNETS behind the generator contract."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from tggbench.arrays import AnyArray, Ints
from tggbench.generators.damnets.blocks import row_blocks
from tggbench.generators.damnets.ordering import node_order, renumbered
from tggbench.generators.damnets.settings import DamnetsSettings
from tggbench.generators.neural.stepwise import Snapshot, StepwiseGenerator, Transition
from tggbench.generators.search import Range, SearchSpace

if TYPE_CHECKING:
    from tggbench.generators.damnets.network import DamnetsNetwork


class Damnets(StepwiseGenerator):
    """The changes to each snapshot, drawn as a tree for each row (Clarkson et al., LoG 2022)."""

    name = "damnets"
    settings_type = DamnetsSettings
    settings: DamnetsSettings
    search_space: ClassVar[SearchSpace] = {
        "width": (32, 64, 128, 256),
        "encoder_layers": Range(1, 3),
        "encoder_heads": (1, 2, 4),
        "layers": Range(1, 4),
        "dropout": Range(0.0, 0.3),
        "learning_rate": Range(1e-4, 2e-2, log=True),
        "weight_decay": Range(1e-4, 0.3, log=True),
        "batch_work": (1000, 2000, 4000),
    }
    budget_settings = ("steps",)
    check_settings: ClassVar[Mapping[str, Any]] = {"width": 8, "layers": 1, "heads": 2, "steps": 3}

    def _train_on(
        self,
        training: Sequence[Transition],
        validation: Sequence[Transition],
        rng: np.random.Generator,
        device: str,
    ) -> None:
        from tggbench.generators.damnets.module import fit_network

        seen = [snapshot.edges for pair in training for snapshot in pair]
        self._set_order(node_order(self.settings.node_order, seen, self._num_nodes))
        training, validation = (
            [
                Transition(*(Snapshot(renumbered(s.edges, self._rows)) for s in pair))
                for pair in part
            ]
            for part in (training, validation)
        )
        network, self.curves = fit_network(
            training, validation, self._num_nodes, self.settings, rng, device
        )
        self._adopt(network)

    def _successor(self, source: Snapshot, rng: np.random.Generator, edge_limit: int) -> Snapshot:
        drawn, _ = self._sampler.draw(renumbered(source.edges, self._rows), rng, edge_limit)
        return Snapshot(renumbered(drawn, self._order))

    def _variant(self) -> Mapping[str, Any]:
        return {"row_blocks": len(row_blocks(self._num_nodes, self.settings.window).starts)}

    def _learned(self) -> Mapping[str, AnyArray]:
        from tggbench.training.runtime import weights_of

        order = {} if self.settings.node_order == "given" else {"node_order": self._order}
        return {**weights_of(self.network), **order}

    def _set_learned(self, arrays: Mapping[str, AnyArray]) -> None:
        from tggbench.generators.damnets.network import DamnetsNetwork
        from tggbench.training.runtime import set_weights

        network = DamnetsNetwork(self._num_nodes, self.settings)
        weights = dict(arrays)
        self._set_order(weights.pop("node_order", np.arange(self._num_nodes)))
        set_weights(network, weights)
        self._adopt(network.eval())

    def _set_order(self, order: Ints) -> None:
        self._order, self._rows = order, np.argsort(order)  # no ties

    def _adopt(self, network: "DamnetsNetwork") -> None:
        from tggbench.generators.damnets.sampling import Sampler

        self.network, self._sampler = network, Sampler(network)
