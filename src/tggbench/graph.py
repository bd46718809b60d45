"""The temporal graph that every other part reads and writes."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from tggbench.arrays import Floats, Ints, Mask, offsets_of
from tggbench.bins import Bins
from tggbench.errors import InputError
from tggbench.frozen import Frozen, read_only
from tggbench.interactions import Interactions

MAX_SNAPSHOTS = 5_000_000


@dataclass(frozen=True)
class ReadCounts:
    """What became of the rows given: ``rows = edges + self_loops + merged``."""

    rows: int
    self_loops: int
    merged: int


@dataclass(frozen=True, eq=False)
class Flows(Frozen):
    """The weighted rows of a graph, with their direction and self loops. Repeats are summed."""

    events: Ints
    """F x 3 distinct rows ``(source, target, t)``, sorted by ``t``, ``source``, ``target``."""
    weights: Floats


class TemporalGraph(Frozen):
    """T undirected, simple snapshots over one set of N nodes. It is immutable and sparse.

    Self loops are dropped and repeats are merged; ``counts`` says how many. Empty snapshots keep
    their place. Two graphs are equal when their ids, in order, snapshots, flows, interactions,
    features, labels and sides are. To make one from a file, use ``load``.

    Args:
        events: Rows ``(u, v, t)`` of two node positions and a snapshot number, all from 0.
        node_ids: A distinct name for each node. By default they are "0", "1" and so on.
        num_snapshots: T. By default the last snapshot is that of the last event.
        weights: A number for each row. They leave the snapshots as they are, and are kept in
            ``flows``.
        features: A T x N x D array of node features.
        labels: A class for each node, or None where it has none.
        sides: 0 or 1 for each node of a bipartite graph.
        bins: The stretch of real time that each snapshot covers, such as another graph's ``bins``.
        counts: What became of the rows that were read. By default it is counted from ``events``.
        info: Plain JSON values that the graph's maker reports about it.

    Examples:
        >>> from tggbench import TemporalGraph
        >>> graph = TemporalGraph([(0, 1, 0), (1, 0, 0), (2, 2, 0), (1, 2, 2)])
        >>> graph.edges_per_snapshot.tolist(), graph.counts
        ([1, 0, 1], ReadCounts(rows=4, self_loops=1, merged=1))
        >>> flows = TemporalGraph([(1, 0, 0), (0, 1, 0), (1, 0, 0)], weights=[1, 2, 4]).flows
        >>> flows.events.tolist(), flows.weights.tolist()
        ([[0, 1, 0], [1, 0, 0]], [2.0, 5.0])
    """

    events: Ints
    """E x 3 rows ``(u, v, t)`` with ``u < v``, sorted by ``t``, ``u``, ``v``."""
    node_ids: tuple[str, ...]
    """Distinct, opaque text. By default "0", "1", ..."""
    num_snapshots: int
    """T, which counts empty snapshots too."""
    interactions: Interactions | None
    """The rows behind the snapshots, if the graph was made ``from_interactions``."""
    features: Floats | None
    """The node features, T x N x D."""
    labels: tuple[str | None, ...] | None
    """A class for each node, or None where it has none."""
    sides: Ints | None
    """0 or 1 for each node of a bipartite graph."""
    bins: Bins | None
    """The stretch of the data's own time that each snapshot covers, if that is known."""
    counts: ReadCounts
    """How many ``rows`` were given, and how many of them were ``self_loops`` or ``merged``."""
    _info: str

    def __init__(
        self,
        events: ArrayLike,
        *,
        node_ids: Sequence[str] | None = None,
        num_snapshots: int | None = None,
        weights: ArrayLike | None = None,
        features: ArrayLike | None = None,
        labels: Sequence[str | None] | None = None,
        sides: ArrayLike | None = None,
        bins: Bins | None = None,
        counts: ReadCounts | None = None,
        info: Mapping[str, Any] | None = None,
    ) -> None:
        rows = _event_rows(events)
        highest_node, last_time = int(rows[:, :2].max(initial=-1)), int(rows[:, 2].max(initial=0))
        ids = tuple(map(str, range(highest_node + 1) if node_ids is None else node_ids))
        snapshots = last_time + 1 if num_snapshots is None else int(num_snapshots)
        if len(set(ids)) != len(ids) or "" in ids:
            raise InputError("Node ids must be distinct and not empty.")
        if highest_node >= len(ids):
            raise InputError(f"An event names node {highest_node}, but there are {len(ids)} nodes.")
        if not 1 <= snapshots <= MAX_SNAPSHOTS:
            raise InputError(f"A graph has 1 to {MAX_SNAPSHOTS:,} snapshots, not {snapshots:,}.")
        if last_time >= snapshots:
            raise InputError(f"An event is in snapshot {last_time}, but there are {snapshots}.")
        if bins is not None and bins.num_snapshots != snapshots:
            raise InputError(f"There are {bins.num_snapshots} bins for {snapshots} snapshots.")
        if labels is not None and len(labels) != len(ids):
            raise InputError(f"There are {len(labels)} labels for {len(ids)} nodes.")
        if labels is not None:
            labels = tuple(None if label is None else str(label) for label in labels)

        edges, counted = _simplify(rows)
        vars(self).update(
            events=read_only(edges),
            node_ids=ids,
            num_snapshots=snapshots,
            interactions=None,
            features=None if features is None else _features(features, snapshots, len(ids)),
            labels=labels,
            sides=None if sides is None else _sides(sides, edges, ids),
            bins=bins,
            counts=counts or counted,
            _info=_json_text(info or {}),
        )
        if weights is not None:
            vars(self)["flows"] = _flows(rows, weights)

    @classmethod
    def from_interactions(
        cls, interactions: Interactions, bins: Bins, **fields: Any
    ) -> "TemporalGraph":
        """Make the graph that holds these rows, and whose snapshots are the rows cut into bins.

        Args:
            interactions: The rows. Their amounts become the graph's weights.
            bins: The snapshots' stretches of time, such as another graph's ``bins``.
            **fields: Any of the constructor's ``node_ids``, ``features``, ``labels``, ``sides``,
                ``counts`` and ``info``.

        Returns:
            A graph whose ``interactions`` are these.

        Examples:
            >>> import pandas, tggbench
            >>> table = pandas.DataFrame({"src": ["a", "b"], "dst": ["b", "c"], "time": [0, 15]})
            >>> bins = tggbench.load(table, bin=10).bins
            >>> rows = tggbench.Interactions([1, 0, 1], [0, 1, 2], ticks=[0, 9, 10])
            >>> graph = tggbench.TemporalGraph.from_interactions(rows, bins)
            >>> graph.events.tolist(), len(graph.interactions)
            ([[0, 1, 0], [1, 2, 1]], 3)
        """
        if not isinstance(interactions, Interactions) or fields.get("weights") is not None:
            raise InputError("Give Interactions, with any weights as their amounts.")
        snapshots, _ = _snapshots_of(interactions, bins)
        rows = np.column_stack([interactions.sources, interactions.targets, snapshots])
        graph = cls(rows, bins=bins, **{"num_snapshots": bins.num_snapshots, **fields})
        vars(graph)["interactions"] = interactions
        return graph

    @cached_property
    def flows(self) -> Flows | None:
        """The ``weights``, or the amounts of the interactions, summed in each snapshot."""
        rows = self.interactions
        if rows is None or rows.values is None or self.bins is None:
            return None
        snapshots, is_inside = _snapshots_of(rows, self.bins)
        events = np.column_stack([rows.sources, rows.targets, snapshots])
        return _flows(events, np.where(is_inside, rows.values, 0))

    @property
    def num_nodes(self) -> int:
        """N, which counts nodes with no edge too."""
        return len(self.node_ids)

    @property
    def num_edges(self) -> int:
        """E, the sum of the snapshots' edges."""
        return len(self.events)

    @property
    def num_features(self) -> int:
        """D, or 0 if there are no features."""
        return 0 if self.features is None else int(self.features.shape[2])

    @property
    def info(self) -> dict[str, Any]:
        """What the graph's maker reports about it, such as a shortfall in sampling."""
        return dict(json.loads(self._info))

    @cached_property
    def offsets(self) -> Ints:
        """Snapshot ``t`` is ``events[offsets[t]:offsets[t + 1]]``."""
        return read_only(offsets_of(self.events[:, 2], self.num_snapshots))

    @property
    def edges_per_snapshot(self) -> Ints:
        """The number of edges in each snapshot."""
        return np.diff(self.offsets)

    @cached_property
    def linked_nodes(self) -> Ints:
        """The positions of the nodes that have an edge in some snapshot."""
        return read_only(np.flatnonzero(np.bincount(self.events[:, :2].ravel())))

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of all that equality compares, the same on every machine."""
        digest = self._snapshot_digest()
        if self.interactions is not None:
            digest.update(self.interactions.fingerprint.encode())
        elif self.flows is not None:
            digest.update(self.flows.events.astype("<i8").tobytes())
            digest.update(self.flows.weights.astype("<f8").tobytes())
        return digest.hexdigest()

    @cached_property
    def data_hash(self) -> str:
        """The fingerprint without weights and interactions. Results that share it rank together."""
        return self._snapshot_digest().hexdigest()

    def _snapshot_digest(self) -> "hashlib._Hash":
        sides = None if self.sides is None else self.sides.tolist()
        shape = [self.num_snapshots, self.num_edges, self.num_features]
        digest = hashlib.sha256(json.dumps([shape, self.node_ids, self.labels, sides]).encode())
        digest.update(self.events.astype("<i8").tobytes())
        if self.features is not None:
            digest.update(self.features.astype("<f8").tobytes())
        return digest

    def snapshot(self, t: int) -> Ints:
        """Give the edges of one snapshot.

        Args:
            t: Its number from 0. A negative one counts from the end.

        Returns:
            A read-only array of rows ``(u, v)`` with ``u < v``.

        Examples:
            >>> from tggbench import TemporalGraph
            >>> TemporalGraph([(0, 1, 0), (2, 1, 1)]).snapshot(-1).tolist()
            [[1, 2]]
        """
        t = range(self.num_snapshots)[t]
        return self.events[self.offsets[t] : self.offsets[t + 1], :2]

    def linked_events(self) -> Ints:
        """Give the events as if the nodes with no edge were not there.

        Returns:
            Rows ``(u, v, t)``, with each node given as its position in ``linked_nodes``.

        Examples:
            >>> from tggbench import TemporalGraph
            >>> TemporalGraph([(3, 7, 0), (7, 9, 1)]).linked_events().tolist()
            [[0, 1, 0], [1, 2, 1]]
        """
        ends = np.searchsorted(self.linked_nodes, self.events[:, :2])
        return np.column_stack([ends, self.events[:, 2]])

    def with_events(self, events: ArrayLike, **fields: Any) -> "TemporalGraph":
        """Make a graph with other edges over the same nodes and snapshots.

        Args:
            events: The new rows ``(u, v, t)``.
            **fields: Any of the constructor's keywords. ``node_ids``, ``num_snapshots`` and
                ``bins`` are kept unless given. ``weights``, ``features``, ``labels``, ``sides`` and
                ``info`` are left behind unless given.

        Returns:
            A new graph, without interactions.

        Examples:
            >>> from tggbench import TemporalGraph
            >>> TemporalGraph([(0, 1, 0), (1, 2, 4)]).with_events([(0, 1, 1)])
            <TemporalGraph: 3 nodes, 5 snapshots, 1 edges>
        """
        kept = {"node_ids": self.node_ids, "num_snapshots": self.num_snapshots, "bins": self.bins}
        return TemporalGraph(events, **{**kept, **fields})

    def with_interactions(self, interactions: Interactions, **fields: Any) -> "TemporalGraph":
        """Make a graph with other interactions over the same nodes and bins.

        Args:
            interactions: The new rows. If this graph has no bins, their times are snapshot numbers.
            **fields: New ``node_ids``, ``bins``, ``features``, ``labels`` or ``sides``, which are
                otherwise kept; or an ``info``.

        Returns:
            A new graph, whose snapshots are cut from these rows.

        Examples:
            >>> from tggbench import Interactions, TemporalGraph
            >>> graph = TemporalGraph([(0, 1, 0), (1, 2, 1)])
            >>> graph.with_interactions(Interactions([2, 0], [0, 2], ticks=[1, 1])).events.tolist()
            [[0, 2, 1]]
        """
        kept = {name: getattr(self, name) for name in ("node_ids", "features", "labels", "sides")}
        bins = fields.pop("bins", self.bins) or Bins.numbered(self.num_snapshots)
        return TemporalGraph.from_interactions(interactions, bins, **kept | fields)

    def with_fields(self, **fields: Any) -> "TemporalGraph":
        """Make a graph with the same edges, weights and interactions, and other fields.

        Args:
            **fields: New ``node_ids``, ``bins``, ``features``, ``labels``, ``sides``, ``counts`` or
                ``info``.

        Returns:
            A new graph, which keeps all that was not given.

        Examples:
            >>> from tggbench import TemporalGraph
            >>> TemporalGraph([(0, 1, 0)]).with_fields(labels=["pupil", "teacher"]).labels
            ('pupil', 'teacher')
        """
        names = ("features", "labels", "sides", "counts", "info")
        kept = {name: getattr(self, name) for name in names} | fields
        if self.interactions is not None:
            return self.with_interactions(self.interactions, **kept)
        if self.flows is None:
            return self.with_events(self.events, **kept)
        return self.with_events(self.flows.events, weights=self.flows.weights, **kept)

    def describe(self) -> dict[str, Any]:
        """Count what ``tggbench describe`` prints.

        Returns:
            A dict of ``nodes``, ``linked_nodes``, ``snapshots``, ``edges``, ``edges_per_snapshot``,
            ``features``, ``classes``, ``bipartite``, ``rows``, ``self_loops`` and ``merged``, and
            of ``interactions`` if there are any.

        Examples:
            >>> from tggbench import TemporalGraph
            >>> counts = TemporalGraph([(0, 3, 0), (3, 0, 0)]).describe()
            >>> counts["nodes"], counts["linked_nodes"], counts["edges"], counts["merged"]
            (4, 2, 1, 1)
        """
        return {
            "nodes": self.num_nodes,
            "linked_nodes": len(self.linked_nodes),
            "snapshots": self.num_snapshots,
            "edges": self.num_edges,
            "edges_per_snapshot": self.edges_per_snapshot.tolist(),
            "features": self.num_features,
            "classes": len(set(self.labels or ()) - {None}),
            "bipartite": self.sides is not None,
            **vars(self.counts),
            **({} if self.interactions is None else {"interactions": len(self.interactions)}),
        }

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A TemporalGraph cannot be changed; with_events makes a new one.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TemporalGraph) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        size = f"{self.num_nodes} nodes, {self.num_snapshots} snapshots, {self.num_edges} edges"
        return f"<TemporalGraph: {size}>"


def require_graph(value: object) -> None:
    if not isinstance(value, TemporalGraph):
        raise InputError(f"Expected a TemporalGraph, not a {type(value).__name__}; use load().")


def linked_part(graph: TemporalGraph, stop: int | None = None) -> TemporalGraph:
    """The snapshots before ``stop``, or all, over the nodes that they link, and nothing finer.

    >>> part = linked_part(TemporalGraph([(1, 3, 0), (0, 2, 1)]), stop=1)
    >>> part.node_ids, part.events.tolist()
    (('1', '3'), [[0, 1, 0]])
    """
    stop = graph.num_snapshots if stop is None else stop
    events = graph.events[: graph.offsets[stop]]
    nodes, ends = np.unique(events[:, :2], return_inverse=True)
    return TemporalGraph(
        np.column_stack([ends, events[:, 2]]),
        node_ids=[graph.node_ids[node] for node in nodes],
        num_snapshots=stop,
        features=None if graph.features is None else graph.features[:stop, nodes],
        labels=graph.labels and [graph.labels[node] for node in nodes],
        sides=None if graph.sides is None else graph.sides[nodes],
    )


def without_last(graph: TemporalGraph, share: float) -> TemporalGraph:
    """The first floor((1 - share) T) snapshots, over the same nodes.

    >>> without_last(TemporalGraph([(0, 1, 0), (1, 2, 7), (0, 2, 8), (0, 1, 9)]), 0.2)
    <TemporalGraph: 3 nodes, 8 snapshots, 2 edges>
    """
    if not share:
        return graph
    stop = int((1 - Fraction(str(share))) * graph.num_snapshots)
    if not graph.offsets[stop]:
        raise InputError(f"Holding out {share:g} of the snapshots leaves no edge. Hold out less.")
    features = None if graph.features is None else graph.features[:stop]
    if graph.interactions is not None and graph.bins is not None:
        bins = graph.bins.first(stop)
        end = bins.tick_ranges(graph.interactions.resolution)[1][-1]
        earlier_rows = graph.interactions.take(graph.interactions.ticks < end)
        return graph.with_interactions(earlier_rows, bins=bins, features=features, info=graph.info)
    rows, weights = graph.events[: graph.offsets[stop]], None
    if graph.flows is not None:
        earlier = graph.flows.events[:, 2] < stop
        rows, weights = graph.flows.events[earlier], graph.flows.weights[earlier]
    return TemporalGraph(
        rows,
        node_ids=graph.node_ids,
        num_snapshots=stop,
        weights=weights,
        features=features,
        labels=graph.labels,
        sides=graph.sides,
        bins=graph.bins and graph.bins.first(stop),
        info=graph.info,
    )


def renamed(graph: TemporalGraph, rng: np.random.Generator) -> TemporalGraph:
    """The same graph with its nodes in random order, under the ids "0", "1", ...

    The two sides of a bipartite graph share that one numbering. ``info`` and the counts of what
    was read stay behind.
    """
    old = rng.permutation(graph.num_nodes)
    return with_nodes_at(
        graph,
        np.argsort(old),  # no ties
        node_ids=list(map(str, range(graph.num_nodes))),
        features=None if graph.features is None else graph.features[:, old],
        labels=graph.labels and [graph.labels[node] for node in old],
        sides=None if graph.sides is None else graph.sides[old],
    )


def with_nodes_at(graph: TemporalGraph, positions: Ints, **fields: Any) -> TemporalGraph:
    """The same rows with node ``i`` at ``positions[i]``. ``fields`` describe the new nodes."""
    if (rows := graph.interactions) is not None:
        moved = rows.replace(sources=positions[rows.sources], targets=positions[rows.targets])
        return graph.with_interactions(moved, **fields)
    flows = graph.flows
    events, weights = (graph.events, None) if flows is None else (flows.events, flows.weights)
    events = np.column_stack([positions[events[:, :2]], events[:, 2]])
    return graph.with_events(events, weights=weights, **fields)


def side_zero_first(edges: Ints, sides: Ints | None) -> Ints:
    """A copy of the rows ``(u, v)``, turned so that ``u`` is on side 0 if there are sides."""
    return edges.copy() if sides is None else np.take_along_axis(edges, sides[edges], axis=1)


def _snapshots_of(interactions: Interactions, bins: Bins) -> tuple[Ints, Mask]:
    """Each row's snapshot, and whether it lies in it. A self loop may lie in a dropped bin."""
    ticks, step = interactions.ticks, interactions.resolution
    firsts, stops = bins.tick_ranges(step)
    snapshots = np.minimum(np.searchsorted(stops, ticks, side="right"), len(stops) - 1)
    is_inside = (firsts[snapshots] <= ticks) & (ticks < stops[snapshots])
    is_excused = (interactions.sources == interactions.targets) & (bins.kept is not None)
    if len(strays := ticks[~is_inside & ~is_excused]):
        raise InputError(f"An interaction at time {int(strays[0]) * step} is in no snapshot.")
    return snapshots, is_inside


