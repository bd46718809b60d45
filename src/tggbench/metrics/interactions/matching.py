"""Counting the real keys that a generated graph holds, against those that it holds by chance."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.stats import binom

from tggbench.arrays import AnyArray, Ints

Keys: TypeAlias = NDArray[np.uint64]

_LUCK = 1e-5
"""How seldom chance may pass the bound that is set on it."""
_SATURATED = 0.75
"""Where chance explains more than this share, a small error in it would swamp the rest."""
_LEAST_CIRCLE, _CIRCLE_PER_TIME = 2**16, 8


def beyond_chance(real: Keys, decoys: Iterable[Keys], generated: Keys) -> float:
    """How far the real keys among the generated ones go from chance, 0, to all that could be, 1.

    Each decoy is the real keys moved a little. The one that matches most stands for chance.
    ``generated`` is sorted and distinct. The smaller side sets the scale, so that neither a part
    of a copy nor a copy among made-up rows looks harmless.
    """
    if not (room := min(len(real), len(generated))):
        return 0.0

    def matches(keys: Keys) -> int:
        places = np.minimum(np.searchsorted(generated, keys), len(generated) - 1)
        return int((generated[places] == keys).sum())

    found, chance, bound = matches(real), 0, _bound(0, room)
    for decoy in decoys:
        if found <= bound:
            break
        if (count := matches(decoy)) > chance:
            chance, bound = count, _bound(count, room)
    return (found - bound) / (room - bound) if found > bound else 0.0


def _bound(chance: int, room: int) -> int:
    if chance > _SATURATED * room:
        return room
    return int(binom.isf(_LUCK, room, (chance + 0.5) / (room + 1)))


def likeliest_shift(real: Ints, generated: Ints) -> int:
    """What to add to the real ticks to lay them best over the generated ones. Both are sorted.

    It is the peak of their phase correlation, which a trend or a daily rhythm does not draw to
    itself. A long span is wound round a circle, and the rows that meet there vote on the turns.

    >>> likeliest_shift(np.array([0, 7, 10**12, 10**13]), np.array([-2, 10**12 - 9, 10**13 - 9]))
    -9
    """
    span = max(int(ticks[-1]) - int(ticks[0]) for ticks in (real, generated))
    enough = max(_LEAST_CIRCLE, _CIRCLE_PER_TIME * max(len(real), len(generated)))
    circle = 1 << min(2 * span + 1, enough).bit_length()
    ours, theirs = real % circle, generated % circle
    spectrum = fft.rfft(np.bincount(theirs, minlength=circle).astype(np.float32))
    spectrum *= fft.rfft(np.bincount(ours, minlength=circle).astype(np.float32)).conj()
    turn = int(fft.irfft(spectrum / (np.abs(spectrum) + 1e-3), circle).argmax())
    row_at = np.full(circle, -1)
    row_at[theirs] = np.arange(len(generated))
    met = row_at[(ours + turn) % circle]
    shifts = commonest((generated[met] - real)[met >= 0], 1)
    return shifts[0] if shifts else 0


def commonest(numbers: Ints, count: int) -> list[int]:
    values, counts = np.unique(numbers, return_counts=True)
    return [*map(int, values[np.argsort(-counts, kind="stable")[:count]])]


def distinct(keys: Keys) -> Keys:
    return np.unique(keys, return_counts=True)[0]  # with the counts it sorts, which is faster


def as_keys(numbers: AnyArray) -> Keys:
    """The lowest 64 bits."""
    return (numbers % 2**64 if numbers.dtype == object else numbers).astype(np.uint64)


def hashed(*columns: AnyArray) -> Keys:
    """A key for each row, scattered over 64 bits by SplitMix64's mixing step."""
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        keys += as_keys(column) + np.uint64(0x9E3779B97F4A7C15)
        keys = (keys ^ keys >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        keys = (keys ^ keys >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        keys ^= keys >> np.uint64(31)
    return keys
