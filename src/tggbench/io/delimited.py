"""Delimited text whose columns are known, as in the recipes of named datasets."""

from collections.abc import Iterable
from pathlib import Path

from tggbench.io.columns import Columns
from tggbench.io.edgelist import EdgeList
from tggbench.io.edges import edges_of
from tggbench.io.options import Options
from tggbench.io.readers.sources import read_edges
from tggbench.io.readers.text import parse_table


def read_delimited(path: Path, columns: Columns) -> EdgeList:
    return read_edges(path, Options(columns))


def parse_delimited(name: str, text: Iterable[str], columns: Columns) -> EdgeList:
    return edges_of(parse_table(name, iter(text), columns), Options(columns))
