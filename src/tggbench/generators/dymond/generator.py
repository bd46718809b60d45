"""DYMOND behind the generator contract."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from tggbench.arrays import AnyArray
from tggbench.errors import InputError
from tggbench.generators.base import Generator
from tggbench.generators.dymond.sampling import MotifSampler
from tggbench.generators.dymond.settings import DymondSettings
from tggbench.generators.dymond.triples import MAX_NODES
from tggbench.generators.search import Range, SearchSpace
from tggbench.graph import TemporalGraph

log = logging.getLogger(__name__)


class Dymond(Generator):
    """Three-node motifs that recur at their own rates (Zeno et al., WWW 2021)."""

    name = "dymond"
    settings_type = DymondSettings
    search_space: ClassVar[SearchSpace] = {
        "rate_scale": Range(0.5, 5.0, log=True),
        "arrivals": ("exponential", "shuffled"),
        "activity_weight": (True, False),
        "spend_roles": (True, False),
    }
    sampling_settings = tuple(DymondSettings.model_fields)
    settings: DymondSettings

    def __init__(self, /, **settings: Any) -> None:
        super().__init__(**settings)
        # Lightning takes seconds to import. Listing or checking the class should not pay that,
        # and neither should the time of a fit.
        from tggbench.generators.dymond.module import DymondModule

        self._module_type = DymondModule

    def _fit(self, graph: TemporalGraph, seed: int) -> None:
        from tggbench.training.runtime import seeded
        from tggbench.training.trainer import run_trainer

        size = len(graph.linked_nodes)
        if not 3 <= size <= MAX_NODES:
            raise InputError(
                f"DYMOND is built on triples, and needs 3 to {MAX_NODES:,} nodes with an edge; "
                f"this graph has {size:,}."
            )
        self._linked_nodes = graph.linked_nodes
        self.module = self._module_type(size, graph.num_snapshots)
        batches = self.module.batches(graph.linked_events())
        with seeded(0):  # a loader draws a seed for its workers, which must not move the caller's
            self.curves = run_trainer(self.module, batches, device="cpu")

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        snapshots = self.template.num_snapshots
        sampler = MotifSampler(self.module.fitted(), snapshots, self.settings, seed)
        events = TemporalGraph(sampler.events()).events.copy()  # the union of the motifs
        events[:, :2] = self._linked_nodes[events[:, :2]]
        if missing := sum(n for name, n in sampler.report.items() if name.startswith("shortfall")):
            log.warning("DYMOND drew %d motifs too few: no other triple had their roles.", missing)
        real = self._real_edges or sampler.volume.fitted  # the first checkpoints do not hold it
        self._last_volume = replace(sampler.volume, real=real, distinct=len(events))
        return self.template.with_events(events, info=sampler.report)

    def _why_off_size(self) -> str:
        return self._last_volume.explanation()

    def _state(self) -> Mapping[str, AnyArray]:
        return {"linked_nodes": self._linked_nodes, **vars(self.module.fitted())}

    def _restore(self, state: Mapping[str, AnyArray]) -> None:
        fitted = dict(state)
        self._linked_nodes = fitted.pop("linked_nodes")
        self.module = self._module_type(len(self._linked_nodes), self.template.num_snapshots)
        self.module.set_fitted(fitted)
