"""The base of the models of one snapshot given the one before."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tggbench.arrays import Floats, Ints, timed
from tggbench.errors import InputError
from tggbench.generators.neural.base import NeuralGenerator
from tggbench.generators.neural.settings import StepwiseSettings
from tggbench.graph import TemporalGraph, linked_part

_MAX_GROWTH = 10
_NEVER_TOO_MANY_EDGES = 1000


class Snapshot(NamedTuple):
    edges: Ints
    """Rows ``(u, v)`` with ``u < v``."""
    features: Floats | None = None
    """N x D."""


class Transition(NamedTuple):
    source: Snapshot
    target: Snapshot


class StepwiseGenerator(NeuralGenerator):
    """Both modes start from the real first snapshot, and ``one-step`` reads all the others.

    So the template, and with it a checkpoint, holds the whole original.
    """

    modes = ("full", "one-step")
    sample_sizes = ("snapshots",)
    has_validation_loss = True
    given: ClassVar[tuple[str, ...]] = ("the first snapshot",)
    settings: StepwiseSettings

    @abstractmethod
    def _train_on(
        self,
        training: Sequence[Transition],
        validation: Sequence[Transition],
        rng: np.random.Generator,
        device: str,
    ) -> None:
        """``validation`` is empty when the series is too short to spare a transition."""

    @abstractmethod
    def _successor(self, source: Snapshot, rng: np.random.Generator, edge_limit: int) -> Snapshot:
        """Draw the next snapshot, which may be left unfinished once it passes ``edge_limit``."""

    def _variant(self) -> Mapping[str, Any]:
        """The choices that the fit made for itself, to record with each sample."""
        return {}

    @property
    def _num_nodes(self) -> int:
        return len(self._linked_nodes)

    def _kept_of(self, graph: TemporalGraph) -> TemporalGraph:
        features = graph.features if self.makes_features else None
        return graph.with_events(graph.events, features=features, sides=graph.sides)

    def _train(self, graph: TemporalGraph, rng: np.random.Generator, device: str) -> None:
        if graph.num_snapshots < 2:
            raise InputError(
                f"{self.name} learns from consecutive snapshots, and this graph has only one. "
                "Choose a narrower bin."
            )
        transitions = [Transition(*pair) for pair in pairwise(self._real_snapshots())]
        held = held_out(len(transitions), self.settings.holdout, rng)
        training = [pair for t, pair in enumerate(transitions) if t not in held]
        self._train_on(training, [transitions[t] for t in sorted(held)], rng, device)

    def _draw(self, rng: np.random.Generator, mode: str, **sizes: int) -> TemporalGraph:
        real = self._real_snapshots()
        length = sizes.get("snapshots", len(real))
        if mode == "one-step" and length > len(real) + 1:
            raise InputError(
                f"One-step mode needs a real snapshot before each that it draws, so it gives at "
                f"most {len(real) + 1}. Use the mode full for {length}."
            )
        series, limit = real[:1], self._edge_limit()
        sources = series if mode == "full" else real
        for t in range(length - 1):
            series.append(self._successor(sources[t], rng, limit))
            # Trimming would hide the fault, and leak the statistic that is being scored.
            if len(series[-1].edges) > limit:
                raise InputError(
                    f"{self.name} drew a snapshot with over {limit:,} edges, over "
                    f"{_MAX_GROWTH} times the largest real one. Train it for more steps."
                )

        events = timed([snapshot.edges for snapshot in series])
        drawn = [s.features for s in series if s.features is not None]
        info = {"real_snapshots": 1, **self._variant()}
        return self._on_real_nodes(events, length, np.stack(drawn) if drawn else None, info)

    def _real_snapshots(self) -> list[Snapshot]:
        graph = linked_part(self.template)
        return [
            Snapshot(graph.snapshot(t), None if graph.features is None else graph.features[t])
            for t in range(graph.num_snapshots)
        ]

    def _edge_limit(self) -> int:
        """Beyond this a series has run away."""
        return max(_MAX_GROWTH * int(self.template.edges_per_snapshot.max()), _NEVER_TOO_MANY_EDGES)


def held_out(count: int, share: float, rng: np.random.Generator) -> set[int]:
    """A random ``share`` of ``count`` positions, rounded, and never all of them."""
    return set(rng.choice(count, min(round(share * count), count - 1), replace=False).tolist())
