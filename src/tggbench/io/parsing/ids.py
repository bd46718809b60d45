"""Ids are exact text. Their order, and the ones that look alike or spoiled."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np

from tggbench.graph import TemporalGraph

SIDE_PREFIXES = ("src:", "dst:")
EXPONENT = re.compile(r"\d[.,]\d+[Ee]\+\d\d", re.ASCII)
"""How a spreadsheet or a data frame writes a long number."""
_DIGITS = re.compile(r"(\d+)", re.ASCII)
_BATCH = 20_000
_NO_BREAK_SPACES = str.maketrans("\xa0\u202f", "  ")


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


def bare(text: str) -> str:
    """Without what no one can see: padding, the kind of a space, and how accents are stored."""
    text = unpadded(text)
    return text if text.isascii() else normalize("NFC", text).translate(_NO_BREAK_SPACES)


def unpadded(text: str) -> str:
    """Exports of fixed width fill up with spaces or NULs."""
    return text.strip().rstrip("\0").rstrip()


def matches(texts: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """For each text that is not ``known``, the only known one that shows the same.

    >>> matches(["a", "b ", "c"], {"a", "b", "c ", " c"})
    {'b ': 'b'}
    """
    strangers = [text for text in texts if text not in known]
    only: dict[str, str | None] = {}
    for text in known if strangers else ():
        key = bare(text)
        only[key] = None if key in only else text
    return {text: match for text in strangers if (match := only.get(bare(text)))}


def tidied(texts: Sequence[str], known: Collection[str] = ()) -> dict[str, str]:
    """What to read for those of some distinct texts that are padded, or in two Unicode forms.

    The ``known`` ones stay as they are, and so does a text that comes in one form only.
    """
    odd = [text for text in texts if text != bare(text) and text not in known]
    if not (odd or known):
        return {}
    found = matches(texts, known)
    forms: dict[str, set[str]] = {bare(text): set() for text in odd if text not in found}
    for text in texts if forms else ():
        forms.get(bare(text), set()).add(unpadded(text))
    for text in odd:
        if text not in found:
            found[text] = unpadded(text) if len(forms[bare(text)]) == 1 else bare(text)
    return {text: tidy for text, tidy in found.items() if text != tidy}


def natural_key(text: str) -> tuple[list[Any], str]:
    """Order text as people do.

    >>> sorted(["ant10", "7", "ant9", "007", "10"], key=natural_key)
    ['007', '7', '10', 'ant9', 'ant10']
    """
    parts: list[Any] = _DIGITS.split(text)
    parts[1::2] = [(len(digits.lstrip("0")), digits.lstrip("0")) for digits in parts[1::2]]
    return parts, text


def natural_order(ids: Sequence[str]) -> list[int]:
    """The positions of the ids, sorted as by ``natural_key``, in a tenth of its time."""
    batches = [_sortable(ids[start : start + _BATCH]) for start in range(0, len(ids), _BATCH)]
    keys: list[Any] = [key for batch in batches for key in batch]
    if len(keys) != len(ids):
        keys = list(map(natural_key, ids))
    return sorted(range(len(ids)), key=keys.__getitem__)


def _sortable(ids: Sequence[str]) -> list[bytes]:
    """Bytes in which each number is a 1, its length and its digits. Empty if an id is too odd."""
    written = "\0".join(ids).encode(errors="surrogatepass")
    text = np.frombuffer(written + b"\0", np.uint8)
    is_digit = (text >= ord("0")) & (text <= ord("9"))
    starts, stops = np.flatnonzero(np.diff(is_digit, prepend=False)).reshape(-1, 2).T
    if (text <= 1).sum() != len(ids) or (stops - starts).max(initial=0) > 250:
        return []
    firsts, is_kept = starts.copy(), np.ones(len(text), dtype=bool)
    padded = np.flatnonzero(text[starts] == ord("0"))
    while len(padded):
        is_kept[firsts[padded]] = False
        firsts[padded] += 1
        padded = padded[text[firsts[padded]] == ord("0")]
    places = np.repeat(starts - np.cumsum(firsts - starts) + (firsts - starts), 2)
    marks = np.column_stack([np.ones_like(starts), stops - firsts + 1]).ravel()
    keys = np.insert(text[is_kept], places, marks)[:-1].tobytes().split(b"\0")
    return [key + b"\0" + own for key, own in zip(keys, written.split(b"\0"), strict=True)]
