"""The kernel between two nodes, as a function kappa of the cosine r of their features.

From S_0 = T_0 = r, each layer of an infinitely wide ReLU network gives, with r = S_(l-1):

    D_l = 1 - arccos(r) / pi
    S_l = r * D_l + sqrt(1 - r^2) / pi
    T_l = T_(l-1) * (D_l + skip) + S_l

kappa is T_L, or with jumping knowledge T_0 + ... + T_L. This is the standard recursion. The
authors' code equals it at L = 1 only, and is not positive semi-definite deeper.
"""

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from tggbench.arrays import Floats, Ints
from tggbench.compiled import jit

ALIGNED = 1 - 1e-14
"""A cosine above this counts as 1. arccos is so steep there that rounding would cost 8 digits."""

# arccos(r) / (pi * sqrt(1 - r)) is smooth on [0, 1], and this polynomial is within 1e-14 of it.
# Unlike a call of arccos, it runs in vector registers.
_DEGREE = 16
_ANGLE_TERMS = (
    Chebyshev.interpolate(lambda r: np.arccos(r) / (np.pi * np.sqrt(1 - r)), _DEGREE, domain=[0, 1])
    .convert(kind=Polynomial)
    .coef
)


@jit
def add_tile(
    cosines: Floats,
    offsets: Ints,
    bags: Ints,
    counts: Floats,
    sums: Floats,
    layers: int,
    skip: float,
    jumping: bool,
) -> None:
    """``sums += C.T @ kappa(cosines)``, for C in CSR form. It overwrites ``cosines``."""
    width = cosines.shape[1]
    tangent, total = np.empty(width), np.empty(width)
    for row in range(len(cosines)):
        covariance = cosines[row]
        for i in range(width):
            tangent[i] = total[i] = covariance[i]
        for _ in range(layers):
            _add_layer(covariance, tangent, total, skip)
        values = total if jumping else tangent
        for entry in range(offsets[row], offsets[row + 1]):
            target, count = sums[bags[entry]], counts[entry]
            for i in range(width):
                target[i] += count * values[i]


@jit
def _add_layer(covariance: Floats, tangent: Floats, total: Floats, skip: float) -> None:
    for i in range(len(covariance)):
        r = covariance[i]
        size = 1.0 if abs(r) > ALIGNED else abs(r)
        angle = 0.0
        for power in range(_DEGREE + 1):
            angle = angle * size + _ANGLE_TERMS[_DEGREE - power]
        angle *= np.sqrt(1 - size)
        derivative = 1 - angle if r > 0 else angle
        covariance[i] = r * derivative + np.sqrt((1 - size) * (1 + size)) * (1 / np.pi)
        tangent[i] = tangent[i] * (derivative + skip) + covariance[i]
        total[i] += tangent[i]
