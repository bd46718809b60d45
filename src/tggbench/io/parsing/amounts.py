"""A column of numbers, as floats or with every digit."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from math import isfinite, nan

import numpy as np

from tggbench.arrays import AnyArray, Floats
from tggbench.errors import InputError
from tggbench.interactions import MAX_DIGITS
from tggbench.io.parsing.numbers import decimal_mark, plain_number
from tggbench.io.parsing.texts import Coded, Packed, coded

_CURRENCY = r"[$£¥\u20a0-\u20bf]|[A-Z]{3}"
_MONEY = re.compile(
    rf"""(?P<open>\()?(?P<sign>[-+])?\s*(?P<before>{_CURRENCY})?\s*
    (?P<number>[-+]?[\d.,]+(?:['\u2019\s]\d\d\d[\d.,]*)*)
    \s*(?P<minus>-)?\s*(?P<after>{_CURRENCY})?(?(open)\))""",
    re.VERBOSE,
)
_BARE = re.compile(r"[-+]?[\d.,]*", re.ASCII)
_SHORT = {"point": r"-?\d{1,18}(\.\d{1,18})?", "comma": r"-?\d{1,18}(,\d{1,18})?"}
_SETTLING_ROWS = 10_000
_CENTS = 2
_INT64_DIGITS = 18


def plain_numbers(
    texts: Sequence[str], place: Callable[[int], str], decimal: str | None, *, semicolons: bool
) -> Sequence[str]:
    """Finite numbers, all written in one way, as Python writes them. ``place`` names a cell.

    >>> list(plain_numbers(["1.234,50 €", "12,00-", "(7)"], str, None, semicolons=True))
    ['1234.50', '-12.00', '-7']
    """
    if isinstance(texts, Packed) and (plain := _plain_at_once(texts, decimal, semicolons)):
        return plain
    [column] = coded(texts)
    numbers, currencies = [*zip(*map(_without_currency, column.distinct), strict=True)] or [(), ()]

    def where(code: int) -> str:
        return place(int(np.argmax(column.codes == code)))

    if len(named := [currency for currency in dict.fromkeys(currencies) if currency]) > 1:
        raise InputError(
            f"{where(currencies.index(named[1]))}: this number is in {named[1]}, and another in "
            f"{named[0]}. Convert them to one currency."
        )
    decimal = decimal or decimal_mark(
        numbers, lambda text: where(numbers.index(text)), semicolons=semicolons
    )
    distinct = [plain_number(number, decimal) for number in numbers]
    for code, number in enumerate(distinct):
        if not isfinite(_float(number)):
            raise InputError(
                f"{where(code)}: {column.distinct[code]!r} is not a finite number with a decimal "
                f"{decimal}. Mend the value."
            )
    return Coded(distinct, column.codes)


def as_floats(plain: Sequence[str]) -> Floats:
    if isinstance(plain, Packed):
        return np.asarray(plain.array.cast("float64"))
    [column] = coded(plain)
    return np.array(list(map(float, column.distinct)), dtype=np.float64)[column.codes]


def as_units(plain: Sequence[str], place: Callable[[int], str]) -> tuple[AnyArray, int]:
    """Whole numbers of the unit ``10 ** -decimals``, and the fewest decimals that lose nothing.

    Cents stay, even where all are 0.

    >>> [as_units(texts, str)[1] for texts in (["2.0", "1e3"], ["2.00"], ["0.12500"])]
    [0, 2, 3]
    """
    found = units_at_once(plain) if isinstance(plain, Packed) else None
    units, decimals = found or _units(plain, place)
    least = _CENTS if decimals >= _CENTS else 0
    while decimals > least and not (units % 10).any():
        units, decimals = units // 10, decimals - 1
    return units, decimals


def units_at_once(plain: Packed) -> tuple[AnyArray, int] | None:
    """In the unit of the longest fraction. None unless all are short enough for int64."""
    from pyarrow import compute

    if not plain.fits(_SHORT["point"]):
        return None
    length = np.asarray(compute.binary_length(plain.array))
    point = np.asarray(compute.find_substring(plain.array, "."))
    places = np.where(point < 0, 0, length - point - 1).astype(np.int64)
    decimals = int(places.max(initial=0))
    if np.where(point < 0, length, point).max(initial=0) + decimals > _INT64_DIGITS:
        return None
    digits = compute.replace_substring(plain.array, ".", "") if decimals else plain.array
    return np.asarray(digits.cast("int64")) * 10 ** (decimals - places), decimals


def _units(plain: Sequence[str], place: Callable[[int], str]) -> tuple[AnyArray, int]:
    [column] = coded(plain)
    numbers = list(map(Decimal, column.distinct))
    places = [-int(number.as_tuple().exponent) for number in numbers]
    for code, number in enumerate(numbers):
        if max(places[code], number.adjusted() + 1) > MAX_DIGITS:
            raise InputError(
                f"{place(int(np.argmax(column.codes == code)))}: an amount may have {MAX_DIGITS} "
                "digits on each side of its decimal mark. Round it."
            )
    decimals = max([0, *places])
    ratios = (number.as_integer_ratio() for number in numbers)
    units = np.array([above * 10**decimals // below for above, below in ratios], dtype=object)
    if np.abs(units).max(initial=0) < 2**63:
        units = units.astype(np.int64)
    return units[column.codes], decimals


def _plain_at_once(texts: Packed, decimal: str | None, semicolons: bool) -> Packed | None:
    """None unless the numbers are bare, and the first of them settle the decimal mark."""
    from pyarrow import compute

    if decimal is None:
        try:
            decimal = decimal_mark(list(texts[:_SETTLING_ROWS]), str, semicolons=semicolons)
        except InputError:
            return None
        if semicolons and decimal == "point" and not texts.fits(r"-?\d+(\.\d\d?)?"):
            return None  # 1.500 may be 1500
    if not texts.fits(_SHORT[decimal]):
        return None
    return texts if decimal == "point" else Packed(compute.replace_substring(texts.array, ",", "."))


def _without_currency(text: str) -> tuple[str, str]:
    """A number as banks print it, such as (1'200.50), 12,50- or -€3, and its currency."""
    money = None if _BARE.fullmatch(text) else _MONEY.fullmatch(text.strip().replace("\u2212", "-"))
    if money is None:
        return text, ""
    sign = "-" * bool(money["open"]) + (money["sign"] or "") + (money["minus"] or "")
    number = re.sub(r"['\u2019\s]", "\xa0", money["number"])
    return sign + number, (money["before"] or "") + (money["after"] or "")


def _float(text: str) -> float:
    try:
        return nan if "_" in text else float(text)
    except ValueError:
        return nan
