"""Many small temporal graphs with a class each, and the stages in which they are classified."""

from dataclasses import dataclass

import numpy as np

from tggbench.arrays import Ints
from tggbench.errors import InputError

STAGES = 5


@dataclass(frozen=True, eq=False)
class Collection:
    name: str
    graphs: tuple[Ints, ...]
    """Each graph's events ``(u, v, t)``, sorted by ``t``, ``u``, ``v``. Nodes count from 0 across
    the whole collection. Self loops and repeats stay."""
    classes: Ints
    label_changes: Ints | None = None
    """Rows ``(node, t, label)``, sorted: the node has this label from that time on."""

    def labels_at(self, nodes: Ints, times: Ints) -> Ints:
        """The label of each node at its time, as a position among the distinct labels."""
        if self.label_changes is None:
            raise InputError(f"{self.name} has no file of node labels. Leave out --node-labels.")
        owners, starts, labels = self.label_changes.T
        moments = np.unique(starts)
        keys = owners * (len(moments) + 1) + np.searchsorted(moments, starts, side="right")
        wanted = nodes * (len(moments) + 1) + np.searchsorted(moments, times, side="right")
        latest = np.searchsorted(keys, wanted, side="right") - 1
        for late in np.flatnonzero((latest < 0) | (owners[latest] != nodes))[:1]:
            raise InputError(
                f"{self.name}: node {nodes[late] + 1} has an event at time {times[late]}, before "
                "its first label. Begin its line of node labels with an earlier time."
            )
        return np.unique(labels, return_inverse=True)[1][latest]


def stage_of(events: Ints, stage: int) -> Ints:
    """The events that the authors' stage 1 to 5 holds: mostly quarters, and then the rest.

    >>> [len(stage_of(np.zeros((14, 3)), stage)) for stage in range(1, 6)]
    [3, 6, 9, 12, 14]
    """
    step = len(events) // (4 if len(events) % 4 else 5)
    return events[: stage * max(step, 1)]
