"""Node features in the units that a network is trained in, and back."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from tggbench.arrays import AnyArray, Floats, Ints, Mask
from tggbench.errors import InputError

_PREFIX = "feature_scale."


@dataclass(frozen=True, eq=False)
class FeatureScale:
    """Gives continuous columns mean 0 and variance 1, and leaves columns of 0 and 1 alone.

    Every field has one value for each column, which is the last axis of the features.

    >>> scale = FeatureScale.of(np.array([[10.0, 1, 0], [30.0, 0, 1]]))
    >>> scale.standardise(np.array([30.0, 0, 1])).tolist(), scale.one_hot_group.tolist()
    ([1.0, 0.0, 1.0], [-1, 0, 0])
    >>> scale.restore(np.array([5.0, 0, 1]), clip=True).tolist()
    [30.0, 0.0, 1.0]
    """

    centre: Floats
    spread: Floats
    low: Floats
    high: Floats
    is_binary: Mask
    """Holds nothing but 0 and 1."""
    one_hot_group: Ints
    """Numbers the runs of binary columns that always hold exactly one 1. Elsewhere -1."""

    @classmethod
    def of(cls, features: Floats) -> Self:
        rows = features.reshape(-1, features.shape[-1])
        low, high = rows.min(axis=0), rows.max(axis=0)
        is_binary = ((rows == 0) | (rows == 1)).all(axis=0)
        with np.errstate(over="ignore", invalid="ignore"):
            centre, spread = np.where(low == high, low, rows.mean(axis=0)), rows.std(axis=0)
        if not np.isfinite(spread).all():
            raise InputError("A feature is too large for its variance to be computed. Rescale it.")
        spread[is_binary | (low == high) | (spread == 0)] = 1
        centre[is_binary] = 0
        return cls(centre, spread, low, high, is_binary, _one_hot_groups(rows, is_binary))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, AnyArray]) -> Self:
        """The inverse of ``to_arrays``. ``arrays`` may hold other things too."""
        return cls(*(arrays[_PREFIX + field.name] for field in fields(cls)))

    def to_arrays(self) -> dict[str, AnyArray]:
        return {_PREFIX + name: array for name, array in vars(self).items()}

    @property
    def is_constant(self) -> Mask:
        return np.equal(self.low, self.high)

    def standardise(self, features: Floats) -> Floats:
        return (features - self.centre) / self.spread

    def restore(self, standardised: AnyArray, *, clip: bool = False) -> Floats:
        """Back in the original units, and with ``clip`` within each column's fitted range.

        A column that was constant gets its one value, whatever was drawn.
        """
        features = np.where(self.is_constant, self.low, standardised * self.spread + self.centre)
        return np.clip(features, self.low, self.high) if clip else features


def _one_hot_groups(rows: Floats, is_binary: Mask) -> Ints:
    groups = np.full(len(is_binary), -1)
    start = 0
    while start < len(groups):
        stop = _end_of_one_hot_run(rows, is_binary, start)
        if stop - start > 1:
            groups[start:stop] = groups.max() + 1
        start = stop
    return groups


def _end_of_one_hot_run(rows: Floats, is_binary: Mask, start: int) -> int:
    """``start + 1`` if no run starts there."""
    ones = np.zeros(len(rows))
    for column in range(start, len(is_binary)):
        ones += rows[:, column]
        if not is_binary[column] or ones.max() > 1:
            break
        if ones.min() == 1:
            return column + 1
    return start + 1
