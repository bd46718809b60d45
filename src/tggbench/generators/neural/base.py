"""The base of the generators that are trained by gradient steps."""

from abc import abstractmethod
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np

from tggbench.arrays import AnyArray, Floats, Ints
from tggbench.generators.base import Generator
from tggbench.graph import TemporalGraph, linked_part


class NeuralGenerator(Generator):
    """Trains on the chosen device and samples on the CPU, so a checkpoint needs no GPU.

    A subclass sees only the nodes that have an edge, numbered from 0, and torch is seeded for it.
    It imports its torch code inside its methods: listing the class should not load torch.
    """

    uses_gpu = True

    def __init__(self, /, **settings: Any) -> None:
        super().__init__(**settings)
        import_module("tggbench.training.learner")  # seconds that are no part of a fit's time

    @abstractmethod
    def _train(self, graph: TemporalGraph, rng: np.random.Generator, device: str) -> None:
        """Fit ``graph``, all of whose nodes are linked, on ``cpu`` or ``cuda``. Set ``curves``."""

    @abstractmethod
    def _draw(self, rng: np.random.Generator, mode: str, **sizes: int) -> TemporalGraph:
        """One sample, usually built by ``_on_real_nodes``."""

    @abstractmethod
    def _learned(self) -> Mapping[str, AnyArray]:
        """All that ``_draw`` needs."""

    @abstractmethod
    def _set_learned(self, arrays: Mapping[str, AnyArray]) -> None: ...

    def _device_for(self, asked: str) -> str:
        from tggbench.training.runtime import resolve_device

        return resolve_device(asked)

    def _fit(self, graph: TemporalGraph, seed: int) -> None:
        from tggbench.training.runtime import seeded

        device = self._device_for(self.device)
        self._linked_nodes = graph.linked_nodes
        with seeded(seed, device):
            self._train(linked_part(graph), np.random.default_rng(seed), device)

    def _sample(self, seed: int, mode: str, **sizes: int) -> TemporalGraph:
        import torch

        from tggbench.training.runtime import seeded

        with seeded(seed), torch.no_grad():
            return self._draw(np.random.default_rng(seed), mode, **sizes)

    def _state(self) -> Mapping[str, AnyArray]:
        return {"linked_nodes": self._linked_nodes, **self._learned()}

    def _restore(self, state: Mapping[str, AnyArray]) -> None:
        from tggbench.training.runtime import seeded

        arrays = dict(state)
        self._linked_nodes = arrays.pop("linked_nodes")
        with seeded(0):  # building a network draws weights, which must not move the caller's seed
            self._set_learned(arrays)

    def _on_real_nodes(
        self,
        events: Ints,
        snapshots: int,
        features: Floats | None = None,
        info: Mapping[str, Any] | None = None,
    ) -> TemporalGraph:
        """A sample over the original's ids, from events and features over the linked nodes."""
        template = self.template
        placed = np.column_stack([self._linked_nodes[events[:, :2]], events[:, 2]])
        if features is not None:
            # Nothing was learned of a node with no edge, and its real values must not get out.
            modelled = features
            features = np.repeat(modelled.mean(axis=1, keepdims=True), template.num_nodes, axis=1)
            features[:, self._linked_nodes] = modelled
        bins = template.bins if snapshots == template.num_snapshots else None
        return template.with_events(
            placed, num_snapshots=snapshots, bins=bins, features=features, info=info
        )
