"""Graphs of other libraries, which are recognised without importing those."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from tggbench.bins import Bins
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph
from tggbench.io.parsing import names
from tggbench.io.parsing.amounts import as_floats
from tggbench.io.parsing.edgelist import EdgeList
from tggbench.io.parsing.edges import edges_of
from tggbench.io.parsing.ids import natural_key
from tggbench.io.parsing.options import Options
from tggbench.io.parsing.text_table import Table
from tggbench.io.parsing.texts import refuse_rounded
from tggbench.io.parsing.times import Spelling
from tggbench.io.readers.typed import edge_table, frame_table, texts


def is_instance(value: object, module: str, name: str) -> bool:
    """Test without importing: a value cannot come from a library that nobody has loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def snapshots_in(source: Any) -> Sequence[Any] | None:
    """The NetworkX graphs of a list of them, or of a sliced networkx-temporal graph."""
    if _is_networkx_temporal(source):
        is_unsliced = len(source.graphs) == 1 and _has_times(source.graphs[0])
        return None if is_unsliced else list(source.graphs)
    if isinstance(source, Sequence) and all(is_instance(s, "networkx", "Graph") for s in source):
        return source
    return None


def from_snapshots(snapshots: Sequence[Any], options: Options, *, keep_rows: bool) -> TemporalGraph:
    """One snapshot for each graph. Nodes are matched across them by equality."""
    nodes = sorted(
        {node for snapshot in snapshots for node in snapshot}, key=lambda n: natural_key(str(n))
    )
    position = {node: index for index, node in enumerate(nodes)}
    events = [
        (position[u], position[v], t)
        for t, snapshot in enumerate(snapshots)
        for u, v in snapshot.edges()
    ]
    edges = [edge for snapshot in snapshots for edge in snapshot.edges(data=True)]
    is_directed = any(snapshot.is_directed() for snapshot in snapshots)
    table = edge_table("The NetworkX graphs", edges, (), is_directed)
    ends = replace(options.columns, chosen=("1", "2"), in_folder=True)
    rows = edges_of(table, replace(options, columns=ends), moment="0")
    (rows if table.width > 2 else replace(rows, notes=())).announce(None, keep_rows=keep_rows)
    ids = [str(node) for node in nodes]
    if keep_rows:
        sources, targets, ticks = np.array(events, dtype=np.int64).reshape(-1, 3).T
        held = rows.interactions(sources, targets, ticks, Fraction(1))
        return TemporalGraph.from_interactions(held, Bins.numbered(len(snapshots)), node_ids=ids)
    weights = None if rows.weights is None else as_floats(rows.weights)
    return TemporalGraph(events, node_ids=ids, num_snapshots=len(snapshots), weights=weights)


def edges_of_object(source: Any, options: Options) -> EdgeList:
    if is_instance(source, "pandas", "DataFrame"):
        return edges_of(frame_table(source), options)
    if is_instance(source, "networkx", "Graph"):
        graph = source.graphs[0] if _is_networkx_temporal(source) else source
        return edges_of(_networkx_table(graph), options)
    if is_instance(source, "torch_geometric.data", "TemporalData"):
        return _from_temporal_data(source, options)
    raise InputError(
        f"Cannot load a {type(source).__name__}. Give a dataset name, a path, a DataFrame, a "
        "NetworkX graph or a list of them, or PyG's TemporalData."
    )


def _is_networkx_temporal(source: object) -> bool:
    return is_instance(source, "networkx_temporal.classes.abc", "TemporalABC")


def _has_times(graph: Any) -> bool:
    keys = {str(key) for _, _, attributes in graph.edges(data=True) for key in attributes}
    return bool(names.usual_times(list(keys)))


def _networkx_table(graph: Any) -> Table:
    if len(set(texts(graph))) < len(graph):
        raise InputError("Two nodes of the NetworkX graph are equal as text. Rename one.")
    edges = list(graph.edges(data=True))
    return edge_table("The NetworkX graph", edges, graph, graph.is_directed())


def _from_temporal_data(data: Any, options: Options) -> EdgeList:
    if any(key not in data for key in ("src", "dst", "t")):
        raise InputError("The TemporalData must have src, dst and t.")
    columns = [texts(tensor.detach().cpu().numpy()) for tensor in (data.src, data.dst, data.t)]
    is_chosen = options.weights or options.columns.chosen
    if len(set(map(len, columns))) > 1 or (is_chosen and not options.columns.borrowed):
        raise InputError(
            "A TemporalData needs src, dst and t of one length, and has no other columns to "
            "choose. For weights, put them in a DataFrame."
        )
    for column in columns[:2]:
        refuse_rounded(column, lambda row: f"The TemporalData, row {row + 1}")
    others = sorted(set(data.keys()) - {"src", "dst", "t"})
    return EdgeList(
        "The TemporalData",
        columns[0],
        columns[1],
        columns[2],
        spelling=Spelling(options.time_format),
        directed=True,
        notes=[f"reading src, dst and t; not {others}." if others else ""],
    )
