"""Cells that are empty, or that hold a program's word for "no value"."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from tggbench.arrays import Ints
from tggbench.errors import InputError
from tggbench.io.parsing.texts import Coded, among

PLACEHOLDERS = frozenset(
    ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "(null)", "None")
) | {"\\N"}


def placeholders_among(texts: Sequence[str]) -> frozenset[str]:
    """Beside other codes of two letters, NA is Namibia or North America."""
    found = PLACEHOLDERS.intersection(texts)
    codes = (text for text in texts if len(text) == 2 and text.isalpha() and text.isupper())
    return found - {"NA"} if "NA" in found and set(codes) != {"NA"} else found


def complete_rows(
    ends: Sequence[Coded],
    others: Mapping[str, Sequence[str]],
    place: Callable[[int], str],
    *,
    skip: bool,
    keep_pairs: bool,
) -> tuple[Ints | None, str]:
    """The rows to keep, or None for all, and a note. ``others`` are further columns, by role.

    With ``keep_pairs``, a row that names two nodes is never skipped.
    """
    odd_ids = placeholders_among(ends[0].distinct)
    as_missing = {"", *filter(str.isspace, ends[0].distinct), *(odd_ids if skip else ())}
    gaps = {"source": among(ends[0], as_missing), "target": among(ends[1], as_missing)}
    gaps |= {role: among(column, {"", *PLACEHOLDERS}) for role, column in others.items()}
    is_incomplete = np.logical_or.reduce(list(gaps.values()))
    if not is_incomplete.any():
        if not odd_ids:
            return None, ""
        count = (among(ends[0], odd_ids) | among(ends[1], odd_ids)).sum()
        return None, (
            f"Rows in which {listed(odd_ids)} is read as a node: {count}. --skip-incomplete "
            "takes it as missing, and leaves them out."
        )
    count, first = is_incomplete.sum(), int(is_incomplete.argmax())

    def fault(row: int) -> str:
        role = next(role for role, gap in gaps.items() if gap[row])
        written = others[role][row] if role in others else ""
        return f"{place(row)}: the {role} is {repr(written) if written else 'missing'}."

    if keep_pairs and (pairs := is_incomplete & ~gaps["source"] & ~gaps["target"]).any():
        raise InputError(
            f"{fault(int(pairs.argmax()))} Fill it in or remove the row. A generated row with two "
            "nodes is never skipped, since it could be a real one."
        )
    if not skip:
        raise InputError(
            f"{fault(first)} Fill it in, or leave out such rows, of which there are {count:,}, "
            "with --skip-incomplete."
        )
    taken = f" {listed(odd_ids)} is taken as missing." * bool(odd_ids)
    where = place(first).rpartition(", ")[2]
    return np.flatnonzero(~is_incomplete), f"Incomplete rows skipped: {count}, from {where}.{taken}"


def listed(placeholders: Iterable[str]) -> str:
    return " or ".join(sorted(placeholders))
