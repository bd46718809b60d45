"""The full list of nodes, given from outside the data."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np

from tggbench.errors import InputError
from tggbench.graph import TemporalGraph, with_nodes_at
from tggbench.io.parsing import names
from tggbench.io.parsing.edges import place_of
from tggbench.io.parsing.ids import SIDE_PREFIXES, has_side_prefixes, matches, natural_order, tidied
from tggbench.io.parsing.nodes import open_side_table
from tggbench.io.parsing.numbers import parse_number
from tggbench.io.parsing.options import Options
from tggbench.io.parsing.spellings import spelling_key
from tggbench.io.parsing.strays import MAX_STRAY_LINES, stray_rows
from tggbench.io.parsing.texts import refuse_rounded
from tggbench.io.readers.objects import is_instance
from tggbench.io.readers.typed import texts

log = logging.getLogger(__name__)

_SIDE_OF = dict.fromkeys(("0", "src", "source", "from", "user"), 0)
_SIDE_OF |= dict.fromkeys(("1", "dst", "target", "to", "item"), 1)


@dataclass(frozen=True)
class Roster:
    name: str
    members: list[tuple[str, int | None]]
    """Each node's id and side, once."""
    doubts: Mapping[str, str] = field(default_factory=dict)
    """For each id that may be a title or a footer, where it is and why."""

    @property
    def has_sides(self) -> bool:
        return self.members[0][1] is not None

    @property
    def sides_share_ids(self) -> bool:
        return len({node for node, _ in self.members}) < len(self.members)


class _Lines:
    """What a roster's table looks like. It may have one column, and any text is an id."""

    min_width = 1

    def is_header(self, cells: Sequence[str]) -> bool:
        return bool(names.usual_members(cells) or _side_columns(cells))

    def is_data(self, cells: Sequence[str]) -> bool:
        return not self.is_header(cells)


def read_roster(source: Any, options: Options) -> Roster:
    """From a table, a collection of ids, or a mapping from each id to its side."""
    name, sides = "The roster", None
    doubts: dict[str, str] = {}
    if isinstance(source, str | os.PathLike) or is_instance(source, "pandas", "DataFrame"):
        name, ids, sides, doubts = _from_table(source, options)
    elif isinstance(source, Iterable):
        ids = texts(source)
        sides = texts(source.values()) if isinstance(source, Mapping) else None
    else:
        raise InputError("The roster must be a path, a DataFrame or a list of ids.")
    refuse_rounded(ids, lambda _: name)
    if not ids or "" in ids:
        raise InputError(f"{name} must list the nodes, with an id in each row.")
    if sides is None:
        return Roster(name, [(node, None) for node in dict.fromkeys(ids)], doubts)
    numbers = {side: _side(side) for side in dict.fromkeys(sides)}
    if odd := [side for side, number in numbers.items() if number is None]:
        raise InputError(
            f"{name}: a side is 0 or source, or else 1 or target, but that of "
            f"{ids[sides.index(odd[0])]!r} is {odd[0]!r}."
        )
    members = dict.fromkeys(zip(ids, map(numbers.get, sides), strict=True))
    return Roster(name, list(members), doubts)


def on_roster(graph: TemporalGraph, roster: Roster) -> TemporalGraph:
    """The graph over the roster's nodes, whose ids, order and sides owe nothing to its edges."""
    prefixes = SIDE_PREFIXES if roster.sides_share_ids else ("", "")
    ids = [prefixes[side or 0] + node for node, side in roster.members]
    order = natural_order(ids)
    members = [roster.members[index] for index in order]
    positions = _positions(graph, roster, members)
    is_listed = positions >= 0
    _refuse_strays(roster, (members[place][0] for place in positions[is_listed]))
    if unlisted := int((~is_listed).sum()):
        log.warning(
            "%s: nodes left out, which it lacks and have no edge: %d.", roster.name, unlisted
        )
    old = np.full(len(ids), -1)
    old[positions[is_listed]] = np.flatnonzero(is_listed)
    if graph.features is not None and old.min() < 0:
        raise InputError(
            f"{roster.name}: the graph has no features for {members[old.argmin()][0]!r}, and "
            "features are never made up."
        )
    return with_nodes_at(
        graph,
        positions,
        node_ids=[ids[index] for index in order],
        sides=[side for _, side in members] if roster.has_sides else None,
        labels=graph.labels and [None if node < 0 else graph.labels[node] for node in old],
        features=None if graph.features is None else graph.features[:, old],
        counts=graph.counts,
        info=graph.info,
    )


def _refuse_strays(roster: Roster, nodes: Iterable[str]) -> None:
    """An odd line is surely a node only if the data have it too."""
    known = set(nodes) if roster.doubts else set()
    if doubt := next((why for node, why in roster.doubts.items() if node not in known), None):
        raise InputError(
            f"{doubt}, and is in no edge, so it may be no node. Remove the line. If it is a node, "
            "move it to the middle of the list."
        )


