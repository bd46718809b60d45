"""The scores that are read against chance: copied pairs, whole snapshots and degree series."""

import numpy as np

from tggbench.arrays import Ints
from tggbench.metrics.privacy.copying import degree_series
from tggbench.metrics.privacy.copying.alignment import Alignment, Side
from tggbench.metrics.privacy.copying.hidden.score import HiddenPairs
from tggbench.metrics.privacy.copying.strategy import is_large
from tggbench.metrics.privacy.copying.verbatim import Verbatim
from tggbench.scores import Scores

COPIED, VERBATIM = "privacy/copied", "privacy/verbatim_snapshots"
NAMES = (COPIED, VERBATIM, degree_series.NAME)
_LARGE_NOTE = "The graph is large, so the matching is brief. It may understate a disguised copy."


class Disclosure:
    """What it learns of the original is computed when first needed, and then kept."""

    def __init__(self, real: Side, sides: Ints | None, seed: int) -> None:
        self._verbatim, self._hidden = Verbatim(real), HiddenPairs(real, sides, seed)
        self._degrees = degree_series.DegreeSeries(real)

    def score(self, given: Alignment) -> Scores:
        """``given`` is the matching by id, of a generated graph that has an edge."""
        sample, is_verbatim = given.generated, self._verbatim.snapshots(given)
        result = Scores({VERBATIM: float(is_verbatim.sum())})
        share = float(np.mean(is_verbatim[sample.events[:, 2]]))
        if share == 1 or self._verbatim.has_the_real_pairs(sample):
            result.scores[COPIED] = 1.0
        elif reason := self._hidden.obstacle:
            result.reasons[COPIED] = reason
        else:
            result.scores[COPIED] = max(share, self._hidden.excess(given))
            if is_large(sample, given.real):
                result.notes[COPIED] = _LARGE_NOTE
        result.update(self._degrees.score(sample))
        return result
