"""Node features: h_v is the sum of phi(t - t_e) over the events that touch v."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Self

import numpy as np
from scipy import sparse

from tggbench.arrays import AnyArray, Floats, Ints, offsets_of
from tggbench.kernel.settings import NodeSettings


@dataclass(frozen=True)
class Contacts:
    """The events of several graphs, each seen from both its ends, so a self loop counts twice.

    Only nodes with an event exist. They are numbered from 0 across all the graphs. Contacts
    ``2 * e`` and ``2 * e + 1`` are the ends of event ``e``.
    """

    nodes: Ints
    times: Ints
    graph_of: Ints
    """Each node's graph."""
    id_of: Ints
    """Each node's number in the events as given."""
    now: Ints
    """The time at which each graph is evaluated."""

    @classmethod
    def of(cls, graphs: Sequence[Ints], now: Ints | None = None) -> Self:
        """From rows ``(u, v, t)``. By default a graph is evaluated at its last event."""
        if now is None:
            now = np.array([events[:, 2].max() if len(events) else 0 for events in graphs])
        events = np.concatenate(graphs)
        owners = np.repeat(np.arange(len(graphs)), [2 * len(rows) for rows in graphs])
        ids, ends = np.unique(events[:, :2].ravel(), return_inverse=True)
        keys, nodes = np.unique(owners * len(ids) + ends, return_inverse=True)
        graph_of, places = np.divmod(keys, max(len(ids), 1))
        return cls(nodes, np.repeat(events[:, 2], 2), graph_of, ids[places], now)

    @property
    def num_nodes(self) -> int:
        return len(self.graph_of)

    @property
    def partners(self) -> Ints:
        return self.nodes.reshape(-1, 2)[:, ::-1].ravel()

    @cached_property
    def links(self) -> sparse.csr_array:
        """A sparse node-by-node matrix: 1 where two nodes ever meet."""
        return self.tally(self.partners, self.num_nodes).sign()

    def tally(self, cells: Ints, size: int, weights: AnyArray | None = None) -> sparse.csr_array:
        """A sparse node-by-cell matrix that counts each contact in its cell."""
        weights = np.ones(len(cells)) if weights is None else weights
        return sparse.csr_array((weights, (self.nodes, cells)), shape=(self.num_nodes, size))


def time_features(
    contacts: Contacts, settings: NodeSettings, edge_features: Floats | None = None
) -> Floats:
    """h_v for each node. ``edge_features`` has a row for each event, appended to its phi."""
    times = contacts.times
    if settings.time == "relative":
        times = contacts.now[contacts.graph_of[contacts.nodes]] - times
    counted = np.ones(len(times)) if settings.recent is None else _latest(contacts, settings.recent)
    lags, cells = np.unique(times, return_inverse=True)
    features: Floats = contacts.tally(cells, len(lags), counted) @ encode_times(lags, settings)
    if edge_features is None:
        return features
    events = np.arange(len(times)) // 2
    sums = contacts.tally(events, len(edge_features), counted) @ edge_features
    return np.hstack([features, sums])


def encode_times(times: Ints, settings: NodeSettings) -> Floats:
    """phi(x)_i = cos(x * alpha ** (-i / beta)), with a row for each time."""
    root = sqrt(settings.dimensions)
    exponents = -np.arange(settings.dimensions) / (settings.beta or root)
    angles: Floats = np.outer(times, (settings.alpha or root) ** exponents)
    return np.cos(angles)


def unit(rows: Floats) -> Floats:
    """Each row at length 1. A row of zeros stays."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    scaled: Floats = rows / np.where(lengths > 0, lengths, 1)
    return scaled


def _latest(contacts: Contacts, count: int) -> Floats:
    """1 for each node's latest contacts, else 0. Of equal times, the one given last is later."""
    order = np.lexsort((contacts.times, contacts.nodes))
    ends = offsets_of(contacts.nodes, contacts.num_nodes)[1:]
    kept = np.empty(len(order))
    kept[order] = ends[contacts.nodes[order]] - np.arange(len(order)) <= count
    return kept
