"""Rows of (source, target, time) as text, and how they become a graph."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import compress
from typing import Any, cast

import numpy as np

from tggbench.arrays import Ints, Mask
from tggbench.bins import Bins
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph
from tggbench.interactions import Interactions
from tggbench.io.parsing.amounts import as_floats, as_units
from tggbench.io.parsing.binning import Binning, bin_times, binning_of_moments, without_empty_bins
from tggbench.io.parsing.ids import EXPONENT, SIDE_PREFIXES, lookalikes, natural_order, tidied
from tggbench.io.parsing.missing import PLACEHOLDERS
from tggbench.io.parsing.text_table import Lines
from tggbench.io.parsing.texts import Coded, busy, chained, coded
from tggbench.io.parsing.ticks import ticks_of
from tggbench.io.parsing.times import Spelling, Times, parse_times
from tggbench.io.storage.spreadsheets import SPREADSHEET_ERROR

log = logging.getLogger(__name__)

MAX_SPELL_EDGES = 20_000_000
_SPOILED_ID = re.compile(rf"{EXPONENT.pattern}|\d{{16,}}\.0|{SPREADSHEET_ERROR}", re.ASCII)
_WHOLE_FLOAT = re.compile(r"-?\d{1,15}\.0", re.ASCII)
_ESCAPED_ID = re.compile("'[-=+@]")


@dataclass(frozen=True, eq=False)
class EdgeList:
    """Three columns of equal length. ``lines`` gives each row's line in its file, if it has one."""

    name: str
    sources: Sequence[str]
    targets: Sequence[str]
    time_texts: Sequence[str]
    lines: Lines | None = None
    unit: str = "line"
    files: Sequence[str] | None = None
    """The file of each row, if there are several."""
    spelling: Spelling = field(default_factory=Spelling)
    until: Sequence[str] = ()
    """The last time of each row, if rows are spells."""
    ends_are_settled: bool = False
    """The user has said whether spells include their ends."""
    moments: Sequence[str] = ()
    """The times of the source's own snapshots, with an edge or not."""
    nodes: Sequence[str] = ()
    """Those that the source declares, with an edge or not."""
    weights: Sequence[str] | None = None
    """As ``plain_numbers`` gives them, so that they keep every digit."""
    bipartite: bool = False
    directed: bool | None = None
    notes: Sequence[str] = ()
    """Sentences on how the source was read."""
    delimiter: str = ""
    has_header: bool = True
    unread: Sequence[str] = ()
    """The names of the source's other columns."""

    def __post_init__(self) -> None:
        shared = [getattr(column, "distinct", None) for column in (self.sources, self.targets)]
        if shared[0] is None or shared[0] is not shared[1]:
            sources, targets = coded(self.sources, self.targets)
            vars(self).update(sources=sources, targets=targets)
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
    def all_time_texts(self) -> Sequence[str]:
        return chained([self.time_texts, self.until, self.moments])

    @property
    def ends(self) -> tuple[Coded, Coded]:
        """The sources and the targets, over one list of ids."""
        return cast(Coded, self.sources), cast(Coded, self.targets)

    @cached_property
    def times(self) -> Times:
        return parse_times(self.all_time_texts, self.place, self.spelling)

    @property
    def has_spells(self) -> bool:
        return bool(self.until) and list(self.until) != list(self.time_texts)

    @property
    def columns_share_ids(self) -> bool:
        return bool((self.ends[0].used & self.ends[1].used).any())

    def in_zone(self, zone: str | None) -> "EdgeList":
        """With dates that name no zone taken in this one, unless the source declares its own."""
        if zone is None or self.spelling.zone is not None:
            return self
        return replace(self, spelling=replace(self.spelling, zone=zone))

    def without_float_ids(self) -> "EdgeList":
        """A data frame writes one column as 2.0 if it ever had a gap, while the other has 2."""
        ids = self.ends[0].distinct
        floats = {node for node in ids if node.endswith(".0") and _WHOLE_FLOAT.fullmatch(node)}
        if {node[:-2] for node in floats}.isdisjoint(ids):
            return self
        sources, targets = (set(compress(ids, column.used)) - PLACEHOLDERS for column in self.ends)
        if not (floats in (sources, targets) and floats.isdisjoint(sources & targets)):
            return self
        note = f"One column has its ids as floats, so {min(floats)} is read as {min(floats)[:-2]}."
        rows = self.with_ids(lambda node: node[:-2] if node in floats else node)
        return replace(rows, notes=[*self.notes, note])

    def with_tidy_ids(self, known: Iterable[str] = ()) -> "EdgeList":
        """Padding and Unicode forms make no new node, unless a row joins the two spellings.

        Ids that the source declares, and ``known`` ones, stay exact.
        """
        ids = self.ends[0].distinct
        if not (tidy := tidied(ids, {*self.nodes, *known})):
            return self
        sources, targets = self.ends
        ones, others = self.with_ids(lambda node: tidy.get(node, node)).ends
        apart = set(ones[(sources.codes != targets.codes) & (ones.codes == others.codes)])
        if not (tidy := {node: plain for node, plain in tidy.items() if plain not in apart}):
            return self
        rows = self.with_ids(lambda node: tidy.get(node, node))
        merged = len(ids) - len(rows.ends[0].distinct)
        log.warning(
            "%s: ids that are read without their padding, or in another Unicode form: %d, such as "
            "%a as %a.%s",
            self.name,
            len(tidy),
            *next(iter(tidy.items())),
            f" Spellings that so became one node with another: {merged}." * bool(merged),
        )
        return rows

    def check_lookalike_ids(self) -> None:
        """Ids are kept exactly, so a stray space or a float column would split a node in two."""
        spelling: dict[str, str] = {}
        for node in self.ends[0].distinct:
            if (twin := spelling.setdefault(node.strip(), node)) != node:
                column = self.sources if node in self.sources else self.targets
                raise InputError(
                    f"{self.place(column.index(node))}: the ids {node!r} and {twin!r} differ "
                    "only by spaces, yet may be two nodes. Remove the spaces, or rename one."
                )
        if twins := lookalikes(spelling):
            log.warning("%s: ids are exact text, so %a and %a differ.", self.name, *twins)
        if spoiled := next(filter(_SPOILED_ID.fullmatch, spelling), None):
            log.warning("%s: a spreadsheet seems to have spoiled ids, as %r.", self.name, spoiled)
        if escaped := next(filter(_ESCAPED_ID.match, spelling), None):
            log.warning("%s has no sidecar, so the id %a keeps its apostrophe.", self.name, escaped)

    def announce(self, times: Times | None, *, keep_rows: bool = False) -> None:
        """Say in one notice how the source was read."""
        notes = [*self.notes, times.note if times else ""]
        if keep_rows and self.directed is False:
            notes.append("Its edges have no direction, so each is kept as it is written.")
        elif not (keep_rows or self.bipartite) and self._has_direction(
            is_worth_a_notice=any(notes)
        ):
            notes.append("Direction is ignored.")
        if any(notes):
            log.warning("%s: %s", self.name, " ".join(filter(None, notes)))

    def _has_direction(self, *, is_worth_a_notice: bool) -> bool:
        if self.directed is not None:
            return self.directed
        if is_worth_a_notice:
            return True
        sources, targets = (column.codes for column in self.ends)
        pairs = np.minimum(sources, targets) << 31 | np.maximum(sources, targets)
        arcs = np.sort(2 * pairs + (sources < targets))  # tied keys are equal arcs
        return bool((arcs[1:] ^ arcs[:-1] == 1).any())

    def with_side_prefixes(self) -> "EdgeList":
        """Keep user 1 and item 1 apart, as ``src:1`` and ``dst:1``."""
        unlinked = set(self.nodes).difference(self.ends[0].distinct)
        sources, targets = (
            Coded([prefix + node for node in column.distinct], column.codes)
            for prefix, column in zip(SIDE_PREFIXES, self.ends, strict=True)
        )
        nodes = [SIDE_PREFIXES[0] + node for node in unlinked]
        return replace(self, sources=sources, targets=targets, nodes=nodes)

    def with_ids(self, rename: Callable[[str], str]) -> "EdgeList":
        ids = list(map(rename, self.ends[0].distinct))
        sources, targets = coded(*(Coded(ids, column.codes) for column in self.ends))
        return replace(self, sources=sources, targets=targets)

    def node_ids(self, isolated: Iterable[str] = ()) -> list[str]:
        """The ids in natural order, so that the order of the rows does not matter."""
        ids = self.ends[0].distinct
        if others := {*self.nodes, *isolated}:
            ids = [*ids, *others.difference(ids)]
        return [ids[node] for node in natural_order(ids)]

    def events(self, node_ids: Sequence[str], snapshots: Ints) -> Ints:
        """``snapshots`` has one for each of ``times``. A spell gives a row in all it spans."""
        position = dict(zip(node_ids, range(len(node_ids)), strict=True))
        nodes = np.array([position[node] for node in self.ends[0].distinct], dtype=np.int64)
        rows, snapshots = self._spread(snapshots)
        return np.column_stack([*(nodes[column.codes[rows]] for column in self.ends), snapshots])

    def interactions(
        self, sources: Ints, targets: Ints, ticks: Ints, resolution: Fraction
    ) -> Interactions:
        """The rows at these nodes and times, with their weights as exact amounts."""
        if self.has_spells:
            raise InputError(
                f"{self.name} has edges that last for spells, while an interaction has one time. "
                "Leave out --interactions."
            )
        amounts, decimals = (
            (None, 0) if self.weights is None else as_units(self.weights, self.place)
        )
        return Interactions(sources, targets, ticks, resolution, amounts, decimals)

    def to_graph(
        self,
        binning: Binning,
        *,
        bipartite: bool = False,
        isolated: Iterable[str] = (),
        label_of: Callable[[str], str | None] | None = None,
    ) -> TemporalGraph:
        if not self and binning.span is None:
            raise InputError(f"{self.name} has no rows of data.")
        with busy("Making the snapshots", len(self)):
            rows = self.in_zone(binning.zone)
            return rows._graph(binning, bipartite or self.bipartite, isolated, label_of)

    def _graph(
        self,
        binning: Binning,
        bipartite: bool,
        isolated: Iterable[str],
        label_of: Callable[[str], str | None] | None,
    ) -> TemporalGraph:
        rows = self.with_side_prefixes() if bipartite and self.columns_share_ids else self
        ids = rows.node_ids(isolated)
        snapshots, bins = self._binned(binning, rows.ends[0].codes != rows.ends[1].codes)
        events = rows.events(ids, snapshots)
        self.announce_touching_ends(self.times, bins)
        weights = None
        if self.weights is not None and not binning.keep_rows:
            weights = as_floats(self.weights)[self._spread(snapshots)[0]]
        if weights is not None and binning.drop_empty:
            # A self loop in a dropped bin is filed under the next, which must not get its weight.
            times = self.times
            own = events[:, 2] if self.until else bins.locate(times.ticks, times.scale)[times.codes]
            own = own[: len(events)]
            weights = np.where(np.isin(own, own[events[:, 0] != events[:, 1]]), weights, 0)
        if self.until and binning.drop_empty:
            events, bins = without_empty_bins(events, bins)
        fields: dict[str, Any] = {
            "node_ids": ids,
            "labels": [label_of(node) for node in ids] if label_of else None,
            "sides": np.bincount(events[:, 1], minlength=len(ids)) > 0 if bipartite else None,
        }
        if binning.keep_rows:
            ticks = ticks_of(self.name, self.times, events[: len(self), 2], bins)
            held = self.interactions(events[:, 0], events[:, 1], *ticks)
            return TemporalGraph.from_interactions(held, bins, **fields)
        length = bins.num_snapshots
        return TemporalGraph(events, num_snapshots=length, weights=weights, bins=bins, **fields)

    def _binned(self, binning: Binning, is_edge: Mask) -> tuple[Ints, Bins]:
        others = len(self.until) + len(self.moments)
        keeps_a_bin = np.concatenate([is_edge, np.full(others, not binning.drop_empty)])
        span = self._span(binning.span) if binning.span else None
        if self.moments and not (binning.sets_width or span):
            binning = binning_of_moments(self.times, binning)
        # Which bins a spell fills is known only once it is spread.
        binning = replace(binning, drop_empty=False) if self.until else binning
        return bin_times(self.times, binning, keeps_a_bin, span)

    def _span(self, ends: Sequence[str]) -> Times:
        """Parsed on its own, so that it means the same whatever the rows hold."""
        span, times = parse_times(ends, lambda _: "--span", self.spelling), self.times
        first, stop = span.ticks[span.codes]
        if first >= stop:
            raise InputError(f"--span must end after it starts, and {ends[1]} is not included.")
        if len(times.ticks) and times.dates != span.dates:
            kinds = ("numbers", "dates")
            raise InputError(
                f"{self.name}: its times are {kinds[times.dates]}, but --span gives "
                f"{kinds[span.dates]}. Write it as the data do, or settle both with --time-format."
            )
        is_outside = (
            Bins(span.first, span.last - span.first, 1).locate(times.ticks, times.scale) != 0
        )
        if len(rows := np.flatnonzero(is_outside[times.codes])):
            raise InputError(
                f"{self.place(rows[0])}: the time {self.all_time_texts[rows[0]]!r} is outside "
                f"--span, which starts at {ends[0]} and ends just before {ends[1]}. Widen the "
                f"span, or remove such rows, of which there are {len(rows):,}."
            )
        return span

    def announce_touching_ends(self, times: Times, bins: Bins) -> None:
        """Where each spell ends as the next window starts, its edge would be counted twice."""
        if not self.until or self.ends_are_settled:
            return
        starts, lasts = times.ticks[times.codes[: 2 * len(self)]].reshape(2, -1)
        if count := int(bins.begins_at(lasts[lasts > starts], times.scale).sum()):
            log.warning(
                "%s: spells that end just as a snapshot begins, and so are in it too: %d. "
                "--spell-ends open leaves their ends out.",
                self.name,
                count,
            )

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
