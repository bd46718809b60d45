"""Edge lists whose values have types: Parquet files, DataFrames and NetworkX graphs."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tggbench.errors import InputError
from tggbench.graph import TemporalGraph
from tggbench.io.columns import Columns
from tggbench.io.edgelist import EdgeList, natural_key

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


def read_parquet(path: Path, columns: Columns) -> EdgeList:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            table = file.read()
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from error
    chosen = [table.column(i) for i in columns.in_header(str(path), table.column_names)]
    # Widening a float32 0.7 gives 0.69999999, which belongs to another bin.
    sources, targets, times = (
        _texts(column.to_numpy() if column.type == pyarrow.float32() else column.to_pylist())
        for column in chosen
    )
    return EdgeList(str(path), sources, targets, times)


def from_dataframe(frame: "pd.DataFrame", columns: Columns) -> EdgeList:
    name = "The DataFrame"
    positions = columns.in_header(name, [str(column) for column in frame.columns])
    sources, targets, times = (_series_texts(frame.iloc[:, i]) for i in positions)
    return EdgeList(name, sources, targets, times)


def from_networkx(snapshots: "Sequence[nx.Graph[Any]]") -> TemporalGraph:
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
    return TemporalGraph(events, node_ids=[str(n) for n in nodes], num_snapshots=len(snapshots))


def _series_texts(column: "pd.Series[Any]") -> list[str]:
    values = (column.astype("float32") if column.dtype == "float32[pyarrow]" else column).array
    return _texts(None if gap else value for value, gap in zip(values, column.isna(), strict=True))


def _texts(values: Iterable[object]) -> list[str]:
    return [_text(value) for value in values]


def _text(value: object) -> str:
    if isinstance(value, float | np.floating):
        # One missing value turns a column of integer ids into floats: 7.0 must still be 7.
        return "" if np.isnan(value) else str(int(value) if value.is_integer() else value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, date):
        return value.isoformat()
    return "" if value is None else str(value)
