"""Made-up processes. Two draws of one have the same kind of structure, and share nothing else.

``layout`` seeds the nodes' places or groups, which follow ``seed`` unless it is given.
"""

from itertools import combinations

import numpy as np

from tggbench import TemporalGraph
from tggbench.arrays import Floats, timed

NODES, SNAPSHOTS = 150, 40
_PAIRS = np.array(list(combinations(range(NODES), 2)))
_REDRAWN = 0.2


def spatial(seed: int, layout: int | None = None) -> TemporalGraph:
    """Points in the unit square, linked if they are within about 0.15."""
    places = _layout_rng(seed, layout).random((NODES, 2))
    distances = np.hypot(*(places[_PAIRS[:, 0]] - places[_PAIRS[:, 1]]).T)
    return _lasting(1 / (1 + np.exp((distances - 0.15) / 0.015)), seed)


def clustered(seed: int, layout: int | None = None) -> TemporalGraph:
    """Ten equal groups, with half of the pairs inside each linked and few others."""
    groups = _layout_rng(seed, layout).permutation(NODES) % 10
    return _lasting(np.where(np.equal(*groups[_PAIRS].T), 0.5, 0.003), seed)


def cliques(seed: int, layout: int | None = None) -> TemporalGraph:
    """Eighty teams of three to seven, each of which meets in a fifth of the snapshots."""
    rng = _layout_rng(seed, layout)
    teams = [rng.choice(NODES, size, replace=False) for size in rng.integers(3, 8, size=80)]
    meetings = np.argwhere(np.random.default_rng(seed).random((len(teams), SNAPSHOTS)) < 0.2)
    return TemporalGraph(
        [(u, v, t) for team, t in meetings for u, v in combinations(teams[team], 2)],
        num_snapshots=SNAPSHOTS,
    )


def _layout_rng(seed: int, layout: int | None) -> np.random.Generator:
    return np.random.default_rng([seed if layout is None else layout, 1])


def _lasting(chances: Floats, seed: int) -> TemporalGraph:
    """A pair keeps its state from one snapshot to the next, unless it is drawn again."""
    rng = np.random.default_rng(seed)
    is_linked, snapshots = rng.random(len(chances)) < chances, []
    for _ in range(SNAPSHOTS):
        snapshots.append(_PAIRS[is_linked])
        again = np.flatnonzero(rng.random(len(chances)) < _REDRAWN)
        is_linked[again] = rng.random(len(again)) < chances[again]
    return TemporalGraph(timed(snapshots))


PROCESSES = {"spatial": spatial, "clustered": clustered, "cliques": cliques}
