"""Titles and footers in a list of ids, where any line could be an id."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from tggbench.io.parsing.numbers import is_number

MAX_STRAY_LINES = 4
_FEW_IDS = 3
_CAPTION = re.compile(
    r"(?<![\w@.-])((grand|sub) ?)?(totals?|sum|count|rows|records|end of|page|report|export(ed)?"
    r"|generated|list|roster|(student|pupil|participant|employee|name)s?|persons?|people|staff)"
    r"(?![\w@.-])|:\s|:$|^[-=_*]{3}",
    re.IGNORECASE,
)
_TRAITS: tuple[Callable[[str], bool], ...] = (
    is_number,
    lambda text: any(map(str.isdigit, text)),
    lambda text: len(text.split()) > 1,
    lambda text: len(text.split()) > 4,
    lambda text: text[:1].isupper(),
)


def stray_rows(ids: Sequence[str], lines: Sequence[int], *, has_header: bool) -> dict[int, str]:
    """The first and last rows that do not look like the rest, each with the reason.

    >>> stray_rows(["ann", "bob", "cy", "3 in all"], [1, 2, 3, 4], has_header=False)
    {3: 'is unlike the other ids'}
    """
    signs = {
        "is unlike the other ids": [row for has in _TRAITS for row in _odd_ends(ids, has)],
        "reads like a title or a total": _odd_ends(ids, _is_caption, only_if=True, few=1),
        "is set off by an empty line": _set_off(lines),
    }
    # Only footers can follow a header.
    first = len(ids) // 2 if has_header else 0
    return {row: why for why, rows in signs.items() for row in rows if row >= first}


def _is_caption(text: str) -> bool:
    return bool(_CAPTION.search(text))


def _odd_ends(
    ids: Sequence[str], has: Callable[[str], bool], only_if: bool | None = None, few: int = _FEW_IDS
) -> list[int]:
    """The rows at either end that differ from all the others in one trait."""
    if not ids:
        return []
    usual = has(ids[len(ids) // 2]) if only_if is None else not only_if
    ends = {*range(len(ids))[:MAX_STRAY_LINES], *range(len(ids))[-MAX_STRAY_LINES:]}
    odd = sorted(row for row in ends if has(ids[row]) != usual)
    heads = [row for place, row in enumerate(odd) if row == place]
    tails = [row for place, row in enumerate(odd, len(ids) - len(odd)) if row == place]
    rest = ids[len(heads) : len(ids) - len(tails)]
    is_rare = len(rest) >= max(few, len(heads), len(tails))
    return [*heads, *tails] if odd and is_rare and all(has(i) == usual for i in rest) else []


def _set_off(lines: Sequence[int]) -> Iterator[int]:
    """Short stretches before and after one long one. A list with many gaps shows nothing."""
    gaps = [row for row, (one, other) in enumerate(pairwise(lines), 1) if other > one + 1]
    start, stop = max(pairwise([0, *gaps, len(lines)]), key=lambda part: part[1] - part[0])
    if max(start, len(lines) - stop) <= min(MAX_STRAY_LINES, (stop - start) // _FEW_IDS):
        yield from (*range(start), *range(stop, len(lines)))
