"""The full list of nodes, given from outside the data."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tggbench.errors import InputError
from tggbench.graph import TemporalGraph, with_nodes_at
from tggbench.io.parsing import names
from tggbench.io.parsing.edges import place_of
from tggbench.io.parsing.ids import SIDE_PREFIXES, has_side_prefixes, natural_order
from tggbench.io.parsing.nodes import open_side_table
from tggbench.io.parsing.options import Options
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
    if isinstance(source, str | os.PathLike) or is_instance(source, "pandas", "DataFrame"):
        name, ids, sides = _from_table(source, options)
    elif isinstance(source, Iterable):
        ids = texts(source)
        sides = texts(source.values()) if isinstance(source, Mapping) else None
    else:
        raise InputError("The roster must be a path, a DataFrame or a list of ids.")
    refuse_rounded(ids, lambda _: name)
    if not ids or "" in ids:
        raise InputError(f"{name} must list the nodes, with an id in each row.")
    if sides is None:
        return Roster(name, [(node, None) for node in dict.fromkeys(ids)])
    if odd := [side for side in sides if side.strip().lower() not in _SIDE_OF]:
        raise InputError(f"{name}: a side is 0 or source, or else 1 or target, not {odd[0]!r}.")
    numbers = (_SIDE_OF[side.strip().lower()] for side in sides)
    return Roster(name, list(dict.fromkeys(zip(ids, numbers, strict=True))))


def on_roster(graph: TemporalGraph, roster: Roster) -> TemporalGraph:
    """The graph over the roster's nodes, whose ids, order and sides owe nothing to its edges."""
    prefixes = SIDE_PREFIXES if roster.sides_share_ids else ("", "")
    ids = [prefixes[side or 0] + node for node, side in roster.members]
    order = natural_order(ids)
    members = [roster.members[index] for index in order]
    positions = _positions(graph, roster, members)
    is_listed = positions >= 0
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


def _positions(graph: TemporalGraph, roster: Roster, members: list[tuple[str, int | None]]) -> Any:
    """Each node's place among ``members``, or -1 for one that is in no row."""
    if graph.sides is not None and not roster.has_sides:
        raise InputError(f"The graph is bipartite, so {roster.name} needs a column 'side'.")
    if graph.sides is None and roster.sides_share_ids:
        raise InputError(f"{roster.name} has an id on both sides, but the graph is not bipartite.")
    ids = [node[4:] for node in graph.node_ids] if has_side_prefixes(graph) else graph.node_ids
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
        raise InputError(
            f"{roster.name} lacks {node!r}{f' on side {side}' * (side is not None)}, which is in "
            f"an edge; it lacks {len(strangers):,} such nodes. Ids are exact text. Add them, or "
            "remove their rows."
        )
    return positions


def _from_table(source: Any, options: Options) -> tuple[str, list[str], list[str] | None]:
    with open_side_table(source, "nodes", _Lines(), options) as table:
        cells = table.take(range(table.width), None)
    header, columns = table.header or [], [list(column) for column in cells.columns]
    side_columns = _side_columns(header)
    others = [i for i in range(table.width) if i not in (*side_columns, *names.unnamed(header))]
    key = (names.usual_members(header) or others or [0])[0]
    ids = columns[key]
    refuse_rounded(ids, lambda row: place_of(table, cells, row))
    notes = [*table.notes, *cells.notes]
    if (
        not header
        and len(ids) > 1
        and _has_no_digit(ids[0])
        and not any(map(_has_no_digit, ids[1:]))
    ):
        notes.append(f"{ids[0]!r} is taken as a heading.")
        columns = [column[1:] for column in columns]
    if not header and table.width == 2 and {cell.lower() for cell in columns[1]} <= _SIDE_OF.keys():
        side_columns = [1]
    ids = [node.strip() or node for node in columns[key]]
    taken = f"{table.title(key)!r} as the nodes{f', from {ids[0]!r}' if ids else ''}"
    taken += f", and {table.title(side_columns[0])!r} as their sides" if side_columns else ""
    log.warning("%s: %s", table.name, " ".join([f"reading {taken}.", *notes]))
    return table.name, ids, columns[side_columns[0]] if side_columns else None


def _side_columns(header: Sequence[str]) -> list[int]:
    return [i for i, name in enumerate(header) if names.squashed(name) in ("side", "bipartite")]


def _has_no_digit(text: str) -> bool:
    return not any(map(str.isdigit, text))
