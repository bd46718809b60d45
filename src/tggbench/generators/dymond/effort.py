"""Counting that can grow faster than the edges: sized beforehand, limited, and shown."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tggbench.arrays import Ints
from tggbench.errors import InputError
from tggbench.progress import progress

MAX_STEPS = 100_000_000_000
_STEPS_BETWEEN_UPDATES = 20_000_000


@dataclass(frozen=True)
class Count:
    """Making one refuses too much work, so make them all before running any."""

    what: str
    steps: Ints
    """About how many each item takes."""
    kernel: Callable[[int, int], None]
    """Does the items from its first argument up to its second."""

    def __post_init__(self) -> None:
        if (total := int(self.steps.sum())) > MAX_STEPS:
            raise InputError(
                f"DYMOND would need {total:,} steps to count {self.what}, and the limit is "
                f"{MAX_STEPS:,}. Use a shorter period, or leave out the busiest nodes."
            )

    def run(self) -> None:
        parts = np.cumsum(self.steps) // _STEPS_BETWEEN_UPDATES
        bounds = [0, *(np.flatnonzero(np.diff(parts)) + 1).tolist(), len(parts)]
        if len(bounds) == 2:
            self.kernel(*bounds)
            return
        with progress(f"dymond: counting {self.what}", len(bounds) - 1) as show:
            for done, (start, stop) in enumerate(pairwise(bounds), 1):
                self.kernel(start, stop)
                show(done, "")
