"""Columns of text that hold no Python string for each row, since a ledger has millions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import Any

import numpy as np

from tggbench.arrays import Ints, Mask
from tggbench.errors import InputError
from tggbench.progress import progress

_MANY_ROWS = 1_000_000


class Rounded(str):
    """The digits of a float so large that other whole numbers round to it too."""


class Coded(Sequence[str]):
    """Row ``i`` is ``distinct[codes[i]]``. Several columns may share ``distinct``."""

    def __init__(self, distinct: list[str], codes: Ints) -> None:
        self.distinct, self.codes = distinct, codes

    @property
    def used(self) -> Mask:
        """Which of ``distinct`` are in this column."""
        return np.bincount(self.codes, minlength=len(self.distinct)) > 0

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: Any) -> Any:
        codes = self.codes[row]
        return Coded(self.distinct, codes) if codes.ndim else self.distinct[codes]

    def __iter__(self) -> Iterator[str]:
        return map(self.distinct.__getitem__, self.codes.tolist())

    def __contains__(self, text: object) -> bool:
        return text in self.distinct and bool(among(self, {str(text)}).any())


class Packed(Sequence[str]):
    """A chunked Arrow array of strings."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def fits(self, pattern: str) -> bool:
        """Whether all rows match a regular expression, in RE2's syntax."""
        from pyarrow import compute

        chunks = self.array.chunks
        found = (compute.match_substring_regex(chunk, f"^(?:{pattern})$") for chunk in chunks)
        return all(matches.false_count == 0 for matches in found)

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return Packed(self.array[row])
        return Packed(self.array.take(row)) if np.ndim(row) else self.array[int(row)].as_py()

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(chunk.to_pylist() for chunk in self.array.chunks)

    def __contains__(self, text: object) -> bool:
        return bool(among(self, {str(text)}).any())


def busy(label: str, rows: int) -> AbstractContextManager[object]:
    """A bar round one step, if it has rows enough to take seconds."""
    return progress(label, None) if rows >= _MANY_ROWS else nullcontext()


def refuse_rounded(ids: Sequence[str], place: Callable[[int], str]) -> None:
    if isinstance(ids, list) and Rounded in set(map(type, ids)):
        row = list(map(type, ids)).index(Rounded)
        raise InputError(
            f"{place(row)}: the id {ids[row]!r} is held as a float, and floats that large have "
            "lost their last digits. Read the ids again as text or as integers."
        )


def chained(parts: Sequence[Any]) -> Sequence[str]:
    """The parts one after the other, packed if any is."""
    if not any(isinstance(part, Packed) for part in parts):
        return list(chain.from_iterable(parts))
    import pyarrow

    chunks = [
        part.array.chunks if isinstance(part, Packed) else [pyarrow.array(list(part), "string")]
        for part in parts
    ]
    return Packed(pyarrow.chunked_array(chain.from_iterable(chunks), "string"))


def coded(*columns: Sequence[str]) -> list[Coded]:
    """The columns over one list of the texts that they use, in the order of first appearance.

    >>> [(column.distinct, column.codes.tolist()) for column in coded("aba", "cb")]
    [(['a', 'b', 'c'], [0, 1, 0]), (['a', 'b', 'c'], [2, 1])]
    """
    if all(isinstance(column, Packed) and column for column in columns):
        every: Any = chained(columns)
        chunks = every.array.dictionary_encode().chunks
        distinct = chunks[-1].dictionary.to_pylist()
        codes = np.concatenate([chunk.indices.to_numpy() for chunk in chunks], dtype=np.int64)
        ends = np.cumsum([len(column) for column in columns])
        return [Coded(distinct, part) for part in np.split(codes, ends[:-1])]
    code_of: dict[str, int] = {}

    def codes_of(column: Sequence[str]) -> Ints:
        if not isinstance(column, Coded):
            return np.array([code_of.setdefault(text, len(code_of)) for text in column], np.int64)
        used = np.flatnonzero(column.used)
        new = np.zeros(len(column.distinct), np.int64)
        new[used] = codes_of([column.distinct[code] for code in used.tolist()])
        return new[column.codes]

    parts = [codes_of(column) for column in columns]
    distinct = list(code_of)
    return [Coded(distinct, part) for part in parts]


def among(column: Sequence[str], texts: set[str] | frozenset[str]) -> Mask:
    """Which rows hold one of the texts."""
    if isinstance(column, Coded):
        return among(column.distinct, texts)[column.codes]
    if isinstance(column, Packed):
        from pyarrow import array, compute

        return np.asarray(compute.is_in(column.array, array(list(texts), "string")), dtype=bool)
    return np.fromiter(map(texts.__contains__, column), bool, len(column))


def picked(column: Sequence[Any] | Ints, rows: Ints) -> Sequence[Any]:
    if isinstance(column, Coded | Packed | np.ndarray):
        return column[rows]  # type: ignore[return-value]
    return [column[row] for row in rows.tolist()]
