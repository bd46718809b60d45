"""PyG Temporal's cells and signals. Nothing else imports it, and it is loaded on first use."""

import importlib
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from tggbench.arrays import AnyArray, Ints
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph, require_graph
from tggbench.metrics.networks.cells import Cell, State
from tggbench.metrics.networks.series import Laplacian, Window

_INSTALL = "pip install torch-geometric && pip install --no-deps torch-geometric-temporal==0.56.2"


def is_installed() -> bool:
    return all(find_spec(name) for name in ("torch_geometric", "torch_geometric_temporal"))


def library() -> ModuleType:
    """``torch_geometric_temporal``, imported even where torch-sparse is absent."""
    if not is_installed():
        raise InputError(
            "PyG Temporal is not installed, and its cells and signals need it (the cell "
            f"'builtin' does not). Run: {_INSTALL}"
        )
    return _import()


@cache
def _import() -> ModuleType:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*torch.jit.script")
        # PyG comes first, so that it does not take the stand-in for the real package.
        typing = importlib.import_module("torch_geometric.typing")
        if find_spec("torch_sparse"):
            return importlib.import_module("torch_geometric_temporal")
        # PyG Temporal wants one name from a package that takes a quarter of an hour to compile.
        stand_in = sys.modules["torch_sparse"] = ModuleType("torch_sparse")
        vars(stand_in)["SparseTensor"] = typing.SparseTensor
        try:
            return importlib.import_module("torch_geometric_temporal")
        finally:
            del sys.modules["torch_sparse"]


class LibraryCell(Cell):
    """PyG Temporal's ``GConvGRU``, ``TGCN`` or ``GConvLSTM``, called a snapshot at a time."""

    def __init__(self, name: str, num_inputs: int, width: int) -> None:
        super().__init__()
        # With K = 1 a Chebyshev cell would ignore the graph.
        order = {} if name == "TGCN" else {"K": 2}
        self.step = getattr(library(), name)(num_inputs, width, **order)
        self.state_size = 2 if name == "GConvLSTM" else 1

    def forward(self, inputs: Tensor, window: Window, state: State) -> list[State]:
        states = []
        for given, laplacian in zip(inputs, window.snapshots, strict=True):
            result = self.step(given, _edge_index(laplacian), None, *state)
            state = result if isinstance(result, tuple) else (result,)
            states.append(state)
        return states


def _edge_index(laplacian: Laplacian) -> Tensor:
    rows = laplacian.rows
    return torch.stack([rows[laplacian.columns], rows.repeat_interleave(laplacian.indptr.diff())])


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
