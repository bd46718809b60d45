"""GEXF, whose edges may last for spells. NetworkX's reader drops timestamps and open ends."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from functools import partial
from xml.etree.ElementTree import Element

from tggbench.errors import InputError
from tggbench.io.parsing.amounts import plain_numbers
from tggbench.io.parsing.dates import parse_date
from tggbench.io.parsing.edgelist import EdgeList
from tggbench.io.parsing.edges import ANY_WEIGHTS
from tggbench.io.parsing.names import usual_times
from tggbench.io.parsing.numbers import parse_number
from tggbench.io.parsing.options import Options
from tggbench.io.parsing.text_table import Table
from tggbench.io.parsing.times import Spelling, parse_time, parse_times
from tggbench.io.readers.markup import node_ids
from tggbench.io.readers.typed import Edge, edge_table

Spell = tuple[str | None, str | None]
"""The first and last time. None is no bound."""
_ALWAYS: Spell = (None, None)
_INSTANT = Decimal("0.000001")


def has_spells(root: Element) -> bool:
    """An edge's own time attribute says more than the spells of its nodes."""
    titles = [title or "" for title in _edge_titles(root).values()]
    parts = [*root.iter("edge"), *(() if usual_times(titles) else root.iter("node"))]
    return any(spell != _ALWAYS for part in parts for spell in _spells(part))


def gexf_table(name: str, root: Element) -> Table:
    """The edges with their attributes, for a graph that has no spells."""
    titles = _edge_titles(root)
    edges: list[Edge] = []
    for edge in root.iter("edge"):
        values = {titles.get(v.get("for")): v.get("value") for v in edge.iter("attvalue")}
        values |= {"weight": edge.get("weight")} if "weight" in edge.attrib else {}
        edges.append((edge.get("source"), edge.get("target"), values))
    return edge_table(name, edges, node_ids(root), _is_directed(root))


def _edge_titles(root: Element) -> dict[str | None, str | None]:
    attributes = root.iterfind("graph/attributes[@class='edge']/attribute")
    return {attribute.get("id"): attribute.get("title") for attribute in attributes}


def read_spells(name: str, root: Element, options: Options) -> EdgeList:
    """A row for each spell. Where an edge gives no bound, it lasts while both its nodes do."""
    edges = list(root.iter("edge"))
    is_fine = _has_fine_times(root)
    spells_of = partial(_spells, is_fine=is_fine, open_ends=options.spell_ends == "open")
    lives = {node.get("id"): spells_of(node) for node in root.iter("node")}
    own = [spells_of(edge) for edge in edges]
    whole = [spell for graph in root.findall("graph") for spell in spells_of(graph)]
    bounds = [t for spells in (whole, *lives.values(), *own) for s in spells for t in s if t]
    spelling = Spelling(options.time_format, options.decimal, zone=declared_zone(root))
    times = parse_times(bounds, lambda _: name, spelling)
    tick_of = dict(zip(bounds, times.ticks[times.codes], strict=True))
    span = min(tick_of, key=tick_of.__getitem__), max(tick_of, key=tick_of.__getitem__)

    rows = []
    for number, (edge, spells) in enumerate(zip(edges, own, strict=True), 1):
        ends = edge.get("source", ""), edge.get("target", "")
        of_nodes = [lives.get(node, [_ALWAYS]) for node in ends]
        for spell in spells:
            closed = list(_closed(spell, of_nodes, span, tick_of.__getitem__))
            if not closed:
                raise InputError(
                    f"{name}, edge {number}: it ends before it starts, or its nodes never exist "
                    "together. Mend its times."
                )
            rows += [(*ends, *found, number) for found in closed]
    sources, targets, starts, lasts, numbers = zip(*rows, strict=True) if rows else [()] * 5
    spelled = EdgeList(name, sources, targets, starts, numbers, "edge", until=lasts)
    note = "an edge is in every snapshot that one of its spells touches."
    spelled = replace(spelled, spelling=spelling, nodes=node_ids(root), notes=[note])
    spelled = replace(
        spelled, directed=_is_directed(root), ends_are_settled=bool(options.spell_ends)
    )
    return _with_weights(spelled, edges, options)


def declared_zone(root: Element) -> str | None:
    return next(filter(None, (graph.get("timezone") for graph in root.findall("graph"))), None)


