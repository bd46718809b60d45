"""A graph by its slots. A slot is a node in a snapshot where it has an edge."""

from typing import NamedTuple

import numpy as np

from tggbench.arrays import Ints, offsets_of
from tggbench.metrics.privacy.copying.search import positions
from tggbench.metrics.privacy.copying.signatures import both_ways


class Contacts(NamedTuple):
    """Slots are sorted by node, then time. Each has a span of arcs, one for each partner.

    >>> contacts = Contacts.of(np.array([(0, 1, 0), (0, 2, 0), (0, 1, 1)]), 3, 2)
    >>> contacts.nodes.tolist(), contacts.times.tolist(), contacts.degrees.tolist()
    ([0, 0, 1, 1, 2], [0, 1, 0, 1, 0], [2, 1, 1, 1, 1])
    """

    nodes: Ints
    times: Ints
    degrees: Ints
    first_slots: Ints
    """Where each node's slots start, then the end."""
    first_arcs: Ints
    """Where each slot's arcs start, then the end."""
    partners: Ints
    partner_slots: Ints
    """These two have an entry for each arc."""
    snapshots: int

    @classmethod
    def of(cls, events: Ints, size: int, snapshots: int) -> "Contacts":
        owners, partners, times = both_ways(events)
        keys, slots = np.unique(owners * snapshots + times, return_inverse=True)
        nodes, times = np.divmod(keys, snapshots)
        order, first_arcs = np.argsort(slots, kind="stable"), offsets_of(slots, len(keys))
        far_ends = partners[order], np.roll(slots, len(events))[order]
        spans = offsets_of(nodes, size), first_arcs
        return cls(nodes, times, np.diff(first_arcs), *spans, *far_ends, snapshots)

    @property
    def edges_per_node(self) -> Ints:
        return np.diff(self.first_arcs[self.first_slots])

    def slots_of(self, nodes: Ints, times: Ints) -> Ints:
        """-1 where the node is -1, or has no edge at that time."""
        return positions(nodes * self.snapshots + times, self.nodes * self.snapshots + self.times)
