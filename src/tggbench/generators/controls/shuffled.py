"""Controls that deal one column of the original's rows out again."""

import logging

import numpy as np

from tggbench.generators.controls.base import KEEPS_ALL, Control
from tggbench.graph import TemporalGraph

log = logging.getLogger(__name__)


class ShuffleTimes(Control):
    """The original's rows, each with the time of another."""

    name = "shuffle-times"
    makes = KEEPS_ALL
    given = ("the pairs", "the times", "the amounts")

    @classmethod
    def is_telling_for(cls, graph: TemporalGraph) -> bool:
        return graph.interactions is not None

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        real, rng = self.template, np.random.default_rng(seed)
        if (rows := real.interactions) is not None:
            # A loop may lie outside every snapshot, so it keeps its time.
            ticks, is_link = rows.ticks.copy(), rows.sources != rows.targets
            ticks[is_link] = rng.permutation(ticks[is_link])
            return real.with_interactions(rows.replace(ticks=ticks))
        events = np.column_stack([real.events[:, :2], rng.permutation(real.events[:, 2])])
        fields = {"features": real.features, "labels": real.labels, "sides": real.sides}
        return real.with_events(np.unique(events, axis=0), **fields)


class ShuffleAmounts(Control):
    """The original's rows, each with the amount of another."""

    name = "shuffle-amounts"
    makes = KEEPS_ALL
    given = ("the edges", "the times", "the amounts")

    @classmethod
    def is_telling_for(cls, graph: TemporalGraph) -> bool:
        return graph.interactions is not None and graph.interactions.amounts is not None

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        real, rng = self.template, np.random.default_rng(seed)
        if (rows := real.interactions) is not None and rows.amounts is not None:
            return real.with_interactions(rows.replace(amounts=rng.permutation(rows.amounts)))
        if (flows := real.flows) is None:
            log.warning("The graph has no amounts to shuffle, so this is a copy of it.")
            return real.with_fields(counts=None, info=None)
        fields = {"features": real.features, "labels": real.labels, "sides": real.sides}
        return real.with_events(flows.events, weights=rng.permutation(flows.weights), **fields)
