"""Rows of (source, target, time) as text, and how they become a graph."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np

from tggbench.arrays import Floats, Ints, Mask
from tggbench.bins import Bins
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph
from tggbench.io.parsing.binning import Binning, bin_times, binning_of_moments, without_empty_bins
from tggbench.io.parsing.times import Spelling, Times, parse_times
from tggbench.io.storage.spreadsheets import SPREADSHEET_ERROR

log = logging.getLogger(__name__)

SIDE_PREFIXES = ("src:", "dst:")
MAX_SPELL_EDGES = 20_000_000
_DIGITS = re.compile(r"(\d+)", re.ASCII)
_SPOILED_ID = re.compile(rf"\d[.,]\d+E\+\d\d|{SPREADSHEET_ERROR}", re.ASCII)
_ESCAPED_ID = re.compile("'[-=+@]")


@dataclass(frozen=True, eq=False)
class EdgeList:
    """Three columns of equal length. ``lines`` gives each row's line in its file, if it has one."""

    name: str
    sources: Sequence[str]
    targets: Sequence[str]
    time_texts: Sequence[str]
    lines: Sequence[int] | None = None
    unit: str = "line"
    files: Sequence[str] | None = None
    """The file of each row, if there are several."""
    spelling: Spelling = field(default_factory=Spelling)
    until: Sequence[str] = ()
    """The last time of each row, if rows are spells."""
    moments: Sequence[str] = ()
    """The times of the source's own snapshots, with an edge or not."""
    nodes: Sequence[str] = ()
    """Those that the source declares, with an edge or not."""
    weights: Floats | None = None
    bipartite: bool = False
    directed: bool | None = None
    notes: Sequence[str] = ()
    """Sentences on how the source was read."""
    delimiter: str = ""
    has_header: bool = True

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
        if row >= len(self) + len(self.until):
            return self.name
        row %= len(self)
        position = f"row {row + 1}" if self.lines is None else f"{self.unit} {self.lines[row]}"
        return f"{self.name if self.files is None else self.files[row]}, {position}"

    @property
    def all_time_texts(self) -> list[str]:
        return [*self.time_texts, *self.until, *self.moments]

    @cached_property
    def times(self) -> Times:
        return parse_times(self.all_time_texts, self.place, self.spelling)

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
        if twins := lookalikes(spelling):
            log.warning("%s: ids are exact text, so %a and %a differ.", self.name, *twins)
        if spoiled := next(filter(_SPOILED_ID.fullmatch, spelling), None):
            log.warning("%s: a spreadsheet seems to have spoiled ids, as %r.", self.name, spoiled)
        if escaped := next(filter(_ESCAPED_ID.match, spelling), None):
            log.warning("%s has no sidecar, so the id %a keeps its apostrophe.", self.name, escaped)

    def announce(self, times: Times | None) -> None:
        """Say in one notice how the source was read."""
        notes = [*self.notes, times.note if times else ""]
        if not self.bipartite and self._has_direction(is_worth_a_notice=any(notes)):
            notes.append("Direction is ignored.")
        if any(notes):
            log.warning("%s: %s", self.name, " ".join(filter(None, notes)))

    def _has_direction(self, *, is_worth_a_notice: bool) -> bool:
        if self.directed is not None:
            return self.directed
        if is_worth_a_notice:
            return True
        pairs = set(zip(self.sources, self.targets, strict=True))
        return any(u != v and (v, u) in pairs for u, v in pairs)

    def with_side_prefixes(self) -> "EdgeList":
        """Keep user 1 and item 1 apart, as ``src:1`` and ``dst:1``."""
        unlinked = set(self.nodes).difference(self.sources, self.targets)
        return replace(
            self,
            sources=[SIDE_PREFIXES[0] + node for node in self.sources],
            targets=[SIDE_PREFIXES[1] + node for node in self.targets],
            nodes=[SIDE_PREFIXES[0] + node for node in unlinked],
        )

    def node_ids(self, isolated: Iterable[str] = ()) -> list[str]:
        """The ids in natural order, so that the order of the rows does not matter."""
        return sorted({*self.sources, *self.targets, *self.nodes, *isolated}, key=natural_key)

    def events(self, node_ids: Sequence[str], snapshots: Ints) -> Ints:
        """``snapshots`` has one for each of ``times``. A spell gives a row in all it spans."""
        position = {node: index for index, node in enumerate(node_ids)}
        ends = [[position[node] for node in column] for column in (self.sources, self.targets)]
        rows, snapshots = self._spread(snapshots)
        return np.column_stack([*np.array(ends, dtype=np.int64)[:, rows], snapshots])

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
        bipartite = bipartite or self.bipartite
        rows = self.with_side_prefixes() if bipartite and self.columns_share_ids else self
        ids = rows.node_ids(isolated)
        is_edge = np.array([u != v for u, v in zip(rows.sources, rows.targets, strict=True)])
        snapshots, bins = self._binned(binning, is_edge)
        events = rows.events(ids, snapshots)
        weights = None if self.weights is None else self.weights[self._spread(snapshots)[0]]
        if weights is not None and binning.drop_empty:
            # A self loop in a dropped bin is filed under the next, which must not get its weight.
            times = self.times
            own = events[:, 2] if self.until else bins.locate(times.ticks, times.scale)[times.codes]
            own = own[: len(events)]
            weights = np.where(np.isin(own, own[events[:, 0] != events[:, 1]]), weights, 0)
        if self.until and binning.drop_empty:
            events, bins = without_empty_bins(events, bins)
        targets = set(rows.targets)
        return TemporalGraph(
            events,
            node_ids=ids,
            num_snapshots=bins.num_snapshots,
            weights=weights,
            labels=[label_of(node) for node in ids] if label_of else None,
            sides=[node in targets for node in ids] if bipartite else None,
            bins=bins,
        )

    def _binned(self, binning: Binning, is_edge: Mask) -> tuple[Ints, Bins]:
        others = len(self.until) + len(self.moments)
        keeps_a_bin = np.concatenate([is_edge, np.full(others, not binning.drop_empty)])
        if self.moments and not binning.sets_width:
            own = binning_of_moments(self.times)
            binning = replace(own, drop_empty=own.drop_empty or binning.drop_empty)
        # Which bins a spell fills is known only once it is spread.
        binning = replace(binning, drop_empty=False) if self.until else binning
        return bin_times(self.times, binning, keeps_a_bin)

    def _spread(self, snapshots: Ints) -> tuple[Ints, Ints]:
        """The row and the snapshot of each event."""
        rows, firsts = np.arange(len(self)), snapshots[: len(self)]
        if not self.until:
            return rows, firsts
        lengths = snapshots[len(self) : 2 * len(self)] - firsts + 1
        if lengths.sum() > MAX_SPELL_EDGES:
            raise InputError(
                f"{self.name}: the spells would make {lengths.sum():,} edges, and the limit is "
                f"{MAX_SPELL_EDGES:,}. Choose a wider --bin."
            )
        shifts = firsts - (np.cumsum(lengths) - lengths)
        return np.repeat(rows, lengths), np.arange(lengths.sum()) + np.repeat(shifts, lengths)


def has_side_prefixes(graph: TemporalGraph) -> bool:
    """Whether every id is its side's prefix and then an id of the user's."""
    return graph.sides is not None and all(
        node.startswith(SIDE_PREFIXES[side]) and node not in SIDE_PREFIXES
        for node, side in zip(graph.node_ids, graph.sides.tolist(), strict=True)
    )


def lookalikes(texts: Iterable[str]) -> tuple[str, str] | None:
    """The first two texts that a person would take for one."""
    alike: dict[str, str] = {}
    for text in texts:
        key = normalize("NFKC", text).casefold().removesuffix(".0").removesuffix(".")
        if (twin := alike.setdefault(key, text)) != text:
            return twin, text
    return None


def natural_key(text: str) -> tuple[list[Any], str]:
    """Order text as people do.

    >>> sorted(["ant10", "7", "ant9", "007", "10"], key=natural_key)
    ['007', '7', '10', 'ant9', 'ant10']
    """
    parts: list[Any] = _DIGITS.split(text)
    parts[1::2] = [(len(digits.lstrip("0")), digits.lstrip("0")) for digits in parts[1::2]]
    return parts, text
