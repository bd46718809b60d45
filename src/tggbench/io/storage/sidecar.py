"""The small file beside a CSV or Parquet edge list that makes its round trip exact."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tggbench.arrays import AnyArray
from tggbench.bins import Bins
from tggbench.graph import TemporalGraph
from tggbench.io.parsing.edgelist import EdgeList
from tggbench.io.parsing.ids import has_side_prefixes, natural_order
from tggbench.io.storage.files import sha256_of
from tggbench.io.storage.formats import Format
from tggbench.io.storage.spreadsheets import from_text

log = logging.getLogger(__name__)

SIDECAR = Format("tggbench-sidecar", 2)
# Version 2 adds spreadsheet-safe ids. Other tables get version 1, so earlier releases open them.
_PLAIN_SIDECAR = Format(SIDECAR.name, 1)


def sidecar_path(table: Path) -> Path:
    return table.with_name(table.name + ".meta.json")


def write_sidecar(
    graph: TemporalGraph, path: Path, times: str, table_sha256: str, *, spreadsheet_safe: bool
) -> None:
    ids = graph.node_ids
    isolated = np.setdiff1d(np.arange(graph.num_nodes), graph.linked_nodes)
    content = {
        "sha256": table_sha256,
        "times": times,
        "snapshots": graph.num_snapshots,
        "bins": graph.bins and graph.bins.to_json(),
        "isolated": [ids[node] for node in isolated],
        "isolated_sides": None if graph.sides is None else graph.sides[isolated].tolist(),
        "side_prefixes": has_side_prefixes(graph),
        "node_order": None if natural_order(ids) == list(range(len(ids))) else ids,
    }
    if spreadsheet_safe:
        SIDECAR.write_json(path, {**content, "spreadsheet_safe": True})
    else:
        _PLAIN_SIDECAR.write_json(path, content)


def read_sidecar(table: Path) -> dict[str, Any] | None:
    """The table's sidecar, unless there is none or the table has changed since."""
    path = sidecar_path(table)
    if not path.is_file():
        return None
    sidecar = SIDECAR.read_json(path)
    if sidecar.get("sha256") != sha256_of(table):
        log.warning("Ignoring %s, because %s has changed since it was written.", path, table)
        return None
    return sidecar


def as_written(rows: EdgeList, sidecar: dict[str, Any]) -> EdgeList:
    """The rows with the user's own ids again. They have no direction to lose."""
    if sidecar.get("spreadsheet_safe"):
        sources, targets = (list(map(from_text, ids)) for ids in (rows.sources, rows.targets))
        rows = replace(rows, sources=sources, targets=targets)
    return replace(rows, directed=False)


def restore(rows: EdgeList, sidecar: dict[str, Any], table: Path) -> TemporalGraph:
    with SIDECAR.reading(sidecar_path(table)):
        bins = sidecar["bins"] and Bins.from_json(sidecar["bins"])
        numbers: AnyArray = rows.times.ticks
        if bins and sidecar["times"] == "original":
            numbers = bins.locate(numbers, rows.times.scale)
            if bins.kept is not None:
                numbers = np.searchsorted(np.array(bins.kept, dtype=object), numbers)
        snapshots = numbers.astype(np.int64)[rows.times.codes]

        if sidecar["side_prefixes"]:
            rows = rows.with_side_prefixes()
        ids = sidecar["node_order"] or rows.node_ids(sidecar["isolated"])
        sides = None
        if sidecar["isolated_sides"] is not None:
            side_of = dict(zip(sidecar["isolated"], sidecar["isolated_sides"], strict=True))
            side_of |= dict.fromkeys(rows.targets, 1)
            sides = [side_of.get(node, 0) for node in ids]
        return TemporalGraph(
            rows.events(ids, snapshots),
            node_ids=ids,
            num_snapshots=sidecar["snapshots"],
            sides=sides,
            bins=bins,
        )
