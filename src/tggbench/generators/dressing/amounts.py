"""The sign and the size of each row's amount."""

from typing import Self

import numpy as np
from pydantic import Field

from tggbench.arrays import AnyArray, Ints
from tggbench.generators.dressing.exchanges import Rows
from tggbench.generators.dressing.histogram import (
    MIN_OWNERS,
    MIN_ROWS,
    Cell,
    owners_in,
)
from tggbench.generators.dressing.leaning import Choice, Items, Leaning, Quantity
from tggbench.interactions import MAX_DIGITS
from tggbench.settings import Settings

_MOST_LEVELS = 25
_COMMON_SHARE = 0.9


class Amounts(Settings):
    decimals: int = Field(ge=0, le=MAX_DIGITS)
    """Sizes are whole numbers of the unit ``10 ** -decimals``."""
    is_negative: Choice
    positive: Quantity
    """Sizes of the amounts from 0."""
    negative: Quantity

    @classmethod
    def fit(cls, real: Rows, amounts: AnyArray, decimals: int) -> Self:
        if amounts.min() == -(2**63):  # whose size is no int64
            amounts = amounts.astype(object)
        on_scale = _on_common_levels(amounts, real.sources)
        amounts = amounts if on_scale is None else on_scale
        items, is_negative, sizes = _items(real), amounts < 0, np.abs(amounts)
        quantities = []
        for own in (~is_negative, is_negative):
            senders = real.sources[own]
            if on_scale is not None:
                quantities.append(_levels(sizes[own], items.take(own)))
            elif not own.any() or _is_common(np.zeros_like(senders), senders)[0]:
                quantities.append(Quantity.fit(sizes[own], senders, items.take(own)))
            else:  # a rare sign takes the sizes of all rows, which hide its own
                quantities.append(Quantity.fit(sizes, real.sources, items))
        positive, negative = quantities
        sign = Choice.fit(is_negative, items)
        return cls(decimals=decimals, is_negative=sign, positive=positive, negative=negative)

    def draw(self, rows: Rows, rng: np.random.Generator) -> AnyArray:
        items = _items(rows)
        is_negative = self.is_negative.draw(items, rng)
        positive = self.positive.draw(items.take(~is_negative), rng)
        negative = self.negative.draw(items.take(is_negative), rng)
        amounts = np.empty(len(is_negative), np.result_type(positive, negative))
        amounts[~is_negative], amounts[is_negative] = positive, -np.maximum(negative, 1)
        if amounts.dtype == object:  # the last cell may reach past the largest amount allowed
            largest = 10 ** (MAX_DIGITS + self.decimals) - 1
            amounts = np.clip(amounts, -largest, largest)
        return amounts


def _items(rows: Rows) -> Items:
    groups = {"sender": rows.sources, "receiver": rows.targets}
    traits = {f"{name}'s rows": (np.bincount(ends)[ends], ends) for name, ends in groups.items()}
    traits["pair's rows"] = np.bincount(rows.pairs)[rows.pairs], rows.sources
    return Items(traits, groups | {"arc": 2 * rows.pairs + (rows.sources < rows.targets)})


def _is_common(levels: Ints, senders: Ints) -> AnyArray:
    is_shared = [len(owners) >= MIN_OWNERS for owners in owners_in(levels, senders)]
    return (np.bincount(levels) >= MIN_ROWS) & is_shared


def _on_common_levels(amounts: AnyArray, senders: Ints) -> AnyArray | None:
    """For a short scale, such as ratings: each amount, or the nearest common one if it is rare."""
    if len(set(amounts[:1000].tolist())) > _MOST_LEVELS:
        return None
    levels, level = np.unique(amounts, return_inverse=True)
    if len(levels) > _MOST_LEVELS:
        return None
    is_common = _is_common(level, senders)
    if is_common[level].mean() < _COMMON_SHARE:
        return None
    common = levels[is_common]
    moved: AnyArray = common[np.abs(levels.astype(object)[:, None] - common).argmin(axis=1)][level]
    return moved


def _levels(sizes: AnyArray, items: Items) -> Quantity:
    levels, level, counts = np.unique(sizes, return_inverse=True, return_counts=True)
    cells = zip(levels.tolist(), counts.tolist(), strict=True)
    histogram = tuple(Cell(least=size, most=size, count=count) for size, count in cells)
    return Quantity(histogram=histogram, leaning=Leaning.fit(level, items))
