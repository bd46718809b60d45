"""The compiled kernels against NetworkX, tslearn and plain loops."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tslearn import metrics as tslearn

import tggbench
from tggbench.metrics.fidelity import temporal
from tggbench.metrics.fidelity.dtw import dtw
from tggbench.metrics.fidelity.quality import snapshot_statistics

import oracles
from strategies import graphs, random_graph


def assert_statistics_match(graph, population, quantiles=oracles.DECILES):
    expected = oracles.snapshot_statistics(oracles.networkx_snapshots(graph, population), quantiles)
    found = snapshot_statistics(graph, quantiles, population)
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], rtol=0, atol=1e-8, err_msg=name)


@settings(max_examples=200)
@given(graphs(), st.sampled_from(["active", "all"]), st.lists(st.floats(0, 1), max_size=3))
def test_snapshot_statistics(graph, population, more_quantiles):
    assert_statistics_match(graph, population, [*oracles.DECILES, *more_quantiles])


@pytest.mark.parametrize(
    "snapshot",
    [
        nx.path_graph(300),
        nx.barbell_graph(12, 30),
        nx.lollipop_graph(20, 70),
        nx.complete_graph(65),
        nx.balanced_tree(3, 4),
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(9, 15)),
        nx.barabasi_albert_graph(250, 1, seed=0),
        nx.gnm_random_graph(200, 260, seed=0),
        nx.disjoint_union_all([nx.cycle_graph(70), nx.star_graph(4), nx.complete_graph(3)]),
        nx.disjoint_union(nx.path_graph(120), nx.path_graph(121)),
        nx.ring_of_cliques(6, 4),
        nx.watts_strogatz_graph(450, 4, 0.02, seed=0),
    ],
    ids=[
        "chain",
        "barbell",
        "lollipop",
        "clique",
        "tree",
        "grid",
        "hubs",
        "sparse",
        "tie",
        "near",
        "cliques",
        "ring",
    ],
)
def test_hard_snapshots(snapshot):
    assert_statistics_match(tggbench.load([snapshot]), "active", np.linspace(0, 1, 101))


def test_the_eigenvector_is_the_limit_of_networkx_power_iteration():
    snapshot = nx.disjoint_union_all([nx.star_graph(4), nx.cycle_graph(5), nx.path_graph(2)])
    expected = sorted(nx.eigenvector_centrality(snapshot, max_iter=1000, tol=1e-13).values())
    found = snapshot_statistics(tggbench.load([snapshot]), np.linspace(0, 1, 12), "active")
    assert found["eigenvector"][0] == pytest.approx(expected, abs=1e-9)


def test_batches_and_threads_change_nothing(monkeypatch):
    graph = random_graph(30, 60, 16_000)
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("TGGBENCH_THREADS", threads)
        results.append(snapshot_statistics(graph, oracles.DECILES, "all"))
    np.testing.assert_equal(*results)
    assert_statistics_match(graph, "all")


@pytest.mark.parametrize(
    "name", ["correlation", "closeness", "clustering", "burstiness", "recurrence"]
)
@given(graphs())
def test_temporal_measures(name, graph):
    found, expected = getattr(temporal, name)(graph), getattr(oracles, name)(graph)
    if expected is None:
        assert isinstance(found, temporal.Undefined)
    else:
        np.testing.assert_allclose(found, expected, atol=1e-12)


def test_temporal_closeness_over_several_blocks_of_sources():
    graph = random_graph(700, 5, 1500)
    assert temporal.closeness(graph) == pytest.approx(oracles.closeness(graph))


@given(st.integers(1, 12), st.integers(1, 12), st.none() | st.integers(0, 4), st.integers(0, 99))
def test_dtw_equals_tslearn(first_length, second_length, band, seed):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(first_length, 3)), rng.normal(size=(second_length, 3))
    limit = {} if band is None else {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": band}
    assert dtw(a, b, band=band) == pytest.approx(tslearn.dtw(a, b, **limit))
    _, l1 = tslearn.dtw_path_from_metric(a, b, metric="cityblock", **limit)
    assert dtw(a, b, band=band, cost="l1") == pytest.approx(l1)


@pytest.mark.parametrize("settings", [{}, {"band": 1}, {"cost": "l1"}, {"cost": "l1", "band": 0}])
def test_tslearn_gives_the_same_scores(monkeypatch, settings):
    rng = np.random.default_rng(0)
    real, fake = (random_graph(9, t, 4 * t, t, features=rng.normal(size=(t, 9, 2))) for t in (7, 5))
    expected = tggbench.evaluate(real, fake, "quality,temporal", **settings).scores
    monkeypatch.delattr("tggbench.metrics.fidelity.dtw._cheapest_path")
    found = tggbench.evaluate(real, fake, "quality,temporal", dtw="tslearn", **settings).scores
    assert found == pytest.approx(expected)
