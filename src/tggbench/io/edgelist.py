"""Rows of (source, target, time) as text, and how they become a graph."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np

from tggbench.arrays import Ints
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph
from tggbench.io.binning import Binning, bin_times
from tggbench.io.times import Times, parse_times

log = logging.getLogger(__name__)

SIDE_PREFIXES = ("src:", "dst:")
_DIGITS = re.compile(r"(\d+)", re.ASCII)


@dataclass(frozen=True)
class EdgeList:
    """Three columns of equal length. ``lines`` gives each row's line in its file, if it has one."""

    name: str
    sources: Sequence[str]
    targets: Sequence[str]
    time_texts: Sequence[str]
    lines: Sequence[int] | None = None

    def __post_init__(self) -> None:
        columns = {"source": self.sources, "target": self.targets, "time": self.time_texts}
        for role, column in columns.items():
            if "" in column:
                raise InputError(
                    f"{self.place(column.index(''))}: the {role} is missing. "
                    "Fill it in or remove the row."
                )

    def __len__(self) -> int:
        return len(self.sources)

    def place(self, row: int) -> str:
        position = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        return f"{self.name}, {position}"

    @cached_property
    def times(self) -> Times:
        return parse_times(self.time_texts, self.place)

    @property
    def columns_share_ids(self) -> bool:
        return not set(self.sources).isdisjoint(self.targets)

    def check_lookalike_ids(self) -> None:
        """Ids are kept exactly, so a stray space or a float column would split a node in two."""
        spelling: dict[str, str] = {}
        for column in (self.sources, self.targets):
            for node in dict.fromkeys(column):
                twin = spelling.setdefault(node.strip(), node)
                if twin != node:
                    raise InputError(
                        f"{self.place(column.index(node))}: the ids {node!r} and {twin!r} differ "
                        "only by spaces. Remove the spaces, or rename one of them."
                    )
        alike: dict[str, str] = {}
        for node in spelling:
            twin = alike.setdefault(normalize("NFKC", node).casefold().removesuffix(".0"), node)
            if twin != node:
                log.warning("%s: ids are exact text, so %a and %a differ.", self.name, twin, node)
                break

    def with_side_prefixes(self) -> "EdgeList":
        """Keep user 1 and item 1 apart, as ``src:1`` and ``dst:1``."""
        sources = [SIDE_PREFIXES[0] + node for node in self.sources]
        targets = [SIDE_PREFIXES[1] + node for node in self.targets]
        return EdgeList(self.name, sources, targets, self.time_texts, self.lines)

    def node_ids(self, isolated: Iterable[str] = ()) -> list[str]:
        """The ids in natural order, so that the order of the rows does not matter."""
        return sorted({*self.sources, *self.targets, *isolated}, key=natural_key)

    def events(self, node_ids: Sequence[str], snapshots: Ints) -> Ints:
        position = {node: index for index, node in enumerate(node_ids)}
        ends = [[position[node] for node in column] for column in (self.sources, self.targets)]
        return np.column_stack([*np.array(ends, dtype=np.int64), snapshots])

    def to_graph(
        self,
        binning: Binning,
        *,
        bipartite: bool = False,
        isolated: Iterable[str] = (),
        label_of: Callable[[str], str | None] | None = None,
    ) -> TemporalGraph:
        if not self:
            raise InputError(f"{self.name} has no rows of data.")
        rows = self.with_side_prefixes() if bipartite and self.columns_share_ids else self
        ids = rows.node_ids(isolated)
        is_edge = np.array([u != v for u, v in zip(rows.sources, rows.targets, strict=True)])
        snapshots, bins = bin_times(self.times, binning, is_edge)
        targets = set(rows.targets)
        return TemporalGraph(
            rows.events(ids, snapshots),
            node_ids=ids,
            num_snapshots=bins.num_snapshots,
            labels=[label_of(node) for node in ids] if label_of else None,
            sides=[node in targets for node in ids] if bipartite else None,
            bins=bins,
        )


def has_side_prefixes(graph: TemporalGraph) -> bool:
    """Whether every id is its side's prefix and then an id of the user's."""
    return graph.sides is not None and all(
        node.startswith(SIDE_PREFIXES[side]) and node not in SIDE_PREFIXES
        for node, side in zip(graph.node_ids, graph.sides.tolist(), strict=True)
    )


def natural_key(text: str) -> tuple[list[Any], str]:
    """Order text as people do.

    >>> sorted(["ant10", "7", "ant9", "007", "10"], key=natural_key)
    ['007', '7', '10', 'ant9', 'ant10']
    """
    parts: list[Any] = _DIGITS.split(text)
    parts[1::2] = [(len(digits.lstrip("0")), digits.lstrip("0")) for digits in parts[1::2]]
    return parts, text
