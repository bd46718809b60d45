"""Writing a graph in the form that its file's extension names."""

import csv
import logging
import os
import re
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tggbench.bins import Bins, scaled
from tggbench.errors import InputError, require_known
from tggbench.graph import TemporalGraph, side_zero_first
from tggbench.interactions import Interactions
from tggbench.io.parsing.columns import COLUMN_NAMES, INTERACTION_NAMES
from tggbench.io.parsing.ids import SIDE_PREFIXES
from tggbench.io.parsing.texts import busy
from tggbench.io.storage.files import atomic_path, require_writable, sha256_of
from tggbench.io.storage.rows import decimal_times, exact_numbers, written_dates, written_starts
from tggbench.io.storage.sidecar import sheds_side_prefixes, sidecar_path, write_sidecar
from tggbench.io.storage.spreadsheets import as_text
from tggbench.io.storage.stored import write_stored

if TYPE_CHECKING:
    import pandas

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
    """Write a graph to a file, atomically.

    Only ``.npz`` keeps weights, features and labels. A table has the columns ``src,dst,t``, and
    gets a sidecar file from which ``load`` restores its bins and isolated nodes. A graph with
    interactions is written as those rows, whatever ``times`` says: ``src,dst,time`` with exact
    times on the original's scale, and ``amount`` if it has them.

    Args:
        graph: The graph to write.
        path: A name that ends in ``.npz``, ``.csv`` or ``.parquet``.
        times: What a table's ``t`` holds: ``"snapshots"`` for the snapshot's number, or
            ``"original"`` for the start of its bin.
        spreadsheet_safe: In a CSV, put an apostrophe before any id that could run as a formula.

    Examples:
        >>> import tggbench
        >>> graph = tggbench.TemporalGraph([(0, 1, 0), (1, 2, 3)], node_ids=["ann", "bo", "cy"])
        >>> tggbench.save(graph, "graph.csv")
        >>> tggbench.load("graph.csv") == graph
        True
    """
    path = Path(path)
    check_destination(path, times, spreadsheet_safe=spreadsheet_safe)
    if path.suffix.lower() == ".npz":
        write_stored(graph, path)
        return
    times = times if graph.interactions is None else "original"
    is_csv, rows = path.suffix.lower() == ".csv", len(graph.interactions or graph.events)
    # Both are whole before either replaces an older file.
    with atomic_path(sidecar_path(path), like=path) as sidecar, atomic_path(path) as table:
        try:
            with busy(f"Writing {path}", rows):
                columns = _columns(graph, times, spreadsheet_safe=spreadsheet_safe, is_csv=is_csv)
                if is_csv:
                    _write_csv(table, columns, spreadsheet_safe=spreadsheet_safe)
                else:
                    _write_parquet(table, columns)
        except UnicodeError:
            raise InputError(f"Cannot write {path}: an id is not valid Unicode.") from None
        write_sidecar(graph, sidecar, times, sha256_of(table), spreadsheet_safe=spreadsheet_safe)
    if graph.interactions is None and graph.flows is not None:
        log.warning("%s leaves out the weights; .npz keeps them, as does --interactions.", path)
    if not sheds_side_prefixes(graph) and {node[:4] for node in graph.node_ids} == set(
        SIDE_PREFIXES
    ):
        log.warning(
            "%s is not bipartite by its columns, so src: or dst: tells each id's own column.", path
        )
    if lost := [part for part in ("features", "labels") if getattr(graph, part) is not None]:
        log.warning("%s leaves out the node %s; .npz keeps them.", path, " and ".join(lost))


def as_frame(graph: TemporalGraph) -> "pandas.DataFrame":
    """The rows that ``save`` writes to a CSV."""
    import pandas

    columns = _columns(graph, "snapshots", spreadsheet_safe=False, is_csv=True)
    return pandas.DataFrame(columns)


def write_first_rows(graph: TemporalGraph, path: Path, rows: int) -> None:
    """A CSV to look at: the first edges by snapshot. It has no sidecar."""
    first = graph.with_events(graph.events[:rows], sides=graph.sides)
    columns = _columns(first, "snapshots", spreadsheet_safe=True, is_csv=True)
    _write_csv(path, columns, spreadsheet_safe=True)


