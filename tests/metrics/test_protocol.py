"""The reference values of a separate implementation, and cases worked by hand."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from tslearn.metrics import dtw as tslearn_dtw

import tggbench
from tggbench import TemporalGraph
from tggbench.metrics.fidelity import centrality, dtw, temporal
from tggbench.metrics.fidelity.quality import snapshot_statistics
from tggbench.metrics.groups import Catalogue

from strategies import random_graph

VALUES = json.loads(Path(__file__).with_name("protocol-values.json").read_text())


def fidelity(real, fake, metrics="quality,temporal", **settings):
    return tggbench.evaluate(real, fake, metrics, **settings)


def part(graph, span):
    first, last = map(int, span.removeprefix("snapshots ").split("-"))
    events = graph.events[graph.offsets[first] : graph.offsets[last + 1]]
    return TemporalGraph(events - (0, 0, first), node_ids=graph.node_ids)


@pytest.mark.parametrize("case", VALUES["comparisons"], ids=lambda c: c["data"] + c["population"])
def test_reference_scores(dataset, case):
    pair = [
        TemporalGraph(case[side])
        if case["data"] == "tiny"
        else part(dataset(case["data"]), case[side])
        for side in ("original", "generated")
    ]
    scores = fidelity(*pair, population=case["population"]).scores
    assert {name: scores[name] for name in case["scores"]} == pytest.approx(
        case["scores"], abs=1e-8, rel=0
    )


@pytest.mark.parametrize("name", VALUES["temporal_values"])
def test_reference_temporal_values(dataset, name):
    values = fidelity(dataset(name), dataset(name), "temporal").values
    for key, expected in VALUES["temporal_values"][name].items():
        assert values[key.replace("_", "/")]["original"] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [
        ("rewire", {"rate": 0.05}, 0.06),
        ("rewire", {"rate": 0.25}, 0.16),
        ("rewire", {"rate": 0.5}, 0.25),
        ("random", {}, 0.31),
    ],
)
def test_error_of_the_controls_on_england_covid(dataset, model, settings, expected):
    real = dataset("england_covid")
    fake = tggbench.generator(model, **settings).fit(real).sample()
    assert fidelity(real, fake).scores["summary/error"] == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(
    ("measure", "events", "expected"),
    [
        (temporal.correlation, [(0, 1, 0), (0, 1, 1), (1, 2, 1), (1, 2, 2)], 0.569036),
        (temporal.burstiness, [(0, 1, 0), (0, 1, 1), (0, 1, 4)], -1 / 3),
        (temporal.recurrence, [(0, 1, 0), (0, 1, 2), (1, 2, 2)], np.array([[0], [0], [0.5]])),
    ],
)
def test_temporal_values_by_hand(measure, events, expected):
    assert measure(TemporalGraph(events)) == pytest.approx(expected, abs=1e-6)


def test_tied_components_share_the_eigenvector():
    series = snapshot_statistics(TemporalGraph([(0, 1, 0), (2, 3, 0)]), [0, 1], "active")
    assert series["eigenvector"] == pytest.approx(np.array([[0.5, 0.5]]))


def test_a_copy_scores_zero_on_every_listed_score():
    real = random_graph(20, 4, 100, features=np.random.default_rng(0).normal(size=(4, 20, 2)))
    listed = [
        n for n in Catalogue().scores if n.startswith(("quality", "temporal", "summary/error"))
    ]
    assert fidelity(real, real).scores == dict.fromkeys(listed, 0)


@pytest.mark.parametrize("population", ["active", "all"])
def test_unlinked_nodes_take_no_part(population):
    features = np.random.default_rng(0).normal(size=(4, 13, 2))
    real, fake = (random_graph(12, 4, 30, seed, features=features[:, :12]) for seed in (0, 1))
    padded = [
        graph.with_events(graph.events, node_ids=[*graph.node_ids, "x"], features=features)
        for graph in (real, fake)
    ]
    expected = fidelity(real, fake, population=population).scores
    assert fidelity(*padded, population=population).scores == pytest.approx(expected)


def test_features_by_hand():
    # Column 0 has mean 2 and deviation 1 over the active nodes; column 1 is constant.
    def graph(first, second):
        features = np.array([[[first, second], [first + 2, second], [99, 99]]])
        return TemporalGraph([(0, 1, 0)], node_ids="abc", features=features)

    score = fidelity(graph(1, 0.1), graph(4, 5.1), quantiles=[0, 1]).scores
    assert score["quality/features"] == pytest.approx((np.hypot(3, 3) + np.hypot(5, 5)) / 2)


def test_extreme_features():
    def graph(seed, unit):
        features = np.random.default_rng(seed).normal(size=(2, 5, 1))
        return random_graph(5, 2, 12, features=features * unit)

    scores = [fidelity(graph(0, u), graph(1, u)).scores for u in (1, 1e200, 1e-200)]
    assert scores[1:] == [pytest.approx(scores[0])] * 2
    assert "out of range" in fidelity(graph(0, 1), graph(1, 1e200)).reasons["quality/features"]


@pytest.mark.parametrize("population", ["active", "all"])
def test_features_against_numpy_and_tslearn(population):
    rng = np.random.default_rng(0)
    real, fake = (random_graph(9, t, 4 * t, t, features=rng.normal(size=(t, 9, 3))) for t in (3, 4))

    def described(graph):
        return [
            graph.features[t, np.unique(edges if population == "active" else graph.events[:, :2])]
            for t, edges in enumerate(map(graph.snapshot, range(graph.num_snapshots)))
        ]

    pooled = np.concatenate(described(real))
    series = [
        np.array([np.quantile((x - pooled.mean(0)) / pooled.std(0), [0.2, 1], axis=0) for x in xs])
        for xs in (described(real), described(fake))
    ]
    expected = np.mean([tslearn_dtw(series[0][..., d], series[1][..., d]) for d in range(3)])
    scores = fidelity(real, fake, population=population, quantiles=[0.2, 1]).scores
    assert scores["quality/features"] == pytest.approx(expected)


def test_what_does_not_apply_is_none_with_a_reason():
    result = fidelity(TemporalGraph([(0, 1, 0), (0, 1, 1)]), TemporalGraph([(0, 1, 0)]))
    undefined = {"quality/features", "temporal/correlation", "temporal/burstiness", "summary/error"}
    assert {name for name, score in result.scores.items() if score is None} == undefined
    assert set(result.reasons) == undefined
    assert result.reasons["temporal/correlation"] == "The generated graph has a single snapshot."
    assert result.values["temporal/correlation"] == {"original": 1, "generated": None}


@pytest.mark.parametrize("population", ["active", "all"])
def test_a_graph_with_no_edges_has_error_one(population):
    real = TemporalGraph([(0, 1, 0), (0, 1, 1)])
    scores = fidelity(real, TemporalGraph([]), population=population).scores
    assert (scores["summary/error"], scores["quality/edges"]) == (1, pytest.approx(2**0.5))
    assert scores["temporal/closeness"] is None


def test_the_l1_error_uses_the_l1_norm():
    real, fake = random_graph(8, 3, 30, 1), random_graph(8, 3, 30, 2)
    result = fidelity(real, fake, cost="l1")
    ours, theirs = (snapshot_statistics(g, np.linspace(0, 1, 11), "active") for g in (real, fake))
    gaps = [result.scores[f"quality/{n}"] / (ours[n].sum() + theirs[n].sum()) for n in ours]
    for name in ("temporal/correlation", "temporal/closeness", "temporal/clustering"):
        gaps.append(result.scores[name] / sum(result.values[name].values()))
    assert result.scores["summary/error"] == pytest.approx(np.mean(gaps))


def test_tslearn_is_refused_where_it_cannot_run(monkeypatch):
    real = random_graph(5, 20, 60)
    monkeypatch.setattr(dtw, "MAX_TSLEARN_CELLS", 100)
    with pytest.raises(tggbench.InputError, match="too much memory"):
        fidelity(real, real, dtw="tslearn", band=1)
    monkeypatch.setitem(sys.modules, "tslearn", None)
    with pytest.raises(tggbench.InputError, match="pip install tslearn"):
        fidelity(real, real, dtw="tslearn")


def test_a_top_eigenvector_that_has_not_converged_is_none(monkeypatch):
    monkeypatch.setattr(centrality, "MAX_BASIS", 3000)
    chain = TemporalGraph(
        [(node, node + 1, t) for node in range(102) for t in (0, 1) if node != 99]
    )
    reasons = fidelity(chain, chain, "quality").reasons
    assert reasons.keys() == {"quality/eigenvector", "quality/katz", "quality/features"}


def test_very_long_series_need_a_band(monkeypatch):
    monkeypatch.setattr(dtw, "MAX_CELLS", 100)
    real = random_graph(5, 20, 60)
    with pytest.raises(tggbench.InputError, match="band"):
        fidelity(real, real)
    assert "band" in fidelity(real, real, "temporal").reasons["temporal/recurrence"]
    assert fidelity(real, real, band=1).scores["summary/error"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": "qualty"}, "Did you mean 'quality'"),
        ({"metrics": []}, "at least one"),
        ({"quantile": [0.5]}, "Did you mean 'quantiles'"),
        ({"quantiles": [2]}, "less than or equal to 1"),
        ({"population": "some"}, "'active' or 'all'"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(tggbench.InputError, match=message):
        tggbench.Evaluator(TemporalGraph([(0, 1, 0)]), **options)
