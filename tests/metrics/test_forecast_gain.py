"""The forecast gain, against NetworkX, scikit-learn and its targets."""

import subprocess
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from disguises import control, renamed
from hypothesis import given
from hypothesis import strategies as st
from processes import clustered
from scipy.stats import chisquare
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.datasets.large_shapes import cliques
from tggbench.graph import linked_part
from tggbench.metrics.utility import forecast, forecast_cases
from tggbench.metrics.utility.forecast import NAME, ForecastGain, fit_forecaster
from tggbench.metrics.utility.forecast_cases import draw_cases

from strategies import graphs, random_graph

uniform = control("random")


@pytest.fixture(scope="module")
def real():
    return linked_part(clustered(0), 12)


def two_sided(graph):
    """Its edges between even and odd nodes."""
    crossing = graph.events[graph.events[:, :2].sum(axis=1) % 2 == 1]
    return graph.with_events(crossing, sides=np.arange(graph.num_nodes) % 2)


def plain_classes(graph, t):
    """For each task, the edges and the absent pairs that may be drawn at ``t``."""
    seen = {(u, v) for u, v, s in graph.events.tolist() if s < t}
    now = set(map(tuple, graph.snapshot(t).tolist()))
    known = sorted({node for pair in seen for node in pair})
    unseen = set(combinations(known, 2)) - seen
    if graph.sides is not None:
        unseen = {(u, v) for u, v in unseen if graph.sides[u] != graph.sides[v]}
    return [(pairs & now, pairs - now) for pairs in (seen, unseen)]


def plain_features(graph, pairs, t):
    past = [event for event in graph.events.tolist() if event[2] < t]
    views = [nx.empty_graph(graph.num_nodes) for _ in range(2)]
    views[0].add_edges_from((u, v) for u, v, s in past if s == t - 1)
    views[1].add_edges_from((u, v) for u, v, _ in past)
    rows = []
    for pair in pairs:
        ages = [t - s for u, v, s in past if (u, v) == pair]
        row = [1 / min(ages), *np.log1p([min(ages), len(ages)])] if ages else [0, 0, 0]
        for view in views:
            degrees = sorted(view.degree[node] for node in pair)
            row += list(np.log1p([len(nx.common_neighbors(view, *pair)), *degrees]))
        rows.append(row)
    return rows - np.mean(rows, axis=0)


@given(graphs(max_nodes=10, max_snapshots=6), st.booleans(), st.integers(1, 2))
def test_cases_and_features_are_those_of_plain_loops(graph, has_sides, start):
    graph = two_sided(graph) if has_sides else graph
    tasks = draw_cases(graph, start, np.random.default_rng(0))
    for t in range(graph.num_snapshots):
        for cases, (edges, absent) in zip(tasks, plain_classes(graph, t), strict=True):
            here, each = cases.rows[:, 2] == t, min(len(edges), len(absent)) * (t >= start)
            pairs = [tuple(sorted(pair)) for pair in cases.rows[here, :2].tolist()]
            assert len(pairs) == len(set(pairs) & (edges | absent)) == 2 * each
            assert cases.is_edge[here].tolist() == [pair in edges for pair in pairs]
            assert cases.is_edge[here].sum() == each
            if each:
                expected = plain_features(graph, pairs, t)
                assert cases.features[here] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("shape", [lambda graph: graph, two_sided], ids=["plain", "sides"])
@pytest.mark.parametrize("nodes", [11, 12])
def test_absent_pairs_are_drawn_uniformly(shape, nodes):
    graph, rng = shape(random_graph(nodes, 5, 70, seed=2)), np.random.default_rng(0)
    draws = [draw_cases(graph, 4, rng) for _ in range(200)]
    for task, (_, absent) in enumerate(plain_classes(graph, 4)):
        rows = np.vstack([drawn[task].rows[~drawn[task].is_edge, :2] for drawn in draws])
        counts = Counter(map(tuple, np.sort(rows).tolist()))
        assert set(counts) == absent
        assert chisquare(list(counts.values())).pvalue > 0.001


def test_a_snapshot_gives_at_most_300_of_each_class():
    tasks = draw_cases(random_graph(100, 3, 6_000), 2, np.random.default_rng(0))
    assert [len(cases) for cases in tasks] == [600, 600]


def test_the_gain_is_that_of_scikit_learn(real):
    scorer, fake = ForecastGain(real), tggbench.generator("rewire").fit(real).sample(0)
    gains, believed = {}, []
    for name, graph in {"original": real, "generated": fake}.items():
        chances = []
        for cases, test in zip(scorer._training(graph), scorer._test, strict=True):
            assert (cases.rows[:, 2].max(), test.rows[:, 2].min()) == (8, 9)
            model = LogisticRegression(C=1 / 30, fit_intercept=False, tol=1e-10, max_iter=999)
            fitted = model.fit(cases.features, cases.is_edge).predict_proba(cases.features)
            fall = len(cases) * np.log(2) - log_loss(cases.is_edge, fitted, normalize=False)
            believed.append(fall > 14)
            forecasts = model.predict_proba(test.features)[:, 1]
            chances += list(forecasts if believed[-1] else np.full(len(test), 0.5))
        truth = np.concatenate([test.is_edge for test in scorer._test])
        gains[name] = 0.25 - brier_score_loss(truth, chances)
    result = scorer.score(fake)
    assert result.values[NAME] == pytest.approx(gains, abs=1e-6)
    assert result.scores[NAME] == pytest.approx(gains["generated"] / gains["original"], abs=1e-5)
    assert 0 < result.scores[NAME] < 1


