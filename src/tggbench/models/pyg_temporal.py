"""Conversion to and from PyG Temporal's signals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tggbench.arrays import AnyArray, Ints
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph, require_graph
from tggbench.metrics.networks.pyg_cells import library


def to_signal(graph: TemporalGraph) -> Any:
    """The graph as a ``DynamicGraphTemporalSignal``, with each edge as two arcs of weight 1.

    ``x`` holds the features. ``y`` numbers the labels in sorted order, with -1 for none. ``n_id``
    holds the positions in ``graph.node_ids``, which tells PyG the number of nodes.
    """
    require_graph(graph)
    times = range(graph.num_snapshots)
    arcs = [np.vstack([graph.snapshot(t), graph.snapshot(t)[:, ::-1]]).T.copy() for t in times]
    return library().DynamicGraphTemporalSignal(
        edge_indices=arcs,
        edge_weights=[np.ones(snapshot.shape[1]) for snapshot in arcs],
        features=[None if graph.features is None else graph.features[t].copy() for t in times],
        targets=[_label_numbers(graph)] * len(times),
        n_id=[np.arange(graph.num_nodes)] * len(times),
    )


def _label_numbers(graph: TemporalGraph) -> Ints | None:
    if graph.labels is None:
        return None
    names = sorted({label for label in graph.labels if label is not None})
    number: dict[str | None, int] = {name: place for place, name in enumerate(names)}
    return np.array([number.get(label, -1) for label in graph.labels], np.int64)


def from_signal(signal: Any, **fields: Any) -> TemporalGraph:
    """A ``DynamicGraphTemporalSignal`` as a graph. Direction and edge weights are left behind.

    Targets become labels if they are whole numbers that never change, a negative one being no
    label. ``fields`` go to ``TemporalGraph``: ``node_ids``, ``labels`` or ``sides``, for example.
    """
    if not isinstance(signal, library().DynamicGraphTemporalSignal):
        raise InputError(f"Expected a DynamicGraphTemporalSignal, not a {type(signal).__name__}.")
    snapshots = [_events(arcs, t) for t, arcs in enumerate(signal.edge_indices)]
    events = np.vstack([np.empty((0, 3), np.int64), *snapshots])
    by_node = [*signal.features, *getattr(signal, "n_id", ())]
    labels = _labels(signal.targets)
    sizes = [len(values) for values in (*by_node, labels) if values is not None]
    found = {
        "node_ids": [str(node) for node in range(sizes[0])] if sizes else None,
        "num_snapshots": signal.snapshot_count,
        "features": _features(signal.features),
        "labels": labels,
    }
    return TemporalGraph(events, **(found | fields))


def _events(arcs: Any, t: int) -> Ints:
    if arcs is None or not np.asarray(arcs).size:
        return np.empty((0, 3), np.int64)
    ends = np.asarray(arcs)
    if ends.ndim != 2 or len(ends) != 2 or ends.dtype.kind not in "iu":
        raise InputError(f"The edge index of snapshot {t} must be 2 x E whole numbers.")
    return np.column_stack([ends.T.astype(np.int64), np.full(ends.shape[1], t)])


def _features(snapshots: Sequence[Any]) -> AnyArray | None:
    if all(values is None for values in snapshots):
        return None
    if len({np.shape(values) for values in snapshots}) > 1:
        raise InputError("The signal's features must have one shape, N x D, in every snapshot.")
    return np.atleast_3d(np.stack(snapshots))


def _labels(targets: Sequence[Any]) -> list[str | None] | None:
    first = np.asarray(targets[0] if len(targets) else None)
    if first.ndim != 1 or first.dtype.kind not in "iu":
        return None
    if not all(np.array_equal(first, other) for other in targets):
        return None
    return [str(number) if number >= 0 else None for number in first.tolist()]