def _positions(graph: TemporalGraph, roster: Roster, members: list[tuple[str, int | None]]) -> Any:
    """Each node's place among ``members``, or -1 for one that is in no row."""
    if graph.sides is not None and not roster.has_sides:
        raise InputError(f"The graph is bipartite, so {roster.name} needs a column 'side'.")
    if graph.sides is None and roster.sides_share_ids:
        raise InputError(f"{roster.name} has an id on both sides, but the graph is not bipartite.")
    ids = [node[4:] for node in graph.node_ids] if has_side_prefixes(graph) else graph.node_ids
    # Two nodes of the graph never become one.
    present, found = set(ids), matches(ids, {node for node, _ in members})
    one_each = {listed: node for node, listed in found.items() if listed not in present}
    meant = {node: listed for listed, node in one_each.items()}
    if meant:
        log.warning(
            "%s: ids that it has but for spaces or Unicode form: %d, such as %a.",
            roster.name,
            len(meant),
            next(iter(meant)),
        )
        ids = [meant.get(node, node) for node in ids]
    sides = [None] * len(ids) if graph.sides is None else graph.sides.tolist()
    place = {(n, None if graph.sides is None else side): i for i, (n, side) in enumerate(members)}
    positions = np.array([place.get(node, -1) for node in zip(ids, sides, strict=True)], np.int64)
    named = graph.events[:, :2]
    if graph.interactions is not None:
        named = np.concatenate([graph.interactions.sources, graph.interactions.targets])
    elif graph.flows is not None:
        named = graph.flows.events[:, :2]
    if len(strangers := np.unique(named[positions[named] < 0])):
        node, side = ids[strangers[0]], sides[strangers[0]]
        key = spelling_key(node)
        alike = next((own for own, _ in members if own != node and spelling_key(own) == key), None)
        raise InputError(
            f"{roster.name} lacks {node!r}{f' on side {side}' * (side is not None)}, which is in "
            f"an edge; it lacks {len(strangers):,} such nodes. Ids are exact text"
            f"{f', so its {alike!a} differs' * bool(alike)}. Add them, or remove their rows."
        )
    return positions


def _from_table(
    source: Any, options: Options
) -> tuple[str, list[str], list[str] | None, dict[str, str]]:
    with open_side_table(source, "nodes", _Lines(), options) as table:
        cells = table.take(range(table.width), None)
    header, columns = table.header or [], [list(column) for column in cells.columns]
    notes = [*table.notes, *cells.notes]
    if not _Lines().is_header(header):
        header, columns = _below_titles(header, columns, notes)
    table, side_columns = replace(table, header=header or None), _side_columns(header)
    others = [i for i in range(table.width) if i not in (*side_columns, *names.unnamed(header))]
    key = (names.usual_members(header) or others or [0])[0]
    refuse_rounded(columns[key], lambda _: table.name)
    if not header and table.width == 2 and None not in map(_side, columns[1]):
        side_columns = [1]
    tidy = tidied(written := list(dict.fromkeys(columns[key])))
    ids = [tidy.get(node, node) for node in columns[key]]
    if merged := len(written) - len(set(ids)):
        notes.append(f"Ids that repeat another but for spaces or Unicode form: {merged}.")
    above = len(cells.columns[key]) - len(ids)
    strays = {}
    if isinstance(source, str | os.PathLike):
        lines = list(range(len(ids)) if cells.lines is None else cells.lines[above:])
        strays = stray_rows(ids, lines, has_header=bool(header))
        heading = header[key].strip() if header else None
        strays |= {row: "repeats the header" for row, node in enumerate(ids) if node == heading}
    doubts = {
        ids[row]: f"{place_of(table, cells, above + row)}: {ids[row]!r} {why}"
        for row, why in sorted(strays.items())
    }
    taken = f"{table.title(key)!r} as {len(set(ids)):,} nodes"
    taken += f", from {ids[0]!r} to {ids[-1]!r}" if ids else ""
    taken += f", and {table.title(side_columns[0])!r} as their sides" if side_columns else ""
    log.warning("%s: %s", table.name, " ".join([f"reading {taken}.", *notes]))
    return table.name, ids, columns[side_columns[0]] if side_columns else None, doubts


def _below_titles(
    header: list[str], columns: list[list[str]], notes: list[str]
) -> tuple[list[str], list[list[str]]]:
    """The header and the rows, since in so narrow a table a title looks like a row."""
    opening = [list(row) for row in islice(zip(*columns, strict=True), MAX_STRAY_LINES + 1)]
    found = [i for i, row in enumerate(opening) if _Lines().is_header(row)]
    has_digits = [any(map(str.isdigit, node)) for node in columns[0]]
    if not (found or header) and len(opening) > 1 and not has_digits[0] and all(has_digits[1:]):
        found = [0]
    if not found:
        return header, columns
    notes.append(f"{opening[found[0]]} is taken as the header; all above it is left out.")
    return opening[found[0]], [column[found[0] + 1 :] for column in columns]


def _side(text: str) -> int | None:
    number = parse_number(text)
    return _SIDE_OF.get(text.strip().lower() if number is None else str(number))


def _side_columns(header: Sequence[str]) -> list[int]:
    return [i for i, name in enumerate(header) if names.squashed(name) in ("side", "bipartite")]
