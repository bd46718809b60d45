from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ledgers import MONDAY, WEEK, drawn, graph_of

import tggbench
from tggbench import TemporalGraph
from tggbench.datasets import bipartite_concentration
from tggbench.generators.registry import control_names
from tggbench.interactions import Interactions

from strategies import graphs, named_events, random_graph

# Each feature value tells its snapshot and node.
MARKS = np.arange(6 * 30, dtype=float).reshape(6, 30, 1)
REAL = random_graph(30, 6, 400, features=MARKS, labels=[f"class {n}" for n in range(30)])


def control(name, real=REAL, seed=0, **settings):
    return tggbench.generator(name, **settings).fit(real).sample(seed)


def degrees(graph):
    return Counter((node, t) for u, v, t in graph.events.tolist() for node in (u, v))


def test_copy():
    assert control("copy") == REAL


@pytest.mark.parametrize(
    ("name", "expected"), [("shuffle", [0, 1, 2, 3, 4, 5]), ("previous", [0, 0, 1, 2, 3, 4])]
)
def test_snapshots_move_whole(name, expected):
    fake = control(name)
    origins = (fake.features[:, 0, 0] // 30).astype(int).tolist()
    assert (sorted(origins) if name == "shuffle" else origins) == expected
    assert all(np.array_equal(fake.snapshot(t), REAL.snapshot(o)) for t, o in enumerate(origins))


def test_relabel_moves_edges_features_and_labels_together():
    fake = control("relabel")
    old = fake.features[0, :, 0].astype(int)
    assert fake != REAL
    assert fake.labels == tuple(f"class {node}" for node in old)
    restored = TemporalGraph([(old[u], old[v], t) for u, v, t in fake.events])
    assert np.array_equal(restored.events, REAL.events)


@given(graphs(), st.floats(0, 1))
def test_rewire_keeps_counts_and_reports_what_it_replaced(graph, rate):
    fake = control("rewire", graph, rate=rate)
    assert np.array_equal(fake.edges_per_snapshot, graph.edges_per_snapshot)
    new = Counter(t for *_, t in named_events(fake) - named_events(graph))
    assert fake.info["rate_achieved"] == new.total() / graph.num_edges
    pairs = len(list(combinations(graph.linked_nodes, 2)))
    for t, edges in enumerate(graph.edges_per_snapshot):
        assert abs(new[t] - min(rate * edges, pairs - edges)) <= 1


def test_rewire_reaches_its_rate_on_snapshots_of_one_edge():
    sparse = TemporalGraph([(t % 7, 7 + t % 5, t) for t in range(200)])
    assert control("rewire", sparse).info["rate_achieved"] == 0.25


def test_rewire_leaves_a_complete_snapshot_alone():
    complete = TemporalGraph([(u, v, 0) for u, v in combinations(range(5), 2)])
    fake = control("rewire", complete, rate=1)
    assert (fake, fake.info) == (complete, {"rate_achieved": 0})


def test_rewire_redraws_features_from_their_own_column():
    real = REAL.with_events(REAL.events, features=np.concatenate([MARKS, -1 - MARKS], axis=2))
    fake = control("rewire", real, rate=0.5)
    assert (fake.features != real.features).mean() == pytest.approx(0.5, abs=0.02)
    assert all(np.isin(fake.features[..., d], real.features[..., d]).all() for d in (0, 1))


@given(graphs())
def test_configuration_keeps_every_degree(graph):
    assert degrees(control("configuration", graph)) == degrees(graph)


@pytest.mark.parametrize(("name", "outcomes"), [("configuration", 3), ("random", 15)])
def test_every_outcome_is_equally_likely(name, outcomes):
    snapshots = 300 * outcomes
    fake = control(name, TemporalGraph([(u, u + 1, t) for u in (0, 2) for t in range(snapshots)]))
    counts = Counter(fake.snapshot(t).tobytes() for t in range(snapshots))
    assert set(fake.edges_per_snapshot) == {2}
    assert list(counts.values()) == pytest.approx([300] * outcomes, rel=0.2)


def test_markov_rates_by_hand():
    real = TemporalGraph([(0, 1, 0), (2, 3, 0), (0, 1, 1), (0, 1, 2), (0, 2, 2)])
    assert control("markov", real).info == {"keep_rate": 2 / 3, "add_rate": 1 / 9}


def test_markov_output_has_the_fitted_rates():
    fake = control("markov", tggbench.datasets.community_decay(block=40))
    assert control("markov", fake).info == pytest.approx(fake.info, rel=0.1)


@pytest.mark.parametrize("name", control_names())
def test_sides_are_kept_and_nothing_is_merged(name):
    square = bipartite_concentration(side=12, density=0.3)
    # Interleave the sides, so that neither is always the lower end of an edge.
    place = np.r_[0:24:2, 1:24:2]
    events = [(place[u], place[v], t) for u, v, t in square.events if u > 3]
    real = TemporalGraph(events, node_ids=square.node_ids, sides=[0, 1] * 12)
    fake = control(name, real)
    assert (fake.events[:, :2].sum(axis=1) % 2 == 1).all()
    assert (fake.sides.tolist(), fake.counts.merged) == ([0, 1] * 12, 0)


LEDGER = drawn(size=300)
WEIGHTED = random_graph(30, 6, 400, weights=np.arange(400), features=MARKS)


def rows_of(graph, *columns):
    return sorted(zip(*(getattr(graph.interactions, c).tolist() for c in columns), strict=True))


@pytest.mark.parametrize("real", [WEIGHTED, LEDGER])
def test_a_copy_equals_an_original_with_weights_or_interactions(real):
    assert control("copy", real) == real


@pytest.mark.parametrize("name", ["relabel", "shuffle", "shuffle-amounts"])
def test_other_copies_carry_weights(name):
    fake = control(name, WEIGHTED)
    assert fake != WEIGHTED
    assert sorted(fake.flows.weights) == sorted(WEIGHTED.flows.weights)


@pytest.mark.parametrize(
    ("name", "kept", "spoiled"),
    [
        ("relabel", ("ticks", "amounts"), "sources"),
        ("shuffle", ("sources", "targets", "amounts"), "ticks"),
        ("rewire", ("ticks", "amounts"), "sources"),
        ("configuration", ("ticks", "amounts"), "targets"),
        ("shuffle-times", ("sources", "targets", "amounts"), "ticks"),
        ("shuffle-amounts", ("sources", "targets", "ticks"), "amounts"),
    ],
)
def test_other_copies_carry_interactions(name, kept, spoiled):
    fake = control(name, LEDGER)
    assert rows_of(fake, *kept) == rows_of(LEDGER, *kept)
    assert rows_of(fake, *kept, spoiled) != rows_of(LEDGER, *kept, spoiled)
    if name.startswith("shuffle-"):
        assert rows_of(fake, spoiled) == rows_of(LEDGER, spoiled)


@pytest.mark.parametrize("name", [name for name in control_names() if name != "shuffle-times"])
@pytest.mark.parametrize("width", ["7", "5/2", "1/3"])
def test_interactions_change_no_controls_snapshots(name, width):
    rows = Interactions(*np.random.default_rng(0).integers([9, 9, 14], size=(60, 3)).T)
    real = graph_of(rows, width, int(14 / Fraction(width)) + 1, origin=0, dates=False)
    assert control(name, real).data_hash == control(name, real.with_events(real.events)).data_hash


def exchanges(graph):
    """The rows of each edge, with their direction relative to its first row."""
    found = {}
    for tick, amount, u, v in rows_of(graph, "ticks", "amounts", "sources", "targets"):
        found.setdefault((frozenset([u, v]), (tick - MONDAY) // WEEK), []).append((tick, amount, u))
    return sorted([(t, a, u == own[0][2]) for t, a, u in own] for own in found.values())


@pytest.mark.parametrize("name", ["rewire", "configuration"])
def test_the_rows_of_an_edge_move_together(name):
    assert exchanges(control(name, LEDGER)) == exchanges(LEDGER)


def test_rewiring_nothing_keeps_every_row_and_rewiring_all_keeps_the_senders_side():
    assert tggbench.generator("rewire", rate=0).fit(LEDGER).sample() == LEDGER
    rows = LEDGER.interactions
    one_way = rows.replace(sources=2 * rows.sources + 1, targets=2 * rows.targets)
    real = TemporalGraph.from_interactions(
        one_way, LEDGER.bins, node_ids=[*map(str, range(50))], sides=[0, 1] * 25
    )
    for model in (tggbench.generator("rewire", rate=1), tggbench.generator("configuration")):
        assert (model.fit(real).sample().interactions.sources % 2 == 1).all()


@pytest.mark.parametrize("name", ["random", "markov"])
def test_random_edges_get_one_row_each_and_replay_nothing(name):
    fake = control(name, LEDGER)
    assert len(fake.interactions) == fake.num_edges
    assert 0.4 < (fake.interactions.sources < fake.interactions.targets).mean() < 0.6
    assert tggbench.evaluate(LEDGER, fake, "interactions").scores["privacy/replayed"] == 0
