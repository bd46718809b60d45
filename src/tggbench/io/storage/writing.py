"""Writing a graph in the form that its file's extension names."""

import csv
import logging
import os
import re
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from tggbench.errors import InputError, require_known
from tggbench.graph import TemporalGraph, side_zero_first
from tggbench.io.parsing.columns import COLUMN_NAMES
from tggbench.io.parsing.ids import SIDE_PREFIXES, has_side_prefixes
from tggbench.io.storage.files import atomic_path, refuse_folder, sha256_of
from tggbench.io.storage.sidecar import sidecar_path, write_sidecar
from tggbench.io.storage.spreadsheets import as_text
from tggbench.io.storage.stored import write_stored

log = logging.getLogger(__name__)

TIME_SCALES = ("snapshots", "original")
# The csv module leaves these unquoted: outer spaces, a lone carriage return, a comment's mark.
_NEEDS_QUOTES = re.compile(r"^[\s#%]|\s$|\r")


def save(
    graph: TemporalGraph,
    path: str | os.PathLike[str],
    *,
    times: str = "snapshots",
    spreadsheet_safe: bool = False,
) -> None:
    """Write ``.npz``, ``.csv`` or ``.parquet``, atomically.

    Only ``.npz`` keeps weights, features and labels. The tables have columns ``src,dst,t`` and get
    a sidecar. Their ``t`` is the snapshot number, or with ``times="original"`` the start of its
    bin. ``spreadsheet_safe`` puts an apostrophe before a CSV's ids that could run as formulas.
    """
    path = Path(path)
    check_destination(path, times, spreadsheet_safe=spreadsheet_safe)
    if path.suffix.lower() == ".npz":
        write_stored(graph, path)
        return
    columns = _columns(graph, times, spreadsheet_safe=spreadsheet_safe)
    # Both are whole before either replaces an older file.
    with atomic_path(sidecar_path(path)) as sidecar, atomic_path(path) as table:
        try:
            if path.suffix.lower() == ".csv":
                _write_csv(table, columns, spreadsheet_safe=spreadsheet_safe)
            else:
                _write_parquet(table, columns)
        except UnicodeError:
            raise InputError(f"Cannot write {path}: an id is not valid Unicode.") from None
        write_sidecar(graph, sidecar, times, sha256_of(table), spreadsheet_safe=spreadsheet_safe)
    if graph.flows is not None:
        log.warning("%s leaves out the weights; .npz keeps them.", path)
    if graph.sides is None and {node[:4] for node in graph.node_ids} == set(SIDE_PREFIXES):
        log.warning("%s is not bipartite, so src: or dst: tells each id's own column.", path)
    if lost := [part for part in ("features", "labels") if getattr(graph, part) is not None]:
        log.warning("%s leaves out the node %s; .npz keeps them.", path, " and ".join(lost))


def check_destination(
    path: Path, times: str = "snapshots", *, spreadsheet_safe: bool = False
) -> None:
    """Refuse a bad destination, so that callers can do so before long work."""
    require_known("time scale", times, TIME_SCALES)
    if path.suffix.lower() not in (".npz", ".csv", ".parquet"):
        raise InputError(f"Cannot write {path}: the name must end in .npz, .csv or .parquet.")
    if spreadsheet_safe and path.suffix.lower() != ".csv":
        raise InputError(f"--spreadsheet-safe is for CSV. Leave it out, or rename {path}.")
    if blocking := next((parent for parent in path.parents if parent.is_file()), None):
        raise InputError(f"Cannot write {path}: {blocking} is a file.")
    refuse_folder(path)


def _columns(graph: TemporalGraph, times: str, *, spreadsheet_safe: bool) -> list[list[Any]]:
    ids = graph.node_ids
    if has_side_prefixes(graph):
        ids = tuple(node.partition(":")[2] for node in ids)
    if spreadsheet_safe:
        ids = tuple(map(as_text, ids))
    first, second = side_zero_first(graph.events[:, :2], graph.sides).T
    moments: list[Any] = graph.events[:, 2].tolist()
    if times == "original" and graph.bins is not None:
        starts = {t: graph.bins.start(t) for t in set(moments)}
        moments = [starts[t] for t in moments]
    return [[ids[u] for u in first.tolist()], [ids[v] for v in second.tolist()], moments]


def _write_csv(path: Path, columns: list[list[Any]], *, spreadsheet_safe: bool) -> None:
    sources, targets, moments = columns
    if moments and isinstance(moments[0], datetime):
        moments = [moment.isoformat() for moment in moments]
    ids = {*sources, *targets}
    is_plain = not spreadsheet_safe and not any(map(_NEEDS_QUOTES.search, ids))
    # Spreadsheets take text for UTF-8 only if it has a byte order mark.
    needs_mark = spreadsheet_safe and not all(map(str.isascii, ids))
    with path.open("w", encoding="utf-8-sig" if needs_mark else "utf-8", newline="") as file:
        quoting = csv.QUOTE_MINIMAL if is_plain else csv.QUOTE_NONNUMERIC
        writer = csv.writer(file, lineterminator="\n", quoting=quoting)  # type: ignore[arg-type]
        writer.writerow(COLUMN_NAMES)
        writer.writerows(zip(sources, targets, moments, strict=True))


def _write_parquet(path: Path, columns: list[list[Any]]) -> None:
    import pyarrow
    import pyarrow.parquet

    sources, targets, moments = columns
    if not all(isinstance(m, datetime) or (type(m) is int and abs(m) < 2**63) for m in moments):
        moments = [Decimal(moment) for moment in moments]
    arrays = [
        pyarrow.array(sources, pyarrow.string()),
        pyarrow.array(targets, pyarrow.string()),
        pyarrow.array(moments, None if moments else pyarrow.int64()),
    ]
    pyarrow.parquet.write_table(pyarrow.table(arrays, names=COLUMN_NAMES), path)
