"""The ``.npz`` form of a graph, which keeps everything."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tggbench.arrays import AnyArray
from tggbench.bins import Bins
from tggbench.graph import ReadCounts, TemporalGraph
from tggbench.io.storage.formats import Format

GRAPH = Format("tggbench-graph", 2)
# Version 2 adds weights. A graph without them is written as before, so earlier releases open it.
_UNWEIGHTED = Format(GRAPH.name, 1)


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
    if graph.flows is not None:
        arrays |= {"events": graph.flows.events, "weights": graph.flows.weights}
    return header, {name: array for name, array in arrays.items() if array is not None}


def unpack(header: Mapping[str, Any], arrays: Mapping[str, AnyArray]) -> TemporalGraph:
    return TemporalGraph(
        arrays["events"],
        node_ids=header["node_ids"],
        num_snapshots=header["snapshots"],
        weights=arrays.get("weights"),
        features=arrays.get("features"),
        labels=header["labels"],
        sides=arrays.get("sides"),
        bins=header["bins"] and Bins.from_json(header["bins"]),
        counts=ReadCounts(**header["counts"]),
        info=header["info"],
    )


def write_stored(graph: TemporalGraph, path: Path) -> None:
    (_UNWEIGHTED if graph.flows is None else GRAPH).write_archive(path, *pack(graph))


def read_stored(path: Path) -> TemporalGraph:
    header, arrays = GRAPH.read_archive(path)
    with GRAPH.reading(path):
        return unpack(header, arrays)
