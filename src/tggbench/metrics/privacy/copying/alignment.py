"""Laying a generated graph over the original: what the two share under one matching."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tggbench.arrays import Floats, Ints, Mask, adjacency, offsets_of
from tggbench.compiled import jit
from tggbench.graph import TemporalGraph
from tggbench.metrics.privacy.copying import signatures
from tggbench.metrics.privacy.copying.contacts import Contacts
from tggbench.metrics.privacy.copying.search import Arcs, positions


class Side:
    """A graph over its linked nodes, with what matching needs of it, each computed once."""

    def __init__(self, graph: TemporalGraph) -> None:
        ids = [graph.node_ids[node] for node in graph.linked_nodes]
        self._hold(graph.linked_events(), graph.num_snapshots, ids)

    def with_events(self, events: Ints, snapshots: int) -> "Side":
        """Other events, sorted as a graph's are. Nodes keep their places, linked or not."""
        other = Side.__new__(Side)
        other._hold(events, snapshots, self.ids)
        return other

    def _hold(self, events: Ints, snapshots: int, ids: list[str]) -> None:
        self.events, self.snapshots, self.ids, self.size = events, snapshots, ids, len(ids)
        keys = self.events[:, 0] * self.size + self.events[:, 1]
        self.pair_keys, self.pair_of_event = np.unique(keys, return_inverse=True)
        self.pairs = np.column_stack(np.divmod(self.pair_keys, self.size))
        self.offsets = offsets_of(events[:, 2], snapshots)

    @cached_property
    def contacts(self) -> Contacts:
        return Contacts.of(self.events, self.size, self.snapshots)

    @cached_property
    def repeats(self) -> Ints:
        """In how many snapshots each pair is linked."""
        return np.bincount(self.pair_of_event)

    @cached_property
    def partners(self) -> tuple[Ints, Ints, Ints]:
        """Each node's partners at any time, in CSR form, and the pair behind each entry."""
        return adjacency(self.pairs[:, 0], self.pairs[:, 1], self.size)

    @cached_property
    def collapsed(self) -> "Side":
        """One snapshot that holds every pair."""
        return self.with_events(self.pair_events, 1)

    @cached_property
    def timed_arcs(self) -> Arcs:
        return Arcs.of(self.events, self.size)

    @property
    def pair_events(self) -> Ints:
        """Each pair once, at time 0."""
        return np.pad(self.pairs, ((0, 0), (0, 1)))

    @cached_property
    def pair_arcs(self) -> Arcs:
        return Arcs.of(self.pair_events, self.size)

    @cached_property
    def node_profile(self) -> Floats:
        return signatures.timeless_profile(self.events, self.size)

    @cached_property
    def snapshot_profiles(self) -> tuple[Floats, Floats]:
        return signatures.snapshot_profiles(self.events, self.snapshots)

    @cached_property
    def timed_keys(self) -> Ints:
        """Sorted, as the events are."""
        return self.events[:, 2] * len(self.pairs) + self.pair_of_event

    @cached_property
    def times_by_pair(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.pair_of_event, kind="stable")
        return offsets_of(self.pair_of_event, len(self.pairs)), self.events[order, 2]


@dataclass(frozen=True)
class Alignment:
    """One matching, from the generated graph's linked nodes to the original's, or to -1."""

    generated: Side
    real: Side
    matching: Ints

    @cached_property
    def real_pairs(self) -> Ints:
        """For each generated pair, the real pair that it lands on, or -1."""
        ends = np.sort(self.matching[self.generated.pairs], axis=1)
        keys = np.where(ends[:, 0] < 0, -1, ends[:, 0] * self.real.size + ends[:, 1])
        return positions(keys, self.real.pair_keys)

    @cached_property
    def closest_snapshots(self) -> Ints:
        """For each generated snapshot, the real one that shares most edges with it."""
        pairs = self.real_pairs[self.generated.pair_of_event]
        return _closest(
            self.generated.offsets, pairs, *self.real.times_by_pair, self.real.snapshots
        )

    @property
    def pair_overlap(self) -> float:
        return float(np.mean(self.real_pairs >= 0))

    @cached_property
    def edge_overlap(self) -> float:
        return float(np.mean(self._real_events(self.generated.events[:, 2]) >= 0))

    @property
    def snapshot_overlap(self) -> float:
        return float(np.mean(self._in_closest >= 0))

    @property
    def repeated(self) -> Mask:
        """Which real events ``snapshot_overlap`` found."""
        found = np.zeros(len(self.real.events), dtype=bool)
        found[self._in_closest[self._in_closest >= 0]] = True
        return found

    @cached_property
    def _in_closest(self) -> Ints:
        return self._real_events(self.closest_snapshots[self.generated.events[:, 2]])

    def _real_events(self, times: Ints) -> Ints:
        pairs = self.real_pairs[self.generated.pair_of_event]
        keys = np.where(pairs < 0, -1, times * len(self.real.pairs) + pairs)
        return positions(keys, self.real.timed_keys)


def by_id(generated: Side, real: Side) -> Alignment:
    position = {name: node for node, name in enumerate(real.ids)}
    return Alignment(generated, real, np.array([position.get(name, -1) for name in generated.ids]))


@jit
def _closest(offsets: Ints, pairs: Ints, starts: Ints, times: Ints, real_snapshots: int) -> Ints:
    closest = np.minimum(np.arange(len(offsets) - 1), real_snapshots - 1)
    shared = np.zeros(real_snapshots, np.int64)
    for snapshot in range(len(closest)):
        own = pairs[offsets[snapshot] : offsets[snapshot + 1]]
        own = own[own >= 0]
        for pair in own:
            for time in times[starts[pair] : starts[pair + 1]]:
                shared[time] += 1
                if shared[time] > shared[closest[snapshot]]:
                    closest[snapshot] = time
        for pair in own:
            for time in times[starts[pair] : starts[pair + 1]]:
                shared[time] = 0
    return closest
