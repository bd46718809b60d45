"""The slot of the cycle that each snapshot lies in."""

import numpy as np

from tggbench.arrays import Ints
from tggbench.bins import Bins
from tggbench.generators.etn_gen.settings import EtnGenSettings

_HOUR = 3600


def slots_of(bins: Bins, settings: EtnGenSettings) -> tuple[Ints, int]:
    """Each snapshot's slot, and the number of slots. Bins that were dropped still count."""
    numbers = np.arange(bins.count) if bins.kept is None else np.array(bins.kept)
    if settings.period is not None:
        return numbers % settings.period // settings.slot, -(-settings.period // settings.slot)
    if not bins.dates or bins.months or bins.width > _HOUR:
        return np.zeros_like(numbers), 1
    scale = bins.origin.denominator * bins.width.denominator
    starts = int(bins.origin * scale) + numbers.astype(object) * int(bins.width * scale)
    return (starts // (_HOUR * scale) % 24).astype(np.int64), 24
