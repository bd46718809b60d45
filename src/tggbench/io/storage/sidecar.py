"""The small file beside a CSV or Parquet edge list that makes its round trip exact."""

import logging
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from tggbench.arrays import AnyArray
from tggbench.bins import Bins, scaled
from tggbench.graph import TemporalGraph
from tggbench.interactions import MAX_DIGITS, Interactions
from tggbench.io.parsing.edgelist import EdgeList
from tggbench.io.parsing.ids import has_side_prefixes, natural_order
from tggbench.io.parsing.times import Times
from tggbench.io.storage.files import sha256_of
from tggbench.io.storage.formats import Format
from tggbench.io.storage.spreadsheets import from_text
from tggbench.io.storage.stored import needs_third_version

log = logging.getLogger(__name__)

SIDECAR = Format("tggbench-sidecar", 3)


def sidecar_path(table: Path) -> Path:
    return table.with_name(table.name + ".meta.json")


def write_sidecar(
    graph: TemporalGraph, path: Path, times: str, table_sha256: str, *, spreadsheet_safe: bool
) -> None:
    """In the earliest version that holds it all, so that earlier releases open what they can."""
    ids = graph.node_ids
    isolated = np.setdiff1d(np.arange(graph.num_nodes), graph.linked_nodes)
    content: dict[str, Any] = {
        "sha256": table_sha256,
        "times": times,
        "snapshots": graph.num_snapshots,
        "bins": graph.bins and graph.bins.to_json(),
        "isolated": [ids[node] for node in isolated],
        "isolated_sides": None if graph.sides is None else graph.sides[isolated].tolist(),
        "side_prefixes": sheds_side_prefixes(graph),
        "node_order": None if natural_order(ids) == list(range(len(ids))) else ids,
    }
    if spreadsheet_safe:
        content["spreadsheet_safe"] = True
    if (rows := graph.interactions) is not None:
        content["interactions"] = {
            "resolution": str(rows.resolution),
            "decimals": None if rows.amounts is None else rows.decimals,
            # A row may start on either side.
            "sides": None if graph.sides is None else graph.sides.tolist(),
        }
    version = 3 if needs_third_version(graph) else 2 if spreadsheet_safe else 1
    Format(SIDECAR.name, version).write_json(path, content)


def sheds_side_prefixes(graph: TemporalGraph) -> bool:
    """Whether a table can have the user's plain ids, because its columns tell their sides."""
    rows, sides = graph.interactions, graph.sides
    if (
        rows is not None
        and sides is not None
        and (sides[rows.sources] >= sides[rows.targets]).any()
    ):
        return False
    return has_side_prefixes(graph)


def has_amounts(sidecar: dict[str, Any]) -> bool:
    held = sidecar.get("interactions")
    return isinstance(held, dict) and held.get("decimals") is not None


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
    """The rows with the user's own ids again. Only interactions have a direction."""
    if sidecar.get("spreadsheet_safe"):
        rows = rows.with_ids(from_text)
    bins = sidecar.get("bins")
    zone = bins.get("zone") if isinstance(bins, dict) else None
    return replace(rows, directed="interactions" in sidecar).in_zone(zone and str(zone))


def restore(rows: EdgeList, sidecar: dict[str, Any], table: Path) -> TemporalGraph:
    with SIDECAR.reading(sidecar_path(table)):
        bins = sidecar["bins"] and Bins.from_json(sidecar["bins"])
        times = rows.times
        if sidecar["side_prefixes"]:
            rows = rows.with_side_prefixes()
        ids = sidecar["node_order"] or rows.node_ids(sidecar["isolated"])
        if held := sidecar.get("interactions"):
            own = _interactions(rows, times, ids, held)
            return TemporalGraph.from_interactions(own, bins, node_ids=ids, sides=held["sides"])

        numbers: AnyArray = times.ticks
        if bins and sidecar["times"] == "original":
            numbers = bins.locate(numbers, times.scale)
            if bins.kept is not None:
                numbers = np.searchsorted(np.array(bins.kept, dtype=object), numbers)
        snapshots = numbers.astype(np.int64)[times.codes]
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


def _interactions(
    rows: EdgeList, times: Times, ids: list[str], held: dict[str, Any]
) -> Interactions:
    step = Fraction(held["resolution"])
    ticks = scaled(times.ticks, step.denominator, 0, times.scale * step.numerator)
    sources, targets, ticks = rows.events(ids, ticks.astype(np.int64)[times.codes]).T
    own = rows.interactions(sources, targets, ticks, step)
    if own.amounts is None or own.decimals == held["decimals"]:
        return own
    amounts = scaled(own.amounts, 10 ** min(held["decimals"], MAX_DIGITS), 0, 10**own.decimals)
    return own.replace(amounts=amounts, decimals=held["decimals"])
