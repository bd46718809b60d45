"""AGE behind the generator contract."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, cast, get_args

import numpy as np

from tggbench.arrays import AnyArray
from tggbench.generators.age.coins import Coins
from tggbench.generators.age.drift import fit_row_offset
from tggbench.generators.age.layout import Coding, Layout, variant_for
from tggbench.generators.age.settings import AgeSettings, Variant
from tggbench.generators.neural.features import FeatureScale
from tggbench.generators.neural.stepwise import Snapshot, StepwiseGenerator, Transition
from tggbench.generators.search import Range, SearchSpace

if TYPE_CHECKING:
    from tggbench.generators.age.network import Network


class Age(StepwiseGenerator):
    """A Transformer from each snapshot and its features to the next (Fan and Huang, PAKDD 2020)."""

    name = "age"
    settings_type = AgeSettings
    settings: AgeSettings
    makes_features = True
    given = (
        *StepwiseGenerator.given,
        "the mean density (fitted on rollouts, in its sparse variants)",
    )
    search_space: ClassVar[SearchSpace] = {
        "width": (32, 64, 128, 256),
        "layers": Range(1, 4),
        "heads": (2, 4, 8),
        "dropout": Range(0.0, 0.3),
        "learning_rate": Range(1e-4, 5e-3, log=True),
        "weight_decay": Range(1e-4, 1e-1, log=True),
        "batch_size": (4, 8, 16),
        "feature_weight": Range(0.1, 10.0, log=True),
    }
    budget_settings = ("steps",)
    check_settings: ClassVar[Mapping[str, Any]] = {
        "width": 8,
        "layers": 1,
        "heads": 2,
        "steps": 2,
        "batch_size": 2,
        "rollouts": 1,
    }

    def _train_on(
        self,
        training: Sequence[Transition],
        validation: Sequence[Transition],
        rng: np.random.Generator,
        device: str,
    ) -> None:
        from tggbench.generators.age.module import fit_network
        from tggbench.generators.age.network import build_network

        variant, features = self.settings.variant, self.template.features
        if variant == "auto":
            variant = variant_for(self._num_nodes, self._real_snapshots())
        scale = None if features is None else FeatureScale.of(features[:, self._linked_nodes])
        layout = self._lay_out(variant, scale)

        def encoded(transitions: Sequence[Transition]) -> list[Transition]:
            return [Transition(*map(self._coding.encode, pair)) for pair in transitions]

        build = partial(build_network, layout, self.settings, scale)
        transitions = encoded(training), encoded(validation)
        network, self.curves = fit_network(build, layout, self.settings, transitions, rng, device)
        self._adopt(network)
        self._row_offset = 0.0
        if layout.is_sparse and self.settings.steps:
            advance = partial(self._advance, Coins(rng), self._edge_limit())
            self._row_offset = fit_row_offset(advance, training, self.settings.rollouts, rng)

    def _successor(self, source: Snapshot, rng: np.random.Generator, edge_limit: int) -> Snapshot:
        return self._advance(Coins(rng), edge_limit, source, self._row_offset)

    def _advance(self, coins: Coins, limit: int, source: Snapshot, row_offset: float) -> Snapshot:
        drawn = self._sampler.draw(self._coding.encode(source), coins, limit, row_offset)
        return self._coding.decode(drawn)

    def _variant(self) -> Mapping[str, Any]:
        return {"variant": self.network.layout.variant, "row_offset": self._row_offset}

    def _learned(self) -> Mapping[str, AnyArray]:
        from tggbench.training.runtime import weights_of

        scale = {} if self._coding.scale is None else self._coding.scale.to_arrays()
        choices = {name: np.array(value) for name, value in self._variant().items()}
        return choices | scale | weights_of(self.network)

    def _set_learned(self, arrays: Mapping[str, AnyArray]) -> None:
        from tggbench.generators.age.network import build_network
        from tggbench.training.runtime import set_weights

        variant = str(arrays["variant"])
        if variant not in get_args(Variant):
            raise ValueError(f"it names no variant of age: {variant!r}")
        scale = None if self.template.features is None else FeatureScale.from_arrays(arrays)
        network = build_network(self._lay_out(cast(Variant, variant), scale), self.settings, scale)
        set_weights(network, arrays)
        self._row_offset = float(arrays["row_offset"])
        self._adopt(network)

    def _lay_out(self, variant: Variant, scale: FeatureScale | None) -> Layout:
        """Also sets the coding that goes with the layout."""
        sides = self.template.sides
        # Without sides, every node can be a row, as those of side 1 are.
        sides = np.ones(self._num_nodes, np.int64) if sides is None else sides[self._linked_nodes]
        self._coding = Coding(sides, scale)
        return Layout(variant, self._num_nodes, first_side=int((sides == 0).sum()))

    def _adopt(self, network: "Network") -> None:
        from tggbench.generators.age.sampling import Sampler

        self.network, self._sampler = network, Sampler(network)