def check_destination(
    path: Path, times: str = "snapshots", *, spreadsheet_safe: bool = False
) -> None:
    """Refuse a bad destination, so that callers can do so before long work."""
    require_known("time scale", times, TIME_SCALES)
    if path.suffix.lower() not in (".npz", ".csv", ".parquet"):
        raise InputError(f"Cannot write {path}: the name must end in .npz, .csv or .parquet.")
    if spreadsheet_safe and path.suffix.lower() != ".csv":
        raise InputError(f"--spreadsheet-safe is for CSV. Leave it out, or rename {path}.")
    require_writable(path)
    if path.suffix.lower() != ".npz":
        require_writable(sidecar_path(path))


def _columns(
    graph: TemporalGraph, times: str, *, spreadsheet_safe: bool, is_csv: bool
) -> dict[str, Any]:
    ids = graph.node_ids
    if sheds_side_prefixes(graph):
        ids = tuple(node.partition(":")[2] for node in ids)
    if spreadsheet_safe:
        ids = tuple(map(as_text, ids))
    named = np.array(ids, dtype=object)
    if (rows := graph.interactions) is not None and graph.bins is not None:
        columns = [named[rows.sources], named[rows.targets], _exact_times(rows, graph.bins, is_csv)]
        if rows.amounts is not None:
            columns.append(exact_numbers(rows.amounts, rows.decimals))
        return dict(zip(INTERACTION_NAMES, columns, strict=False))
    moments: list[Any] = graph.events[:, 2].tolist()
    if times == "original" and graph.bins is not None:
        starts: dict[int, Any] = {t: graph.bins.start(t) for t in set(moments)}
        if graph.bins.dates and is_csv:
            starts = dict(zip(starts, written_starts(starts.values(), graph.bins), strict=True))
        elif graph.bins.dates:
            starts = {t: start.astimezone(UTC) for t, start in starts.items()}
        moments = [starts[t] for t in moments]
    first, second = side_zero_first(graph.events[:, :2], graph.sides).T
    return dict(zip(COLUMN_NAMES, (named[first], named[second], moments), strict=True))


def _exact_times(rows: Interactions, bins: Bins, is_csv: bool) -> Any:
    units, places = decimal_times(rows)
    if not bins.dates:
        return exact_numbers(units, places)
    unit, finest = ("us", 6) if places <= 6 else ("ns", 9)
    if (
        is_csv
        or places > finest
        or (ticks := scaled(units, 10 ** (finest - places))).dtype == object
    ):
        return written_dates(units, places, bins)
    import pyarrow

    return pyarrow.array(ticks, pyarrow.timestamp(unit, "UTC"))


def _write_csv(path: Path, columns: dict[str, Any], *, spreadsheet_safe: bool) -> None:
    ids = {*columns["src"], *columns["dst"]}
    is_plain = not spreadsheet_safe and not any(map(_NEEDS_QUOTES.search, ids))
    # Spreadsheets take text for UTF-8 only if it has a byte order mark.
    needs_mark = spreadsheet_safe and not all(map(str.isascii, ids))
    with path.open("w", encoding="utf-8-sig" if needs_mark else "utf-8", newline="") as file:
        quoting = csv.QUOTE_MINIMAL if is_plain else csv.QUOTE_NONNUMERIC
        writer = csv.writer(file, lineterminator="\n", quoting=quoting)  # type: ignore[arg-type]
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def _write_parquet(path: Path, columns: dict[str, Any]) -> None:
    import pyarrow
    import pyarrow.parquet

    def typed(name: str, cells: Any) -> Any:
        if name in COLUMN_NAMES[:2]:
            return pyarrow.array(cells, pyarrow.string())
        if not isinstance(cells, list):
            return cells
        if all(type(cell) is int and abs(cell) < 2**63 for cell in cells):
            return pyarrow.array(cells, pyarrow.int64())
        if isinstance(cells[0], datetime | str):
            return pyarrow.array(cells)
        try:
            return pyarrow.array(list(map(Decimal, cells)))
        except pyarrow.ArrowInvalid:  # more than the 76 digits that its decimals hold
            return pyarrow.array(list(map(str, cells)))

    table = pyarrow.table({name: typed(name, cells) for name, cells in columns.items()})
    pyarrow.parquet.write_table(table, path)
