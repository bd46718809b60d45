"""Several files that make one graph: each is a snapshot, or a part of an edge list."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import PurePath

from tggbench.errors import InputError
from tggbench.io.parsing.edgelist import EdgeList
from tggbench.io.parsing.texts import chained
from tggbench.io.parsing.times import is_date, is_time

_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.](\d\d)(?:[-_.](\d\d))?(?!\d)", re.ASCII)
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)[-_.](\d\d?)[-_.]((?:19|20)\d\d)(?!\d)", re.ASCII)
_DIGITS = re.compile(r"(\d{1,40})", re.ASCII)
_EDGE_LIST = re.compile(r"out\..*|.*\.edges|.*edge_?list.*", re.IGNORECASE)


def moments_of(members: Sequence[str]) -> list[str] | None:
    """The time in each name, if the names differ in one number or date alone.

    >>> moments_of(["run2_t09.csv", "run2_t10.csv"]), moments_of(["a.csv", "b.csv"])
    (['9', '10'], None)
    """
    stems = [_DIGITS.split(re.sub(r"\.[a-zA-Z]\w*$", "", member)) for member in members]
    if len({tuple(parts[::2]) for parts in stems}) > 1:
        return None
    if days := _dates_in(members, _DATE):
        return days
    numbers = zip(*([str(int(n)) for n in parts[1::2]] for parts in stems), strict=True)
    varying = [list(column) for column in numbers if len(set(column)) > 1]
    if len(varying) == 1 and len(set(varying[0])) == len(members):
        return varying[0]
    return _dates_in(members, _YEAR_LAST)


def _dates_in(members: Sequence[str], pattern: re.Pattern[str]) -> list[str] | None:
    """None unless each name has a date of its own: 2020_13 is a week, and no month."""
    found = [pattern.search(PurePath(member).name) for member in members]
    days = ["-".join(date.groups("01")) for date in found if date]
    return days if len(set(days)) == len(members) and all(map(is_date, days)) else None


def usual_delimiter(parts: Sequence[EdgeList]) -> str:
    rows: Counter[str] = Counter()
    for part in parts:
        rows[part.delimiter] += len(part)
    return rows.most_common(1)[0][0]


def refuse_unknown_header(parts: Sequence[EdgeList]) -> None:
    """Two words that open every file, and are found nowhere else, may well be its header."""
    filled = [part for part in parts if part]
    firsts = {(part.sources[0], part.targets[0]) for part in filled}
    if len(filled) < 2 or len(firsts) > 1 or any(part.has_header for part in filled):
        return
    [first] = firsts
    others = {node for part in filled for node in (*part.sources[1:], *part.targets[1:])}
    if others and others.isdisjoint(first) and not any(map(is_time, first)):
        raise InputError(
            f"{filled[0].name}: {list(first)} may be a header or an edge. Name the columns with "
            "--columns SRC,DST, or give --columns 1,2 if it is an edge."
        )


def is_edge_list(member: str) -> bool:
    """By the names that KONECT, Network Repository and TGB give it among other files."""
    return bool(_EDGE_LIST.fullmatch(PurePath(member).name))


def joined(name: str, parts: Sequence[EdgeList]) -> EdgeList:
    filled = [part for part in parts if part] or parts[:1]
    first = filled[0]
    if odd := [part for part in filled if bool(part.moments) != bool(first.moments) or part.until]:
        raise InputError(
            f"{odd[0].name} does not give its times as {first.name} should: all files must have "
            "a time column, or none. To take each as one snapshot, give --columns SRC,DST."
        )
    moments = [moment for part in parts for moment in part.moments] if first.moments else []
    summary = f"each of its {len(parts)} parts is one snapshot, in the order of their numbers;"
    weights = [part.weights for part in filled if part.weights is not None]
    return replace(
        first,
        name=name,
        sources=chained([part.sources for part in parts]),
        targets=chained([part.targets for part in parts]),
        time_texts=chained([part.time_texts for part in parts]),
        lines=list(chain.from_iterable(() if part.lines is None else part.lines for part in parts)),
        files=[part.name for part in parts for _ in range(len(part))],
        spelling=replace(first.spelling, decimal="point") if moments else first.spelling,
        moments=moments,
        nodes=list({node: None for part in parts for node in part.nodes}),
        weights=chained(weights) if weights else None,
        notes=[
            summary if moments else f"its {len(parts)} files are joined into one edge list.",
            *dict.fromkeys(note for part in filled for note in part.notes),
        ][:5],
    )
