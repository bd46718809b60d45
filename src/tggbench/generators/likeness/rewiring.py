"""Rounds of swaps that bring a snapshot's totals to their targets, and leave its degrees alone."""

from collections.abc import Mapping

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.generators.likeness.kernels import LOCAL, SPAN, Context, swap
from tggbench.generators.likeness.summary import TOTALS, Total
from tggbench.generators.likeness.totals import edges_of, measure, paths, stubs_of

# A miss costs (importance * miss / (target + floor + slack * edges)) ** 2. Without the slack, a
# total that is small for its snapshot would outvote all the others.
_COSTS: Mapping[Total, tuple[float, float, float]] = {
    "kept": (2, 3, 0.05),
    "returning": (1, 3, 0.05),
    "new": (2, 3, 0.01),
    "bridging": (1, 3, 0.01),
    "closing": (1, 3, 0.01),
    "closing_now": (0.5, 3, 0.01),
    "circle": (0.5, 0.3, 0.01),
    "habit": (1, 3, 0.05),
    "streak": (2, 1, 0.02),
    "absence": (0.5, 3, 0.05),
    "loyalty": (1, 1, 0),
    "leaves": (3, 1, 0),
    "hubs": (3, 1, 0),
    "community_fit": (1, 3, 0.5),
    "label_fit": (1, 3, 0.5),
    "span": (1, 0.1, 0),
    "triangles": (1, 1, 0),
    "clustering": (1, 0.5, 0),
    "closed_stubs": (2, 3, 0),
    "distance": (1, 0.1, 0),
    "diameter": (0.5, 0.1, 0),
    "reach": (1, 0.01, 0),
}
_IMPORTANCE, _FLOOR, _SLACK = np.array([_COSTS[name] for name in TOTALS]).T
_DISTANCE = TOTALS.index("distance")
_LOW_ENOUGH = 1e-3
_PATIENCE, _GAIN = 12, 0.95
"""Stop when so many rounds have not cut the loss by this factor."""
LEAST_TRIES = 200
"""A round tries so many swaps, and one more for each edge."""


def rewire(
    edges: Ints,
    targets: Mapping[Total, float],
    old: Ints,
    at: Context,
    *,
    bipartite: bool,
    rounds: int,
    heat: float,
    rng: np.random.Generator,
) -> tuple[Ints, Floats]:
    """The edges after the best round, and their totals."""
    graph, sources = stubs_of(edges, len(at.ids)), rng.permutation(len(at.ids))
    totals, _ = measure(graph, at, sources)
    target = np.array([targets.get(name, 0.0) for name in TOTALS], float)
    importance = _IMPORTANCE * [name in targets for name in TOTALS]
    if "triangles" not in targets:  # as in a private summary, where one total must do for three
        importance[TOTALS.index("closed_stubs")] *= 2
    floor = _FLOOR + _SLACK * len(edges)
    weights = np.square(importance / (abs(target) + floor))[:LOCAL]

    def loss() -> float:
        misses = importance * (totals - target) / (np.maximum(abs(totals), abs(target)) + floor)
        return float(misses @ misses)

    best, lowest = (edges, totals.copy()), [loss()]
    for _ in range(rounds):
        has_stalled = len(lowest) > _PATIENCE and lowest[-1] > _GAIN * lowest[-1 - _PATIENCE]
        if lowest[-1] < _LOW_ENOUGH or has_stalled:
            break
        if "distance" in targets:  # No swap can see the paths. Edges that span less lengthen them.
            target[SPAN] = totals[SPAN] * np.clip(
                totals[_DISTANCE] / max(target[_DISTANCE], 1), 0.8, 1.2
            )
            weights[SPAN] = (_IMPORTANCE[SPAN] / (target[SPAN] + _FLOOR[SPAN])) ** 2
        misses, chances = (totals - target)[:LOCAL], rng.random((len(edges) + LEAST_TRIES, 6))
        swap(graph, at, misses, weights, old, bipartite, heat / len(edges), chances)
        totals[:LOCAL] = target[:LOCAL] + misses
        if "distance" in targets:
            totals[LOCAL:] = paths(graph.starts, graph.far, sources)
        if (now := loss()) < lowest[-1]:
            best = edges_of(graph), totals.copy()
        lowest.append(min(now, lowest[-1]))
    return best
