"""Numbers as people write them, with a decimal point or a decimal comma."""

import re
from collections.abc import Callable, Collection
from fractions import Fraction

from tggbench.errors import InputError

DECIMAL_MARKS = ("point", "comma")
_NUMBER = re.compile(r"[+-]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})([eE][+-]?\d{1,2})?", re.ASCII)
_THOUSANDS = {"point": ",", "comma": "."}
_GROUPED = {
    "point": re.compile(r"[+-]?[1-9]\d{0,2}([,\xa0\u202f])\d{3}(\1\d{3})*(\.\d*)?", re.ASCII),
    "comma": re.compile(r"[+-]?[1-9]\d{0,2}([.\xa0\u202f])\d{3}(\1\d{3})*(,\d*)?", re.ASCII),
}


def parse_number(text: str, decimal: str = "point") -> int | Fraction | None:
    """The exact value, or None.

    >>> parse_number("1,500"), parse_number("1,500", "comma"), parse_number("1,5")
    (1500, Fraction(3, 2), None)
    """
    text = plain_number(text, decimal)
    if not _NUMBER.fullmatch(text):
        return None
    return int(text) if text.isdigit() else Fraction(text)


def is_number(text: str) -> bool:
    return any(_NUMBER.fullmatch(plain_number(text, decimal)) for decimal in DECIMAL_MARKS)


def decimal_mark(texts: Collection[str], where: Callable[[str], str], *, semicolons: bool) -> str:
    """The mark under which all the numbers make sense. ``where`` names the place of a text.

    Where spreadsheets separate by ``semicolons``, they also write 1500 as 1.500.
    """
    if not semicolons and "," not in "".join(texts):
        return "point"
    marked = [text for text in texts if ("," in text or "." in text) and is_number(text)]
    for text in marked:
        fitting = [mark for mark in DECIMAL_MARKS if parse_number(text, mark) is not None]
        if len(fitting) == 1:
            return fitting[0]
    if marked:
        raise InputError(
            f"{where(marked[0])}: the mark in {marked[0]!r} may stand for decimals or thousands. "
            "Name the decimal mark with --decimal point|comma."
        )
    return "point"


def plain_number(text: str, decimal: str) -> str:
    """With a decimal point and no thousands marks. Empty if such a mark is out of place."""
    text = text.strip()
    if grouped := _GROUPED[decimal].fullmatch(text):
        text = text.replace(grouped[1], "")
    return "" if _THOUSANDS[decimal] in text else text.replace(",", ".")
