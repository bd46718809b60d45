"""Each count of a private fit, against its stated sensitivity and against plain Python."""

from functools import cache
from itertools import combinations, pairwise, product

import networkx as nx
import numpy as np
import pytest

from tggbench.generators.likeness.private.answers import Plan, Public
from tggbench.generators.likeness.private.counts import ONE, Counts
from tggbench.generators.likeness.private.measuring import ROUNDS

from strategies import random_graph

NAMES = [name for shares in ROUNDS for name in shares]


def counted(events, side, snapshots, limit, group):
    public = Public(tuple(np.bincount(side).tolist()), snapshots)
    rows = np.array(events, np.int64).reshape(-1, 3)
    counts = Counts(rows, np.array(side), public, Plan(limit, limit, np.array(group)))
    return {name: getattr(counts, name)() for name in NAMES}


def moves(first, second):
    """How far each count moved, as a share of its sensitivity."""
    assert all(first[name][1:] == second[name][1:] for name in NAMES)
    gaps = ((first[name].values - second[name].values).astype(float) for name in NAMES)
    return np.array(
        [
            np.linalg.norm(gap.ravel()) / first[name].sensitivity
            for name, gap in zip(NAMES, gaps, strict=True)
        ]
    )


def pairs_of(side):
    return [
        (u, v) for u, v in combinations(range(len(side)), 2) if side[u] != side[v] or not any(side)
    ]


def every_graph(side, snapshots, limit, group):
    pairs = pairs_of(side)
    histories = [[t for t in range(snapshots) if bits >> t & 1] for bits in range(2**snapshots)]
    found = {}
    for choice in product(range(len(histories)), repeat=len(pairs)):
        events = [(*pair, t) for pair, h in zip(pairs, choice, strict=True) for t in histories[h]]
        found[choice] = counted(events, side, snapshots, limit, group)
        for place in np.flatnonzero(choice):
            yield moves(found[choice], found[(*choice[:place], 0, *choice[place + 1 :])])


def random_graphs(count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        nodes, snapshots = rng.integers(3, 14), int(rng.choice([1, 2, 5, 9, 70]))
        side = np.sort(np.r_[0, rng.integers(2, size=nodes - 1)]) * (rng.random() < 0.3)
        pairs = np.array(pairs_of(side))
        chances = rng.random((len(pairs), 1)) ** rng.choice([0.2, 1, 8]) * (
            rng.random((len(pairs), 1)) < rng.random()
        )
        chances[0] = rng.choice([0.5, 1])
        pair, t = np.nonzero(rng.random((len(pairs), snapshots)) < chances)
        events = np.column_stack([pairs[pair], t])
        group = np.unique(rng.integers(rng.integers(1, 4), size=snapshots), return_inverse=True)[1]
        how = side, snapshots, int(rng.integers(1, snapshots + 1)), group
        yield moves(counted(events, *how), counted(events[pair > 0], *how))


def worst_cases():
    # Two hubs of the same partners; and a pair that wakes both of its ends between two others.
    book = [(hub, page, 0) for hub in (0, 1) for page in range(2, 9)]
    yield moves(*(counted(book + e, [0] * 9, 1, 1, [0]) for e in ([], [(0, 1, 0)])))
    gappy = [(end, end + 2, t) for end in (0, 1) for t in (0, 2, 4)]
    yield moves(*(counted(gappy + e, [0] * 4, 5, 2, [0] * 5) for e in ([], [(0, 1, 1), (0, 1, 3)])))


@cache
def largest_moves():
    tried = [
        *every_graph([0] * 4, 1, 1, [0]),
        *every_graph([0] * 3, 2, 1, [0, 0]),
        *every_graph([0] * 3, 3, 2, [0, 1, 1]),
        *every_graph([0, 0, 1, 1], 2, 2, [0, 0]),
        *random_graphs(300),
        *worst_cases(),
    ]
    return dict(zip(NAMES, np.max(tried, axis=0), strict=True))


@pytest.mark.parametrize("name", NAMES)
def test_the_bound_holds_and_half_of_it_would_not(name):
    assert 0.5 < largest_moves()[name] <= 1 + 1e-12


def test_the_counts_equal_those_of_networkx():
    graph = random_graph(12, 4, 130)
    found = counted(graph.events, [0] * 12, 4, 4, [0, 0, 1, 1])
    snapshots = [nx.Graph(graph.snapshot(t).tolist()) for t in range(4)]

    def credit(g):
        return sum(
            min(2, sum(1 / (g.degree[w] - 1) for w in nx.common_neighbors(g, *e))) for e in g.edges
        )

    def by_group(values):
        return pytest.approx([sum(values[:2]), sum(values[2:])])

    steps = list(pairwise(snapshots))
    leaves = [sum(1 / (g.degree[u] * g.degree[v]) for u, v in g.edges) for g in snapshots]
    loyalty = sum(
        len({*a[n]} & {*b[n]}) / (a.degree[n] * b.degree[n]) ** 0.5
        for a, b in steps
        for n in {*a} & {*b}
    )
    assert found["closed"].values / ONE == by_group([*map(credit, snapshots)])
    assert found["leaves"].values / ONE == by_group(leaves)
    assert found["ever_closed"].values / ONE == pytest.approx([credit(nx.compose_all(snapshots))])
    assert found["loyalty"].values / ONE == pytest.approx([loyalty])
    assert found["kept"].values == by_group(
        [0, *(len(nx.intersection(a, b).edges) for a, b in steps)]
    )
    assert found["stayed"].values.tolist() == [sum(len({*a} & {*b}) for a, b in steps)]
    assert found["busiest"].values[:, 0].tolist() == [
        max(d for _, d in g.degree) for g in snapshots
    ]
    assert found["bands"].values[:, 0, 0].tolist() == [len(g) for g in snapshots]
    assert found["bands"].values.sum(axis=(1, 2)).tolist() == [2 * len(g.edges) for g in snapshots]
    assert (found["new"].values + found["old"].values).tolist() == [len(g.edges) for g in snapshots]


def test_waits_worked_by_hand():
    """The pair waits 1 after its first edge and 4 after its second, and has no fifth."""
    table = counted([(0, 1, 0), (0, 1, 1), (0, 1, 5), (1, 2, 5)], [0] * 3, 8, 8, [0] * 8)[
        "pair_waits"
    ].values
    assert np.argwhere(table).tolist() == [[0, 0, 2], [0, 1, 0], [1, 1, 2]]
