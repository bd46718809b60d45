from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings

from tggbench import TemporalGraph
from tggbench.graph import linked_part
from tggbench.metrics.networks.negatives import NonEdges, PastPairs
from tggbench.metrics.networks.series import Vertices

from strategies import graphs


def timed_pairs(rows):
    return [(min(u, v), max(u, v), t) for u, v, t in rows.tolist()]


def bipartite(graph):
    sides = (np.arange(graph.num_nodes) % 3 == 1).astype(int)
    events = graph.events[sides[graph.events[:, :2]].sum(axis=1) == 1]
    return graph.with_events(events if len(events) else [(0, 1, 0)], sides=sides)


@pytest.mark.parametrize("shape", [lambda graph: graph, bipartite])
@given(graph=graphs(max_nodes=7, max_snapshots=3))
@settings(max_examples=40)
def test_draws_are_exactly_the_non_edges_that_keep_an_end(shape, graph):
    graph = linked_part(shape(graph))
    non_edges, present = NonEdges(graph, Vertices.of(graph)), set(timed_pairs(graph.events))
    group = np.arange(graph.num_nodes) if graph.sides is None else graph.sides
    for edge, (u, v, t) in enumerate(graph.events.tolist()):
        allowed = {
            (min(end, other), max(end, other), t)
            for end in (u, v)
            for other in range(graph.num_nodes)
            if group[end] != group[other]
        } - present
        assert non_edges.exists[edge] == bool(allowed)
        if allowed:
            drawn = non_edges.draw(np.full(200, edge), np.random.default_rng(edge))
            assert set(timed_pairs(drawn)) == allowed


def test_either_end_is_kept_and_the_partner_is_uniform():
    graph = TemporalGraph([(0, 1, 0), (0, 2, 0), (3, 4, 0)])
    drawn = NonEdges(graph, Vertices.of(graph)).draw(np.zeros(6000, int), np.random.default_rng(0))
    shares = {pair[:2]: count / 6000 for pair, count in Counter(timed_pairs(drawn)).items()}
    expected = {(0, 3): 1 / 4, (0, 4): 1 / 4, (1, 2): 1 / 6, (1, 3): 1 / 6, (1, 4): 1 / 6}
    assert shares == pytest.approx(expected, abs=0.02)


@given(graphs(max_nodes=7))
@settings(max_examples=40)
def test_past_pairs_match_sets(graph):
    past, earlier, rng = PastPairs(graph), set(), np.random.default_rng(0)
    nodes = range(graph.num_nodes)
    for t in range(graph.num_snapshots):
        now = set(map(tuple, graph.snapshot(t).tolist()))
        asked = np.array([(u, v, t) for u in nodes for v in nodes])
        assert past.seen(asked).tolist() == [pair[:2] in earlier for pair in timed_pairs(asked)]
        drawn, pool = timed_pairs(past.draw_absent(t, rng)), {(*pair, t) for pair in earlier - now}
        assert len(drawn) == (len(now) if pool else 0)
        assert set(drawn) <= pool
        assert len(set(drawn)) == len(drawn) or len(pool) < len(now)
        earlier |= now