def _with_weights(rows: EdgeList, edges: list[Element], options: Options) -> EdgeList:
    varying = any(v.get("for") == "weight" for edge in edges for v in edge.iter("attvalue"))
    is_weighted = varying or any("weight" in edge.attrib for edge in edges)
    is_borrowed = options.columns.borrowed
    if options.weights is False or (is_borrowed and (varying or not is_weighted)):
        return replace(rows, notes=[*rows.notes, "Weights are ignored." * is_weighted])
    if varying or not (is_borrowed or options.weights in (True, ANY_WEIGHTS, "weight")):
        raise InputError(f"{rows.name}: only a fixed weight can be read, with --weights weight.")
    texts = [
        edges[number - 1].get("weight", "1")
        for number in (() if rows.lines is None else rows.lines)
    ]
    return replace(rows, weights=plain_numbers(texts, rows.place, "point", semicolons=False))


def _closed(
    spell: Spell, of_nodes: list[list[Spell]], span: tuple[str, str], tick: Callable[[str], int]
) -> Iterator[tuple[str, str]]:
    """The spell with both bounds, which makes several if a node comes and goes."""
    lives = [(_ALWAYS, _ALWAYS)]
    if None in spell:
        lives = [(one, other) for one in of_nodes[0] for other in of_nodes[1]]
    for both in lives:
        starts = [start for start, _ in (spell, *both) if start]
        lasts = [last for _, last in (spell, *both) if last]
        start, last = max([span[0], *starts], key=tick), min([span[1], *lasts], key=tick)
        if tick(start) <= tick(last):
            yield start, last


def _has_fine_times(root: Element) -> bool:
    """Whether any bound has a fraction or a time of day."""
    keys = ("start", "end", "startopen", "endopen", "timestamp")
    return any(
        re.search(r":|\.\d*[1-9]", part.get(key, "")) for part in root.iter() for key in keys
    )


def _spells(part: Element, *, is_fine: bool = False, open_ends: bool = False) -> list[Spell]:
    holders = [part] if part.tag == "graph" else part.findall("spells/spell") or [part]
    return [spell for holder in holders for spell in _written_spells(holder, is_fine, open_ends)]


def _written_spells(holder: Element, is_fine: bool, open_ends: bool) -> list[Spell]:
    if stamps := holder.get("timestamp") or holder.get("timestamps"):
        return [(t, t) for t in re.findall(r"[^<>\[\],;\s][^<>\[\],;]*", stamps) or [stamps]]
    if found := re.findall(r"\[\s*([^,\[\]]+),\s*([^,\[\]]+)\]", holder.get("intervals", "")):
        spells = [(_bounded(start), _bounded(last)) for start, last in found]
    else:
        spells = [(_bound(holder, "start", 1, is_fine), _bound(holder, "end", -1, is_fine))]
    if not open_ends or holder.get("endopen") not in (None, "false"):
        return spells
    # A spell with no length is a moment, which an open end would erase.
    return [(s, _moved(t, -1, is_fine) if t and not _are_equal(s, t) else t) for s, t in spells]


def _are_equal(start: str | None, last: str) -> bool:
    return start is not None and (start == last or parse_time(start) == (parse_time(last) or ()))


def _bound(holder: Element, side: str, inwards: int, is_fine: bool) -> str | None:
    flag = holder.get(f"{side}open")
    text = _bounded(holder.get(side) or (None if flag in ("true", "false") else flag))
    return _moved(text, inwards, is_fine) if text and flag not in (None, "false") else text


def _bounded(text: str | None) -> str | None:
    return None if not text or "inf" in text.lower() else text.strip()


def _moved(text: str, direction: int, is_fine: bool) -> str:
    """The nearest time inside an open bound: an instant, or a step among integers and days."""
    if parse_number(text) is not None and "," not in text:
        return str(Decimal(text) + direction * (_INSTANT if is_fine else 1))
    moment = parse_date(text)
    if moment is None or not 1 < moment.year < 9999:
        return text
    step = timedelta(microseconds=1) if is_fine else timedelta(days=1)
    return (moment + direction * step).isoformat()


def _is_directed(root: Element) -> bool:
    kinds = [g.get("defaultedgetype") for g in root.findall("graph")]
    return "directed" in (*kinds, *(edge.get("type") for edge in root.iter("edge")))
