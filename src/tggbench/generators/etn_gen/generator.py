"""ETN-gen behind the generator contract."""

import logging
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from tggbench.arrays import AnyArray, Ints
from tggbench.bins import Bins
from tggbench.errors import InputError
from tggbench.generators.base import Generator
from tggbench.generators.etn_gen.cycle import slots_of
from tggbench.generators.etn_gen.outcomes import Outcomes
from tggbench.generators.etn_gen.sampling import Sampler
from tggbench.generators.etn_gen.settings import EtnGenSettings
from tggbench.generators.etn_gen.signatures import Signatures
from tggbench.generators.new_nodes import new_ids
from tggbench.generators.search import Range, SearchSpace
from tggbench.graph import TemporalGraph

log = logging.getLogger(__name__)


class EtnGen(Generator):
    """Nodes ask for neighbours as real ones with the same past did (Longa et al., 2024)."""

    name = "etn-gen"
    settings_type = EtnGenSettings
    keeps_node_ids = False
    given = ("the first snapshot's degrees",)
    sample_sizes = ("snapshots", "nodes")
    search_space: ClassVar[SearchSpace] = {
        "k": Range(1, 5),
        "alpha": Range(0.3, 0.9),
        "unseen": ("rates", "drop"),
    }
    sampling_settings = ("alpha", "unseen")
    settings: EtnGenSettings

    def __init__(self, /, **settings: Any) -> None:
        super().__init__(**settings)
        from tggbench.generators.etn_gen.module import EtnGenModule  # slow, and no part of a fit

        self._module_type = EtnGenModule

    def _fit(self, graph: TemporalGraph, seed: int) -> None:
        if graph.num_snapshots < 2:
            raise InputError("ETN-gen learns what follows a snapshot, so it needs at least two.")
        if graph.num_snapshots <= self.settings.k:
            log.warning("There are too few snapshots for that k, so ETN-gen takes %d.", self._k)
        linked = graph.linked_nodes
        self._build(np.zeros_like(linked) if graph.sides is None else graph.sides[linked])
        self.curves = self.module.fit(graph.linked_events())

    def _sample(self, seed: int, mode: str, **sizes: int) -> TemporalGraph:
        template, fitted = self.template, Signatures(**self.module.tables())
        bins = self._bins.resized(sizes.get("snapshots", template.num_snapshots))
        slots, num_slots = slots_of(bins, self.settings)
        nodes = sizes.get("nodes", template.num_nodes)
        side_sizes = _scaled_sides(fitted.side_sizes, nodes, template.num_nodes)
        sampler = Sampler(Outcomes(fitted, num_slots, self._k), side_sizes, self.settings, seed)
        events = sampler.events(_first_degrees(fitted, side_sizes), slots)
        return TemporalGraph(
            events,
            node_ids=new_ids(nodes, template.node_ids),
            num_snapshots=len(slots),
            sides=None
            if template.sides is None
            else _sides(template.sides, fitted, side_sizes, nodes),
            bins=template.bins and bins,
            info={"unseen_pasts": sampler.unseen_pasts / max(sampler.pasts, 1)},
        )

    def _state(self) -> Mapping[str, AnyArray]:
        return self.module.tables()

    def _restore(self, state: Mapping[str, AnyArray]) -> None:
        self._build(np.repeat([0, 1], Signatures(**state).side_sizes))
        self.module.set_tables(state)

    def _build(self, sides: Ints) -> None:
        self.module = self._module_type(sides, *slots_of(self._bins, self.settings), self._k)

    @property
    def _k(self) -> int:
        return min(self.settings.k, self.template.num_snapshots - 1)

    @property
    def _bins(self) -> Bins:
        return self.template.bins or Bins.numbered(self.template.num_snapshots)


def _scaled_sides(real: Ints, nodes: int, real_nodes: int) -> Ints:
    """The same share of nodes as in the original is left without an edge."""
    linked = max(round(int(real.sum()) * nodes / real_nodes), 2)
    second = min(max(round(linked * real[1] / real.sum()), 1), linked - 1) if real[1] else 0
    return np.array([linked - second, second])


def _sides(real: Ints, fitted: Signatures, side_sizes: Ints, nodes: int) -> Ints:
    """The modelled nodes come first. The rest are shared out as the real unlinked ones are."""
    unlinked, spare = np.bincount(real, minlength=2) - fitted.side_sizes, nodes - side_sizes.sum()
    second = round(spare * unlinked[1] / max(unlinked.sum(), 1))
    return np.repeat([0, 1, 0, 1], [*side_sizes, spare - second, second])


def _first_degrees(fitted: Signatures, side_sizes: Ints) -> list[Ints]:
    """For each side, evenly spaced among the real degrees: all of them at the real size."""
    found = []
    for side, (real_size, size) in enumerate(zip(fitted.side_sizes, side_sizes, strict=True)):
        degrees = fitted.first_degrees[fitted.first_degrees[:, 0] == side, 1]
        count = round(len(degrees) * size / max(real_size, 1))
        found.append(degrees[(2 * np.arange(count) + 1) * len(degrees) // max(2 * count, 1)])
    return found
