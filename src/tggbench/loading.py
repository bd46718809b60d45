"""One way in for every source of a graph."""

import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tggbench.datasets.catalogue import DATASETS
from tggbench.errors import InputError, require_known, unknown_name
from tggbench.graph import TemporalGraph
from tggbench.io.binning import Binning
from tggbench.io.columns import COLUMN_NAMES, Columns, split_columns
from tggbench.io.delimited import read_delimited, refuse_padded_twins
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
    columns: str | Columns | None = None,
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
    chosen = split_columns(columns)
    if _is_dataset(source):
        if chosen or bipartite:
            raise InputError(f"--columns and --bipartite are for files; {source} has its recipe.")
        return DATASETS[source].load(binning)

    has_options = bool(chosen or bipartite or binning != Binning())
    graph = _whole_graph(source, use_sidecar=not has_options)
    if graph is None:
        return _edge_list(source, chosen).to_graph(binning, bipartite=bipartite)
    if has_options:
        raise InputError(
            "This graph already has its snapshots, so the reading options do not apply. Leave "
            "them out, or convert it to CSV first."
        )
    return graph


def load_generated(
    source: Any,
    original: TemporalGraph,
    *,
    times: str | None = None,
    columns: str | Columns | None = None,
) -> TemporalGraph:
    """Load a generated graph, putting an edge list on the time line of ``original``.

    ``times`` is ``"snapshots"`` (numbers from 0) or ``"original"`` (its scale and bins). By default
    the one that fits is taken, and it is an error if both fit and give different graphs.
    """
    if times is not None:
        require_known("time scale", times, TIME_SCALES)
    graph = load(source) if _is_dataset(source) else _whole_graph(source, use_sidecar=True)
    if graph is None:
        return place_generated(_edge_list(source, split_columns(columns)), original, times)
    ours, theirs = graph.bins, original.bins
    if ours and theirs and (ours.width, ours.months) != (theirs.width, theirs.months):
        log.warning("%s was binned with another width than the original.", source)
    return graph


def _is_dataset(source: object) -> bool:
    return isinstance(source, str) and source in DATASETS


def _whole_graph(source: Any, *, use_sidecar: bool) -> TemporalGraph | None:
    """The graph of a source that settles its own snapshots; None for a bare edge list."""
    if isinstance(source, TemporalGraph):
        return source
    if isinstance(source, str | os.PathLike):
        path = _existing_file(source)
        if path.suffix.lower() == ".npz":
            return read_stored(path)
        if use_sidecar and (sidecar := read_sidecar(path)):
            return restore(_read_table(path, COLUMN_NAMES), sidecar, path)
        return None
    if _is_instance(source, "pandas", "DataFrame"):
        return None
    if isinstance(source, Sequence) and all(_is_instance(s, "networkx", "Graph") for s in source):
        return from_networkx(source)
    raise InputError(
        f"Cannot load a {type(source).__name__}. Give a dataset name, a path, a DataFrame or a "
        "list of NetworkX graphs."
    )


def _edge_list(source: Any, columns: Sequence[str] | None) -> EdgeList:
    is_file = isinstance(source, str | os.PathLike)
    rows = _read_table(Path(source), columns) if is_file else from_dataframe(source, columns)
    refuse_padded_twins(rows)
    return rows


def _read_table(path: Path, columns: Sequence[str] | None) -> EdgeList:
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