def test_a_fit_that_luck_explains_is_dropped(real, monkeypatch):
    cases, _ = draw_cases(uniform(real, 0), 1, np.random.default_rng(0))
    assert not fit_forecaster(cases).any()
    monkeypatch.setattr(forecast, "LUCK", 0)
    assert fit_forecaster(cases).any()


@pytest.mark.parametrize(("cut", "expected"), [(None, 9), (5, 5)])
def test_only_the_snapshots_before_the_cut_are_read(real, cut, expected):
    scorer, early = ForecastGain(real, cut=cut), linked_part(real, expected)
    later = uniform(real, 0).events[real.offsets[expected] :]
    spoiled = real.with_events(np.vstack([real.events[: early.num_edges], later]))
    assert scorer.cut == expected
    assert scorer.score(early) == scorer.score(spoiled) == scorer.score(real)
    assert scorer.score(early).scores == {NAME: 1}
    assert scorer.score(linked_part(real, expected - 1)).values != scorer.score(real).values


@pytest.mark.parametrize("cut", [-1, 0, 12])
def test_a_cut_must_leave_both_parts(real, cut):
    with pytest.raises(InputError, match="both sides"):
        ForecastGain(real, cut=cut)


def test_a_copy_that_lost_its_sides_takes_the_originals(real):
    sided = two_sided(real)
    scorer = ForecastGain(sided)
    assert scorer.score(sided.with_events(sided.events)) == scorer.score(sided)


def test_a_graph_that_teaches_nothing_gains_0(real):
    for fake in real.with_events([]), linked_part(real, 1):
        result = ForecastGain(real).score(fake)
        assert (result.scores[NAME], result.values[NAME]["generated"]) == (0, 0)
        assert "nothing" in result.notes[NAME]


@pytest.mark.parametrize(
    ("original", "reason"),
    [
        (TemporalGraph([(0, 1, 0)]), "0 test cases"),
        (TemporalGraph([], num_snapshots=9), "0 test cases"),
        (random_graph(20, 10, 150), "needs 100"),
        (random_graph(60, 10, 3_000), "hardly forecasts"),
    ],
)
def test_an_original_that_cannot_be_forecast_gives_a_reason(original, reason):
    result = ForecastGain(original).score(original)
    assert not result.scores
    assert reason in result.reasons[NAME]


def test_a_long_series_is_sampled_with_a_note(monkeypatch):
    real = clustered(0)
    fake = tggbench.generator("rewire").fit(real).sample(0)
    exact = ForecastGain(real).score(fake)
    monkeypatch.setattr(forecast_cases, "MAX_SNAPSHOTS", 6)
    scorer = ForecastGain(real)
    sampled = scorer.score(fake)
    assert [len(np.unique(cases.rows[:, 2])) for cases in scorer._test] == [6, 6]
    assert (exact.notes, "estimate" in sampled.notes[NAME]) == ({}, True)
    assert sampled.scores[NAME] == pytest.approx(exact.scores[NAME], abs=0.05)


def test_it_imports_no_torch():
    code = f"import sys, {forecast.__name__}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_no_random_graph_is_useful_for_the_example():
    example = tggbench.load(Path(__file__).parents[2] / "data/example.csv")
    for seed in range(20):
        result = ForecastGain(example, seed).score(uniform(example, seed))
        assert not result.scores
        assert "test cases" in result.reasons[NAME]


@pytest.mark.parametrize(
    ("name", "seeds"),
    [
        ("wiki_small", 10),
        ("england_covid", 1),
        *(
            pytest.param(name, 5, marks=pytest.mark.slow)
            for name in ("england_covid", "twitter_tennis", "bitcoin", "insecta")
        ),
    ],
)
def test_a_copy_gains_all_and_random_nothing(dataset, name, seeds):
    real = dataset(name)
    for seed in range(seeds):
        scorer = ForecastGain(real, seed)
        early = linked_part(real, scorer.cut)
        assert scorer.score(renamed(early, seed)).scores[NAME] >= 0.97
        assert scorer.score(uniform(early, seed)).scores[NAME] <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize("snapshots", [28, 500_000])
def test_150_000_nodes(snapshots):
    real = cliques(150_000, snapshots, 600_000)
    result = ForecastGain(real).score(uniform(real, 0))
    assert result.scores[NAME] <= 0.05
    assert ("estimate" in result.notes[NAME]) == (snapshots > 28)