def _json_text(info: Mapping[str, Any]) -> str:
    try:
        return json.dumps(dict(info), allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"info must hold plain, finite JSON values: {error}.") from error


def _event_rows(events: ArrayLike) -> Ints:
    rows = np.asarray(events)
    if rows.size == 0:
        return np.empty((0, 3), np.int64)
    if rows.ndim != 2 or rows.shape[1] != 3 or rows.dtype.kind not in "iu":
        raise InputError("Events must be rows (u, v, t) of integers.")
    rows = rows.astype(np.int64, copy=False)
    if rows.min() < 0:
        raise InputError("Node positions and snapshot numbers count from 0.")
    return rows


def _simplify(rows: Ints) -> tuple[Ints, ReadCounts]:
    is_link = rows[:, 0] != rows[:, 1]
    sources, targets, times = (column[is_link] for column in rows.T)
    low, high = np.minimum(sources, targets), np.maximum(sources, targets)
    bits = int(high.max(initial=0)).bit_length()
    if 2 * bits + int(times.max(initial=0)).bit_length() < 64:
        # One key for each row sorts many times faster than three.
        keys = np.sort((times << bits | low) << bits | high)  # tied keys are equal rows
        keys = keys[_starts_a_run(keys[:, None])]
        mask = (1 << bits) - 1
        edges = np.column_stack([keys >> bits & mask, keys & mask, keys >> 2 * bits])
    else:
        links = np.column_stack([low, high, times])[np.lexsort((high, low, times))]
        edges = links[_starts_a_run(links)]
    return edges, ReadCounts(len(rows), len(rows) - len(times), len(times) - len(edges))


