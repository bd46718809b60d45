"""Many weighted draws from few distributions."""

import numpy as np

from tggbench.arrays import AnyArray, Floats, Ints
from tggbench.compiled import jit


def draw_columns(weights: AnyArray, rows: Ints, rng: np.random.Generator) -> Ints:
    """For each of ``rows``, a column drawn in proportion to that row of ``weights``.

    A run of equal rows shares one cumulative sum, so each further draw is a binary search.
    """
    return _invert(weights, rows, rng.random(len(rows)))


@jit
def _invert(weights: AnyArray, rows: Ints, uniforms: Floats) -> Ints:
    columns = np.empty(len(rows), np.int64)
    sums = np.empty(weights.shape[1])
    total = 0.0
    for draw in range(len(rows)):
        if draw == 0 or rows[draw] != rows[draw - 1]:
            total = 0.0
            for column, weight in enumerate(weights[rows[draw]]):
                total += weight
                sums[column] = total
        columns[draw] = np.searchsorted(sums, uniforms[draw] * total, side="right")
    return columns
