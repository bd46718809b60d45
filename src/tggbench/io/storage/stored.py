"""The ``.npz`` form of a graph, which keeps everything."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tggbench.arrays import AnyArray
from tggbench.bins import Bins
from tggbench.graph import ReadCounts, TemporalGraph
from tggbench.interactions import Interactions
from tggbench.io.storage.formats import Format

GRAPH = Format("tggbench-graph", 3)


def pack(graph: TemporalGraph) -> tuple[dict[str, Any], dict[str, AnyArray]]:
    """Split a graph into JSON fields and arrays."""
    header = {
        "node_ids": graph.node_ids,
        "snapshots": graph.num_snapshots,
        "labels": graph.labels,
        "bins": graph.bins and graph.bins.to_json(),
        "counts": vars(graph.counts),
        "info": graph.info,
    }
    arrays: dict[str, AnyArray | None]
    arrays = {"events": graph.events, "features": graph.features, "sides": graph.sides}
    if (rows := graph.interactions) is not None:
        header["interactions"] = {"resolution": str(rows.resolution), "decimals": rows.decimals}
        arrays["events"] = np.column_stack([rows.sources, rows.targets, rows.ticks])
        is_big = rows.amounts is not None and rows.amounts.dtype == object
        arrays["amounts"] = np.array(rows.amounts, dtype=np.bytes_) if is_big else rows.amounts
    elif graph.flows is not None:
        arrays |= {"events": graph.flows.events, "weights": graph.flows.weights}
    return header, {name: array for name, array in arrays.items() if array is not None}


def unpack(header: Mapping[str, Any], arrays: Mapping[str, AnyArray]) -> TemporalGraph:
    fields = {
        "node_ids": header["node_ids"],
        "num_snapshots": header["snapshots"],
        "features": arrays.get("features"),
        "labels": header["labels"],
        "sides": arrays.get("sides"),
        "bins": header["bins"] and Bins.from_json(header["bins"]),
        "counts": ReadCounts(**header["counts"]),
        "info": header["info"],
    }
    if "interactions" not in header:
        return TemporalGraph(arrays["events"], weights=arrays.get("weights"), **fields)
    amounts: Any = arrays.get("amounts")
    if amounts is not None and amounts.dtype.kind == "S":
        amounts = list(map(int, amounts))
    sources, targets, ticks = arrays["events"].T
    rows = Interactions(sources, targets, ticks, amounts=amounts, **header["interactions"])
    return TemporalGraph.from_interactions(rows, **fields)


def needs_third_version(graph: TemporalGraph) -> bool:
    """Of this format and of the sidecar."""
    return graph.interactions is not None or bool(graph.bins and graph.bins.zone)


def write_stored(graph: TemporalGraph, path: Path) -> None:
    """In the earliest version that holds the graph, so that earlier releases open what they can."""
    version = 3 if needs_third_version(graph) else 1 if graph.flows is None else 2
    Format(GRAPH.name, version).write_archive(path, *pack(graph))


def read_stored(path: Path) -> TemporalGraph:
    header, arrays = GRAPH.read_archive(path)
    with GRAPH.reading(path):
        return unpack(header, arrays)
