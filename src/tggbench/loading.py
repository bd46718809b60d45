"""One way in for every source of a graph."""

import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tggbench.bins import Bins
from tggbench.datasets.catalogue import DATASETS
from tggbench.errors import InputError, require_known, unknown_name
from tggbench.graph import TemporalGraph
from tggbench.io.binning import Binning
from tggbench.io.columns import COLUMN_NAMES, Columns
from tggbench.io.delimited import read_delimited
from tggbench.io.edgelist import EdgeList
from tggbench.io.generated import place_generated
from tggbench.io.sidecar import read_sidecar, restore
from tggbench.io.stored import read_stored
from tggbench.io.typed import from_dataframe, from_networkx, read_parquet
from tggbench.io.writing import TIME_SCALES

log = logging.getLogger(__name__)


def load(
    source: Any,
    *,
    columns: str | Sequence[str | int] | None = None,
    bin: str | float | None = None,
    snapshots: int | None = None,
    drop_empty: bool = False,
    bipartite: bool = False,
) -> TemporalGraph:
    """Load a dataset by name, a file, a DataFrame, or a list of NetworkX graphs.

    ``columns`` gives the source, target and time, as names or as positions from 1. ``bin`` is a
    width, such as ``3600`` or ``"1d"``; ``snapshots`` cuts the span into equal parts instead.
    ``bipartite`` makes the first two columns separate id spaces.
    """
    binning = Binning(None if bin is None else str(bin), snapshots, drop_empty)
    chosen = Columns.of(columns)
    if _is_dataset(source):
        if columns or bipartite:
            raise InputError(f"--columns and --bipartite are for files; {source} has its recipe.")
        return DATASETS[source].load(binning)
    if (graph := _whole_graph(source)) is not None:
        if columns or bipartite or binning != Binning():
            raise InputError(
                "This graph already has its snapshots, so the reading options do not apply. "
                "Leave them out, or convert it to CSV first."
            )
        return graph

    if sidecar := _sidecar(source):
        graph = _restored(source, sidecar)
        has_sides = graph.sides is not None
        same_columns = chosen.chosen in (None, COLUMN_NAMES, ("1", "2", "3"))
        if binning == Binning() and same_columns and (has_sides or not bipartite):
            return graph
        log.warning("%s: the options replace its sidecar's snapshots and isolated nodes.", source)
        bipartite = bipartite or has_sides
    return _edge_list(source, chosen).to_graph(binning, bipartite=bipartite)


def load_generated(
    source: Any,
    original: TemporalGraph,
    *,
    times: str | None = None,
    columns: str | Sequence[str | int] | None = None,
) -> TemporalGraph:
    """Load a generated graph, putting an edge list on the time line of ``original``.

    ``times`` is ``"snapshots"`` (numbers from 0) or ``"original"`` (its scale and bins). By default
    the one that fits is taken, and it is an error if both fit and give different graphs.
    ``columns`` are the original's; they apply unless this table has a usual header of its own.
    """
    if times is not None:
        require_known("time scale", times, TIME_SCALES)
    graph = load(source) if _is_dataset(source) else _whole_graph(source)
    if graph is None and (sidecar := _sidecar(source)):
        graph = _restored(source, sidecar)
        if times not in (None, sidecar["times"]):
            raise InputError(
                f"{source} was written with --times {sidecar['times']}. Leave out "
                "--generated-times."
            )
        if times == "original" and graph.bins != original.bins:
            graph = None
    if graph is None:
        rows = _edge_list(source, Columns.of(columns, borrowed=True))
        return place_generated(rows, original, times)
    if graph.bins and original.bins and _cut(graph.bins) != _cut(original.bins):
        log.warning("%s was not cut into snapshots in the same way as the original.", source)
    return graph


def _cut(bins: Bins) -> tuple[object, ...]:
    return bins.width, bins.months, bins.num_snapshots < bins.count


def _is_dataset(source: object) -> bool:
    return isinstance(source, str) and source in DATASETS


def _whole_graph(source: Any) -> TemporalGraph | None:
    """The graph of a source that is made of snapshots; None for an edge list."""
    if isinstance(source, TemporalGraph):
        return source
    if _is_path(source):
        path = _existing_file(source)
        return read_stored(path) if path.suffix.lower() == ".npz" else None
    if _is_instance(source, "pandas", "DataFrame"):
        return None
    if isinstance(source, Sequence) and all(_is_instance(s, "networkx", "Graph") for s in source):
        return from_networkx(source)
    raise InputError(
        f"Cannot load a {type(source).__name__}. Give a dataset name, a path, a DataFrame or a "
        "list of NetworkX graphs."
    )


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _sidecar(source: Any) -> dict[str, Any] | None:
    return read_sidecar(Path(source)) if _is_path(source) else None


def _restored(source: Any, sidecar: dict[str, Any]) -> TemporalGraph:
    return restore(_read_table(Path(source), Columns(COLUMN_NAMES)), sidecar, Path(source))


def _edge_list(source: Any, columns: Columns) -> EdgeList:
    rows = (
        _read_table(Path(source), columns) if _is_path(source) else from_dataframe(source, columns)
    )
    rows.check_lookalike_ids()
    return rows


def _read_table(path: Path, columns: Columns) -> EdgeList:
    reader = read_parquet if path.suffix.lower() == ".parquet" else read_delimited
    return reader(path, columns)


def _existing_file(source: str | os.PathLike[str]) -> Path:
    path = Path(source)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file or a dataset name.")
    if path.exists():
        return path
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"There is no file {path}.")
    raise InputError(f"There is no file {path}. {unknown_name('dataset', str(path), DATASETS)}")


def _is_instance(value: object, module: str, name: str) -> bool:
    """Test without importing: a value cannot come from a library that nobody has loaded."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))
