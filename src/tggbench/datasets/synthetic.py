"""Seeded synthetic families, after the test processes of DAMNETS (Clarkson et al., LoG 2022)."""

from collections.abc import Sequence
from math import ceil, floor

import numpy as np

from tggbench.arrays import Mask
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph


def barabasi_albert(nodes: int = 100, links: int = 4, *, seed: int = 0) -> TemporalGraph:
    """Make a synthetic graph that grows from a star, by one node in each snapshot.

    Args:
        nodes: The number of nodes at the end.
        links: How many earlier nodes each new one joins. They are chosen in proportion to their
            degree.
        seed: Equal seeds give equal graphs.

    Returns:
        A graph of ``nodes - links`` snapshots, each of which keeps all the earlier edges.

    Examples:
        >>> from tggbench.datasets import barabasi_albert
        >>> barabasi_albert(nodes=6, links=2).edges_per_snapshot.tolist()
        [2, 4, 6, 8]
    """
    if not 1 <= links < nodes:
        raise InputError(f"links must be from 1 to nodes - 1, not {links}.")
    rng = np.random.default_rng(seed)
    edges = [(0, leaf) for leaf in range(1, links + 1)]
    events = [(u, v, 0) for u, v in edges]
    for t, new in enumerate(range(links + 1, nodes), start=1):
        degrees = np.bincount(np.ravel(edges))
        chosen = rng.choice(new, links, replace=False, p=degrees / degrees.sum())
        edges += [(old, new) for old in chosen.tolist()]
        events += [(u, v, t) for u, v in edges]
    return TemporalGraph(events, info={"synthetic": True})


def bipartite_concentration(
    side: int = 30, steps: int = 10, density: float = 0.5, rate: float = 0.1, *, seed: int = 0
) -> TemporalGraph:
    """Make a synthetic bipartite graph whose edges gather on one node.

    Each step gives the busiest right-side node some of its missing links. As many edges are taken
    from the other right-side nodes, so the total stays.

    Args:
        side: The number of nodes on each side.
        steps: The number of snapshots after the first.
        density: The chance of each edge in the first snapshot.
        rate: The share of its missing links that the busiest node gains in a step.
        seed: Equal seeds give equal graphs.

    Returns:
        A graph with ``sides``.

    Examples:
        >>> from tggbench.datasets import bipartite_concentration
        >>> graph = bipartite_concentration(side=3, steps=4)
        >>> graph.sides.tolist(), graph.num_snapshots
        ([0, 0, 0, 1, 1, 1], 5)
    """
    rng = np.random.default_rng(seed)
    linked = np.zeros((2 * side, 2 * side), dtype=bool)
    across = linked[:side, side:]
    across[:] = rng.random((side, side)) < density
    snapshots = [linked.copy()]
    for _ in range(steps):
        busiest = np.zeros_like(linked)
        busiest[:side, side + across.sum(axis=0).argmax()] = True
        missing = busiest & ~linked
        _move_edges(linked, linked & ~busiest, missing, ceil(round(rate * missing.sum(), 9)), rng)
        snapshots.append(linked.copy())
    return _from_matrices(snapshots, sides=[0] * side + [1] * side)


def community_decay(
    block: int = 20,
    steps: int = 7,
    inside: float = 0.9,
    between: float = 0.01,
    rate: float = 0.2,
    *,
    seed: int = 0,
) -> TemporalGraph:
    """Make a synthetic graph of three communities, the third of which dissolves.

    Args:
        block: The number of nodes in each community.
        steps: The number of snapshots after the first.
        inside: The chance of each edge within a community, in the first snapshot.
        between: The chance of each edge between two communities, in the first snapshot.
        rate: The share of the third's inner edges that each step turns towards the other two.
        seed: Equal seeds give equal graphs.

    Returns:
        A graph whose ``labels`` name each node's community.

    Examples:
        >>> from tggbench.datasets import community_decay
        >>> community_decay(block=5, steps=3, inside=1, between=0)
        <TemporalGraph: 15 nodes, 4 snapshots, 120 edges>
    """
    rng = np.random.default_rng(seed)
    blocks = np.repeat(np.arange(3), block)
    chance = np.where(blocks[:, None] == blocks, inside, between)
    linked = np.triu(rng.random(chance.shape) < chance, k=1)
    third = blocks == 2
    snapshots = [linked.copy()]
    for _ in range(steps):
        inner, outward = linked & np.outer(third, third), ~linked & np.outer(~third, third)
        _move_edges(linked, inner, outward, floor(round(rate * inner.sum(), 9)), rng)
        snapshots.append(linked.copy())
    return _from_matrices(snapshots, labels=[f"block {number + 1}" for number in blocks])


def _move_edges(linked: Mask, old: Mask, new: Mask, count: int, rng: np.random.Generator) -> None:
    count = min(count, int(old.sum()), int(new.sum()))
    linked.flat[rng.choice(np.flatnonzero(old), count, replace=False)] = False
    linked.flat[rng.choice(np.flatnonzero(new), count, replace=False)] = True


def _from_matrices(
    snapshots: list[Mask], sides: Sequence[int] | None = None, labels: Sequence[str] | None = None
) -> TemporalGraph:
    return TemporalGraph(
        np.argwhere(np.stack(snapshots, axis=-1)),
        node_ids=[str(node) for node in range(len(snapshots[0]))],
        num_snapshots=len(snapshots),
        sides=sides,
        labels=labels,
        info={"synthetic": True},
    )
