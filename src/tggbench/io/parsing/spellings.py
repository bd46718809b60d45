"""Real ids that another program has spelled in its own way.

A copy in which 7 became 7.0, or Ann became ANN, must not score as new data.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from unicodedata import category, normalize

import numpy as np

from tggbench.arrays import Ints, Mask
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph, side_zero_first
from tggbench.io.parsing.edgelist import EdgeList
from tggbench.io.parsing.ids import EXPONENT, SIDE_PREFIXES, has_side_prefixes
from tggbench.io.parsing.numbers import parse_number

log = logging.getLogger(__name__)

_WRAPPED = re.compile(r"""(?:(?:np\.\w+|tensor)\(|[\[(]|[b=]?['"])*(.+?)[\])'"]*""", re.DOTALL)
_UNSEEN = ("Mn", "Cc", "Cf", "Zs", "Zl", "Zp")
_EXACT_DIGITS = 15
_MAX_LOST_SHARE = 0.1


def spelling_key(text: str) -> str:
    """What is left of an id without case, accents, spaces, quotes and the form of a number.

    >>> {spelling_key(text) for text in ("1200", "01200", "1200.0", "1.2e3", "'1,200", "b'1200'")}
    {'1200'}
    """
    if not (text.isascii() and text.isalnum()):
        with suppress(UnicodeError):
            text = text.encode("cp1252").decode()  # UTF-8 that was opened as Windows-1252
        text = "".join(c for c in normalize("NFKD", text) if category(c) not in _UNSEEN)
        text = bare[1] if (bare := _WRAPPED.fullmatch(text)) else text
    if text.isdigit():
        return text.lstrip("0") or "0"
    if not text[:1].isalpha() and text[1:2] != "x":
        for decimal in ("point", "comma"):
            if (number := parse_number(text, decimal)) is not None:
                return str(number)
    return text.casefold()


def respelled(
    generated: TemporalGraph, original: TemporalGraph, name: str = "The generated graph"
) -> TemporalGraph:
    """The graph with the original's spelling of each id. No two of its nodes become one."""
    ids = generated.node_ids
    if ids == original.node_ids:
        return generated
    sides = generated.sides
    if sides is not None and has_side_prefixes(original) and not has_side_prefixes(generated):
        ids = tuple(SIDE_PREFIXES[side] + node for node, side in zip(ids, sides, strict=True))
    taken = set(ids)
    if taken.issubset(original.node_ids):
        return generated if ids is generated.node_ids else generated.with_fields(node_ids=ids)
    meant = Spellings(original).meant_by(ids, name)
    one_each = {real: node for node, real in reversed(meant.items()) if real not in taken}
    meant = {node: real for real, node in one_each.items()}
    _announce(name, meant)
    ids = tuple(meant.get(node, node) for node in ids)
    return generated if ids == generated.node_ids else generated.with_fields(node_ids=ids)


def respelled_rows(rows: EdgeList, original: TemporalGraph) -> EdgeList:
    """The rows with the original's spelling of each id, and with its two id spaces if it has."""
    spellings = Spellings(original)
    is_prefixed = rows.sources[0].startswith(SIDE_PREFIXES)
    if spellings.has_prefixes and not is_prefixed:
        turned = replace(rows, sources=rows.targets, targets=rows.sources)
        rows, turned = rows.with_side_prefixes(), turned.with_side_prefixes()
        if 2 * spellings.new_pairs(turned) < spellings.new_pairs(rows):
            log.warning("%s: its sources are the original's targets, and are read so.", rows.name)
            rows = turned
    elif rows.bipartite and rows.columns_share_ids and not is_prefixed:
        # Unless the original is one id space, in which the rows name nothing new.
        strangers = set(rows.ends[0].distinct).difference(original.node_ids)
        if (
            original.sides is not None
            or strangers - spellings.meant_by(strangers, rows.name).keys()
        ):
            return rows.with_side_prefixes()
    ids = rows.ends[0].distinct
    meant = spellings.meant_by(ids, rows.name)
    _announce(rows.name, meant)
    # Under new ids too, a node that is split in two would hide a copy.
    strangers = set(ids).difference(original.node_ids, meant)
    plainer = {node: normalize("NFC", node).removesuffix(".0") for node in strangers}
    meant |= {node: plain for node, plain in plainer.items() if node != plain in strangers}
    rows = rows.with_ids(lambda node: meant.get(node, node)) if meant else rows
    spellings.refuse_merged(rows)
    return rows


class Spellings:
    """The original's ids, grouped by ``spelling_key``."""

    def __init__(self, original: TemporalGraph) -> None:
        self.original, self.has_prefixes = original, has_side_prefixes(original)
        self.alike: dict[str, list[str]] = defaultdict(list)
        for node in original.node_ids:
            self.alike[self.key(node)].append(node)

    def key(self, node: str) -> str:
        if not node.startswith(SIDE_PREFIXES):
            return spelling_key(node)
        return node[:4] * self.has_prefixes + spelling_key(node[4:])

    def meant_by(self, ids: Collection[str], name: str) -> dict[str, str]:
        """The real id behind each other spelling. Of several, one that ``ids`` lacks."""
        real, present = set(self.original.node_ids), set(ids)
        keys = {node: self.key(node) for node in ids if node not in real}
        if lost := self._rounded({n: key for n, key in keys.items() if key not in self.alike}):
            raise InputError(
                f"{name}: the id {lost!r} seems to be a long real one that has lost digits, which "
                "would hide a copy. Write the ids as text or as whole numbers."
            )
        return {
            node: min(self.alike[key], key=present.__contains__)
            for node, key in keys.items()
            if key in self.alike
        }

    def new_pairs(self, rows: EdgeList) -> int:
        """How many rows join a pair that is not real, from side 0 to side 1."""
        graph, nodes = self.original, self._positions(rows.ends[0].distinct)
        sources, targets = (nodes[column.codes] for column in rows.ends)
        real = side_zero_first(graph.events[:, :2], graph.sides)
        return int(
            np.isin(sources << 32 | targets, real[:, 0] << 32 | real[:, 1], invert=True).sum()
        )

    def are_pairs(self, ones: Sequence[str], others: Sequence[str]) -> Mask:
        """Which rows join a real pair, in either direction."""
        found, edges = np.zeros(len(ones), dtype=bool), self.original.events
        real = np.concatenate([edges[:, 0] << 32 | edges[:, 1], edges[:, 1] << 32 | edges[:, 0]])
        for marks in (SIDE_PREFIXES, SIDE_PREFIXES[::-1]) if self.has_prefixes else [("", "")]:
            first = self._positions(marks[0] + node for node in ones)
            found |= np.isin(first << 32 | self._positions(marks[1] + n for n in others), real)
        return found

    @cached_property
    def _position_of(self) -> dict[str, int]:
        return {self.key(node): index for index, node in enumerate(self.original.node_ids)}

    def _positions(self, ids: Iterable[str]) -> Ints:
        """In the original, or past its last node."""
        stranger = self.original.num_nodes
        return np.array([self._position_of.get(self.key(node), stranger) for node in ids], np.int64)

    def refuse_merged(self, rows: EdgeList) -> None:
        """Rows that never tell real twins such as 7 and 007 apart cannot be matched to them."""
        present = set(rows.ends[0].distinct)
        twins = [group for group in self.alike.values() if len(group) > 1]
        found = [group for group in twins if not present.isdisjoint(group)]
        if not found or any(len(present.intersection(group)) > 1 for group in found):
            return
        lost, graph = {node for group in found for node in group} - present, self.original
        is_lost = np.array([node in lost for node in graph.node_ids])
        if is_lost[graph.events[:, :2]].any(axis=1).sum() > _MAX_LOST_SHARE * graph.num_edges:
            raise InputError(
                f"{rows.name} has one spelling where the original has two nodes, such as "
                f"{found[0][0]!a} and {found[0][1]!a}, which would hide a copy. Spell each node "
                "in one way in both files."
            )

    def _rounded(self, strangers: dict[str, str]) -> str | None:
        """The first of these ids, given with their keys, that a float has made of a real one."""
        long = [key for key in self.alike if 11 < len(key) < 300 and key[4:].isdecimal()]
        if not (strangers and long):
            return None
        rounded = set(_as_floats_keep(long))
        spoiled = (n for n, key in strangers.items() if key in rounded or EXPONENT.search(n))
        return next(spoiled, None)


def _as_floats_keep(keys: Iterable[str]) -> Iterable[str]:
    for key in keys:
        prefix = key[:4] * key.startswith(SIDE_PREFIXES)
        digits = key.removeprefix(prefix)
        if len(digits) > _EXACT_DIGITS and digits.isdecimal():
            yield f"{prefix}{float(digits):.0f}"
            yield prefix + digits[:_EXACT_DIGITS].ljust(len(digits), "0")  # as spreadsheets do


def _announce(name: str, meant: dict[str, str]) -> None:
    if meant:
        log.warning(
            "%s: ids that are read as real ones in another spelling: %d, such as %a for %a.",
            name,
            len(meant),
            *next(iter(meant.items())),
        )
