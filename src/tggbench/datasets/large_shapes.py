"""Seeded synthetic graphs as large as the study's IMDB and Reddit, for measuring cost.

They share those datasets' counts and nothing else, so no score on them speaks of the real ones.
"""

from collections.abc import Callable

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph

_CLIQUE_SIZES = {2: 0.3, 3: 0.3, 4: 0.25, 5: 0.15}
_GROWTH = 5.4
"""The last snapshot's size over the first's, as in the study's table for IMDB."""
_EDGES_PER_PAIR = 8
_MOST_ROUNDS = 200


def cliques(
    nodes: int = 150_544, snapshots: int = 28, edges: int = 296_000, *, seed: int = 0
) -> TemporalGraph:
    """Cliques of 2 to 5 nodes. Each node has one place, and the busy ones share the rest."""
    rng = np.random.default_rng(seed)
    busy, growth = _heavy_tail(nodes, 0.8, rng), np.linspace(1, _GROWTH, snapshots)
    sizes = rng.choice([*_CLIQUE_SIZES], edges, p=[*_CLIQUE_SIZES.values()])
    sizes = sizes[np.cumsum(sizes * (sizes - 1) // 2) <= edges]
    if sizes.sum() < nodes:
        raise InputError(f"{edges:,} edges in small cliques cannot link {nodes:,} nodes.")
    members = rng.permutation(np.r_[np.arange(nodes), _draw(busy, sizes.sum() - nodes, rng)])
    starts, times = np.cumsum(sizes) - sizes, _draw(growth, len(sizes), rng)
    inside = [
        np.column_stack([members[starts[has] + first], members[starts[has] + last], times[has]])
        for last in range(1, max(_CLIQUE_SIZES))
        for has in [sizes > last]
        for first in range(last)
    ]

    def more(count: int) -> Ints:
        return np.column_stack([_draw(weights, count, rng) for weights in (busy, busy, growth)])

    return _filled(np.vstack(inside), more, edges, nodes, snapshots)


def visits(
    users: int = 10_000, items: int = 984, hours: int = 744, edges: int = 672_000, *, seed: int = 0
) -> TemporalGraph:
    """Users return to a few favourite items, with a daily rhythm. Bipartite."""
    rng = np.random.default_rng(seed)
    count = max(users, items, edges // _EDGES_PER_PAIR)
    pairs = np.column_stack(
        [
            first + np.r_[np.arange(size), _draw(_heavy_tail(size, tail, rng), count - size, rng)]
            for first, size, tail in [(0, users, 0.5), (users, items, 1.0)]
        ]
    )
    fondness = _heavy_tail(count, 0.6, rng)
    rhythm = 1 + 0.5 * np.sin(2 * np.pi * np.arange(hours) / 24)

    def more(count: int) -> Ints:
        return np.column_stack([pairs[_draw(fondness, count, rng)], _draw(rhythm, count, rng)])

    once_each = np.column_stack([pairs, _draw(rhythm, count, rng)])
    return _filled(once_each, more, edges, users + items, hours, [0] * users + [1] * items)


def _heavy_tail(size: int, exponent: float, rng: np.random.Generator) -> Floats:
    return np.asarray((1.0 + rng.permutation(size)) ** -exponent)


def _draw(weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    return rng.choice(len(weights), count, p=weights / weights.sum())


def _filled(
    events: Ints,
    more: Callable[[int], Ints],
    edges: int,
    nodes: int,
    snapshots: int,
    sides: list[int] | None = None,
) -> TemporalGraph:
    """Replace what self loops and repeats lose, until there are exactly ``edges``."""
    shape, keys = (nodes, nodes, snapshots), set()
    for _ in range(_MOST_ROUNDS):
        low, high = np.sort(events[:, :2], axis=1).T
        keys.update(np.ravel_multi_index((low, high, events[:, 2]), shape)[low < high].tolist())
        if len(keys) >= edges:
            break
        events = more(edges - len(keys))
    if len(keys) != edges:
        raise InputError(f"{edges:,} edges do not suit {nodes:,} nodes in {snapshots:,} snapshots.")
    return TemporalGraph(
        np.column_stack(np.unravel_index(np.fromiter(keys, np.int64), shape)),
        node_ids=[str(node) for node in range(nodes)],
        num_snapshots=snapshots,
        sides=sides,
        info={"synthetic": True},
    )
