"""The chances that a pair or a node comes again, from the noisy table of its waits."""

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from tggbench.arrays import Floats
from tggbench.generators.likeness.private.answers import MARKS, Noisy
from tggbench.generators.likeness.summary import OCTAVES, Rates, octaves

# Log odds of staying: a level, and its rise with each octave of edges so far. Then the same two of
# returning, and its change with each octave of absence. Where noise hides them, these stand.
_ASSUMED = np.array([-1.0, 0.5, -3.0, 0.5, -0.6])
_DOUBT = np.array([3.0, 0.3, 3.0, 0.3, 0.3])
_MISFIT = 0.15
"""The share by which a cell may differ from so simple a law, beside its noise."""


def rates_of(waits: Noisy) -> Rates:
    table, deviation = waits
    never, came = table[:, 0], table[:, 1]
    columns = np.arange(table.shape[2])
    # Those that began to wait in each octave. One that never came was, on average, there for half.
    at_least = np.cumsum((came + never)[:, ::-1], axis=1)[:, ::-1]
    waiting = (at_least - never * np.where(columns > 1, 0.5, 1)).clip(0)
    lengths = np.maximum(2.0 ** (columns - 1), 1)
    missed = np.log2(np.maximum(0.75 * 2.0**columns - 0.5, 1))
    doubt = np.sqrt(2 * deviation**2 + came.clip(1) + (_MISFIT * came) ** 2)

    def misses(law: Floats) -> Floats:
        stays, returns = _chances(law, octaves(MARKS)[:, None], missed)
        share = np.where(columns == 0, stays, 1 - (1 - returns) ** lengths)
        return np.append((came - waiting * share) / doubt, (law - _ASSUMED) / _DOUBT)

    steps = np.arange(OCTAVES)
    middles = np.log2(0.75 * 2.0**steps + 0.5)
    stays, returns = _chances(least_squares(misses, _ASSUMED).x, steps[:, None], middles)
    staying = stays.repeat(OCTAVES, axis=1)  # the length of a run is not measured
    return Rates(staying=staying.round(5).tolist(), returning=returns.round(5).tolist())


def _chances(law: Floats, edges: np.ndarray, missed: Floats) -> tuple[Floats, Floats]:
    return expit(law[0] + law[1] * edges), expit(law[2] + law[3] * edges + law[4] * missed)
