"""The rows behind a graph's snapshots: who sent to whom, exactly when, and how much."""

import hashlib
import json
from fractions import Fraction
from functools import cached_property
from math import gcd
from numbers import Integral
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from tggbench.arrays import AnyArray, Floats, Ints, Mask
from tggbench.errors import InputError
from tggbench.frozen import Frozen, read_only

MAX_DIGITS = 150
"""Of an amount, before the decimal mark and after it. Sums of such amounts are finite floats."""


class Interactions(Frozen):
    """Directed, timed rows, sorted by tick, source, target and amount. It is immutable and exact.

    Repeats and self loops are kept. Two are equal when their rows are, in whatever units.

    Args:
        sources: The position of each row's sender among the graph's nodes.
        targets: The position of each row's receiver.
        ticks: Each row's time, as a whole number of steps.
        resolution: The length of one step, on the scale of the graph's ``bins``.
        amounts: Each row's amount, as a whole number of the unit ``10 ** -decimals``.
        decimals: The decimal places of the amounts, such as 2 for cents.

    Examples:
        >>> from tggbench import Interactions
        >>> rows = Interactions([1, 0], [0, 1], [7, 2], 60, amounts=[-250, 5], decimals=2)
        >>> rows.sources.tolist(), rows.ticks.tolist(), rows.values.tolist()
        ([0, 1], [2, 7], [0.05, -2.5])
    """

    sources: Ints
    """The position of each row's sender among the graph's nodes."""
    targets: Ints
    """The position of each row's receiver."""
    ticks: Ints
    """A row's time is ``tick * resolution``, on the scale of the graph's ``bins``."""
    resolution: Fraction
    """The finest step that the times use."""
    amounts: AnyArray | None
    """Whole numbers of the unit ``10 ** -decimals``: int64 if all fit, or else Python integers."""
    decimals: int
    """The decimal places of the amounts."""

    def __init__(
        self,
        sources: ArrayLike,
        targets: ArrayLike,
        ticks: ArrayLike,
        resolution: int | Fraction | str = 1,
        amounts: ArrayLike | None = None,
        decimals: int = 0,
    ) -> None:
        given = {"ticks": ticks, "sources": sources, "targets": targets, "amounts": amounts}
        columns = {name: _whole(name, cells) for name, cells in given.items() if cells is not None}
        if len({len(column) for column in columns.values()}) > 1:
            raise InputError(f"The {', '.join(columns)} of interactions must be of one length.")
        if any(columns[name].dtype == object for name in ("ticks", "sources", "targets")):
            raise InputError("Ticks and node positions must fit in 64 bits.")
        if min(columns["sources"].min(initial=0), columns["targets"].min(initial=0)) < 0:
            raise InputError("Node positions count from 0.")
        if not (isinstance(decimals, Integral) and 0 <= decimals <= MAX_DIGITS):
            raise InputError(f"decimals must be a whole number from 0 to {MAX_DIGITS}.")
        units = columns.get("amounts", np.empty(0, np.int64))
        if units.dtype == object and np.abs(units).max() >= 10 ** (MAX_DIGITS + int(decimals)):
            raise InputError(f"An amount may have {MAX_DIGITS} digits before its decimal mark.")
        order = _row_order(list(columns.values()))
        vars(self).update(
            {"amounts": None} | {name: read_only(cells[order]) for name, cells in columns.items()},
            resolution=_step(resolution),
            decimals=0 if amounts is None else int(decimals),
        )

    @cached_property
    def values(self) -> Floats | None:
        """The amounts as floats."""
        if self.amounts is None:
            return None
        unit = 10**self.decimals
        values = self.amounts / (unit if self.amounts.dtype == object else float(unit))
        return read_only(values.astype(np.float64))

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of the rows, the same on every machine and in every unit."""
        ticks, step = _in_largest_unit(self.ticks, self.resolution)
        columns, units = [self.sources, self.targets, ticks], [str(step)]
        if self.amounts is not None:
            amounts, unit = _in_largest_unit(self.amounts, Fraction(1, 10**self.decimals))
            columns, units = [*columns, amounts], [*units, str(unit)]
        digest = hashlib.sha256(json.dumps([len(self), units]).encode())
        for column in columns:
            is_big = column.dtype == object
            digest.update(str(column.tolist()).encode() if is_big else column.astype("<i8").data)
        return digest.hexdigest()

    def take(self, rows: Ints | Mask | slice) -> "Interactions":
        """Select some of the rows.

        Args:
            rows: Their positions, a mask or a slice.

        Returns:
            New interactions, in the same units.

        Examples:
            >>> from tggbench import Interactions
            >>> rows = Interactions([0, 1, 2], [1, 2, 0], ticks=[5, 6, 7])
            >>> rows.take(rows.ticks > 5).sources.tolist()
            [1, 2]
        """
        amounts = None if self.amounts is None else self.amounts[rows]
        ends = {"sources": self.sources[rows], "targets": self.targets[rows]}
        return self.replace(**ends, ticks=self.ticks[rows], amounts=amounts)

    def replace(self, **fields: Any) -> "Interactions":
        """Change some columns or units, and keep the rest.

        Args:
            **fields: New ``sources``, ``targets``, ``ticks``, ``resolution``, ``amounts`` or
                ``decimals``.

        Returns:
            New interactions, sorted anew.

        Examples:
            >>> from tggbench import Interactions
            >>> Interactions([0, 1], [1, 2], ticks=[5, 6]).replace(ticks=[9, 8]).sources.tolist()
            [1, 0]
        """
        names = ("sources", "targets", "ticks", "resolution", "amounts", "decimals")
        return Interactions(**{name: getattr(self, name) for name in names} | fields)

    def __len__(self) -> int:
        return len(self.ticks)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("Interactions cannot be changed; replace makes new ones.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Interactions) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        return f"<Interactions: {len(self)} rows{' with amounts' * (self.amounts is not None)}>"


def _whole(name: str, cells: ArrayLike) -> AnyArray:
    """As int64 if all fit, or else as Python integers."""
    column = np.asarray(cells)
    if column.dtype.kind != "i":
        # From the cells, since NumPy turns a list with both -1 and 2**63 into floats.
        column = np.array(cells, dtype=object)
    if column.ndim != 1:
        raise InputError(f"The {name} of interactions must be one column of whole numbers.")
    if column.dtype == object and not all(issubclass(t, Integral) for t in set(map(type, column))):
        raise InputError(f"The {name} of interactions must be whole numbers.")
    try:
        return column.astype(np.int64, copy=False)
    except OverflowError:
        return np.array(list(map(int, column)), dtype=object)


def _step(resolution: int | Fraction | str) -> Fraction:
    try:
        step = Fraction(str(resolution))  # so that the float 0.1 is a tenth
    except (ValueError, ZeroDivisionError):
        step = Fraction(0)
    if step <= 0:
        raise InputError(f"The resolution must be a positive number, not {resolution!r}.")
    return step


def _row_order(keys: list[AnyArray]) -> Ints:
    """Sort by the first key, and then only its ties by the others."""
    order = np.argsort(keys[0], kind="stable")
    first = keys[0][order]
    is_tied = np.zeros(len(order), dtype=bool)
    is_tied[1:] = first[1:] == first[:-1]
    is_tied[:-1] |= is_tied[1:].copy()
    tied = order[is_tied]
    parts = [key[tied] for key in reversed(keys)]
    ranks = [np.unique(p, return_inverse=True)[1] if p.dtype == object else p for p in parts]
    order[is_tied] = tied[np.lexsort(ranks)]
    return order


def _in_largest_unit(counts: AnyArray, unit: Fraction) -> tuple[AnyArray, Fraction]:
    common = gcd(*counts) if counts.dtype == object else abs(int(np.gcd.reduce(counts)))
    return _whole("rows", counts // common if common else counts), unit * common
