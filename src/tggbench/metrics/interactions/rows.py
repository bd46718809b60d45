"""A graph's interactions on the scale of another's, so that the two can be compared."""

from dataclasses import dataclass
from fractions import Fraction
from math import gcd
from typing import Self

import numpy as np

from tggbench.arrays import AnyArray, Ints
from tggbench.interactions import Interactions

_FURTHEST = 2**63 - 1


@dataclass(frozen=True)
class Rows:
    """Interactions without their loops, in order of time."""

    sources: Ints
    targets: Ints
    ticks: Ints
    step: Fraction
    """The time from one tick to the next."""
    amounts: AnyArray | None
    """Whole numbers of the unit ``10 ** -decimals``."""
    decimals: int

    @classmethod
    def of(cls, given: Interactions, step: Fraction) -> Self:
        is_link = given.sources != given.targets
        ticks = rescaled(given.ticks[is_link], given.resolution / step)
        amounts = None if given.amounts is None else given.amounts[is_link]
        ends = given.sources[is_link], given.targets[is_link]
        return cls(*ends, ticks, step, amounts, given.decimals)


def step_of(given: Interactions) -> Fraction:
    """The coarsest step that holds every time, whatever resolution was declared."""
    return given.resolution * common_divisor(given.ticks)


def common_divisor(numbers: AnyArray) -> int:
    divisor = gcd(*numbers) if numbers.dtype == object else abs(int(np.gcd.reduce(numbers)))
    return divisor or 1


def rescaled(ticks: Ints, ratio: Fraction) -> Ints:
    """Multiplied exactly, rounded down, and held within 64 bits.

    >>> rescaled(np.array([-1, 59, 60, 2**62]), Fraction(7, 420)).tolist()
    [-1, 0, 1, 76861433640456465]
    """
    exact = ticks.astype(object) if ratio.denominator > _FURTHEST else ticks
    exact = widened(exact, ratio.numerator)
    result = exact * ratio.numerator // ratio.denominator
    return np.asarray(np.clip(result, -_FURTHEST, _FURTHEST), np.int64)


def widened(numbers: AnyArray, factor: int) -> AnyArray:
    """As Python's integers, if multiplying by ``factor`` could overflow."""
    largest = max(int(numbers.max(initial=1)), -int(numbers.min(initial=0)))
    return numbers.astype(object) if largest * factor > _FURTHEST else numbers