def _starts_a_run(rows: Ints) -> Mask:
    is_first = np.ones(len(rows), dtype=bool)
    is_first[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    return is_first


def _flows(rows: Ints, weights: ArrayLike) -> Flows:
    given = np.asarray(weights)
    if given.shape != (len(rows),) or given.dtype.kind not in "iuf":
        raise InputError(f"Weights must be one number for each of the {len(rows)} rows.")
    # Sorting by weight too keeps the rounding of a sum from depending on the order of the rows.
    order = np.lexsort((given, rows[:, 1], rows[:, 0], rows[:, 2]))
    is_first = _starts_a_run(rows[order])
    sums = np.bincount(np.cumsum(is_first) - 1, given[order].astype(np.float64))
    if not np.isfinite(sums).all():
        raise InputError("Weights must be finite; these hold NaN or infinity.")
    return Flows(read_only(rows[order[is_first]]), read_only(sums.astype(np.float64)))


def _features(features: ArrayLike, snapshots: int, nodes: int) -> Floats:
    values = np.array(features, dtype=np.float64)
    if values.ndim != 3 or values.shape[:2] != (snapshots, nodes) or values.shape[2] == 0:
        raise InputError(f"Features must be {snapshots} x {nodes} x D, not {values.shape}.")
    if not np.isfinite(values).all():
        raise InputError("Features must be finite; these hold NaN or infinity.")
    return read_only(values)


def _sides(sides: ArrayLike, edges: Ints, ids: tuple[str, ...]) -> Ints:
    given = np.asarray(sides)
    if given.shape != (len(ids),) or not np.isin(given, (0, 1)).all():
        raise InputError(f"Sides must be a 0 or a 1 for each of the {len(ids)} nodes.")
    inside = edges[given[edges[:, 0]] == given[edges[:, 1]]]
    if len(inside):
        u, v, _ = inside[0]
        raise InputError(f"The edge {ids[u]!r} - {ids[v]!r} joins two nodes of one side.")
    return read_only(given.astype(np.int64))
