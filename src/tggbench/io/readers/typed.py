"""Tables whose values have types: Parquet files, DataFrames and lists of attributed edges."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tggbench.errors import InputError
from tggbench.io.parsing.text_table import SAMPLE_ROWS, Cells, Table
from tggbench.io.parsing.texts import Packed, Rounded, busy
from tggbench.io.readers.packing import File, check_size

if TYPE_CHECKING:
    import pandas as pd

Edge = tuple[object, object, Mapping[Any, object]]
_BYTES_PER_CELL = 8


@contextmanager
def parquet_table(file: File) -> Iterator[Table]:
    import pyarrow
    import pyarrow.parquet

    try:
        with file.open() as stream:
            about = pyarrow.parquet.read_metadata(stream)
            groups = [about.row_group(i) for i in range(about.num_row_groups)]
            unpacked = sum(g.total_byte_size + g.num_rows * _BYTES_PER_CELL for g in groups)
            check_size(file.name, unpacked, stream.seek(0, 2))
            # As dictionaries, so that a long text is held once however often it is repeated.
            every = list(range(about.num_columns))
            with pyarrow.parquet.ParquetFile(stream, read_dictionary=every) as parquet:
                table = parquet.read(use_threads=False)
            table.validate(full=True)
        yield _table(file.name, table.column_names, lambda i: _arrow_texts(table[i]), len(table))
    except InputError:
        raise
    except (pyarrow.ArrowException, ValueError, OverflowError, LookupError) as error:
        raise InputError(f"Cannot read {file.name} as Parquet: {error}") from error


def frame_table(frame: "pd.DataFrame", name: str = "The DataFrame") -> Table:
    """A named index counts as further columns, as it does in Parquet."""
    columns = [frame.iloc[:, i] for i in range(frame.shape[1])]
    levels = [level for level in frame.index.names if level not in (None, *frame.columns)]
    columns += [frame.index.get_level_values(str(level)).to_series() for level in levels]
    header = [str(column) for column in (*frame.columns, *levels)]
    table = _table(name, header, lambda i: _series_texts(columns[i]), len(frame))
    if header != list(map(str, range(len(header)))) or frame.empty:
        return table
    first = [_series_texts(column.iloc[:SAMPLE_ROWS]) for column in columns]
    return replace(table, header=None, sample=[list(row) for row in zip(*first, strict=True)])


def edge_table(name: str, edges: Sequence[Edge], nodes: Iterable[object], directed: bool) -> Table:
    """The columns are ``source``, ``target`` and the edges' attributes."""
    keys = list(dict.fromkeys(key for _, _, attributes in edges for key in attributes))

    def column(i: int) -> list[str]:
        return texts(edge[i] if i < 2 else edge[2].get(keys[i - 2]) for edge in edges)

    table = _table(name, ["source", "target", *map(str, keys)], column, len(edges))
    return replace(table, unit="edge", nodes=texts(nodes), directed=directed)


def texts(values: Iterable[object]) -> list[str]:
    return [text_of(value) for value in values]


def text_of(value: object) -> str:
    if isinstance(value, float | np.floating):
        # One missing value turns a column of integer ids into floats: 7.0 must still be 7.
        if not value.is_integer():
            return "" if np.isnan(value) else str(value)
        whole = int(value)
        is_exact = abs(whole) < 2**11 or abs(whole) < 2 ** (np.finfo(type(value)).nmant + 1)
        return str(whole) if is_exact else Rounded(whole)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, date):
        return value.isoformat()
    return "" if value is None else str(value)


def _table(
    name: str, header: list[str], column: Callable[[int], Sequence[str]], rows: int
) -> Table:
    def take(positions: Sequence[int], _: int | None) -> Cells:
        with busy(f"Reading {name}", rows):
            return Cells([column(i) for i in positions], range(1, rows + 1))

    return Table(name, header, [], take)


def _arrow_texts(column: Any) -> Sequence[str]:
    import pyarrow

    kinds = pyarrow.types
    if kinds.is_timestamp(column.type):
        # By way of Arrow's text, since Python's dates have no nanoseconds.
        in_utc = partial(pyarrow.timestamp, tz=column.type.tz and "UTC")
        column = column.cast(in_utc(column.type.unit))
        with suppress(pyarrow.ArrowInvalid):
            column = column.cast(in_utc("us"))  # six decimals are parsed much faster than nine
    if any(is_a(column.type) for is_a in (kinds.is_timestamp, kinds.is_integer, kinds.is_decimal)):
        return Packed(column.cast(pyarrow.string()).fill_null(""))
    cells: list[str] = []
    for chunk in column.chunks:
        if kinds.is_dictionary(chunk.type):
            distinct = [*_arrow_texts(pyarrow.chunked_array([chunk.dictionary])), ""]
            codes = chunk.indices.cast("int64").fill_null(-1).to_numpy()
            cells += np.array(distinct, dtype=object)[codes].tolist()
        elif chunk.type == pyarrow.float32():
            # Widening a float32 0.7 gives 0.69999999, which belongs to another bin.
            cells += texts(chunk.to_numpy(zero_copy_only=False))
        else:
            cells += texts(chunk.to_pylist())
    return cells


def _series_texts(column: "pd.Series[Any]") -> list[str]:
    values = (column.astype("float32") if column.dtype == "float32[pyarrow]" else column).array
    return texts(None if gap else value for value, gap in zip(values, column.isna(), strict=True))
