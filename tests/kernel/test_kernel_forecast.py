import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_kernel import kappa
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import ndcg_score

from tggbench import InputError, TemporalGraph
from tggbench.kernel import forecast, forecasting
from tggbench.kernel.ranking import ndcg

FIXED = {"recent": None, "layers": 2, "ridge": 0.01}


def volumes(nodes=14, steps=10, seed=0):
    """Source x target x step, with every pair present, so that the split is 7, 2 and 1 steps."""
    rng = np.random.default_rng(seed)
    return rng.random((nodes, nodes, 1)) ** 4 * (1 + rng.random((nodes, nodes, steps)))


def graph_of(amounts):
    return TemporalGraph(np.argwhere(amounts), weights=amounts[amounts != 0])


@settings(max_examples=30)
@given(st.integers(2, 25), st.integers(0, 99))
def test_ndcg_equals_scikit_learns_with_ties(width, seed):
    gains, scores = np.random.default_rng(seed).integers(4, size=(2, 5, width)).astype(float)
    gains[:, 0] += 0.5
    assert ndcg(gains, scores) == pytest.approx(ndcg_score(gains, scores, k=10))


def test_it_equals_a_dense_computation_with_scikit_learn():
    amounts = volumes() * (1 - np.eye(14))[..., None]
    shares = amounts / amounts.sum(axis=1, keepdims=True)

    def features(step):
        codes = np.cos(np.outer(np.arange(step), np.sqrt(20) ** (-np.arange(20) / np.sqrt(20))))
        touching = shares[..., :step].sum(axis=(0, 2)) + shares[..., :step].sum(axis=(1, 2))
        rows = np.column_stack([np.tile(2 * 13 * codes.sum(axis=0), (14, 1)), touching])
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    mean = shares[..., 6].mean(axis=0)
    model = KernelRidge(alpha=0.01 * 3, kernel="precomputed")
    model.fit(kappa(features(6) @ features(6).T, 2), shares[..., 6] - mean)
    predicted = mean + model.predict(kappa(features(9) @ features(6).T, 2))
    result = forecast(graph_of(volumes()), **FIXED)
    assert result["steps"] == {"fit": 6, "validation": [7, 8], "test": [9]}
    found = [method["ndcg"] for method in (result, *result["baselines"].values())]
    rankings = (predicted, shares[..., 8], np.tile(mean, (14, 1)))
    assert found == pytest.approx([ndcg_score(shares[..., 9], r, k=10) for r in rankings])
    assert list(result["baselines"]) == ["repeat_last_step", "shared_ranking"]


def test_neither_the_step_itself_nor_the_test_steps_inform_the_choice():
    amounts = volumes()
    changed = amounts.copy()
    changed[..., 9] = volumes(seed=1)[..., 9]
    before, after = (forecast(graph_of(a), layers=1) for a in (amounts, changed))
    assert before["settings"] == after["settings"]
    assert before["validation_ndcg"] == after["validation_ndcg"]
    assert before["ndcg"] > before["baselines"]["shared_ranking"]["ndcg"]
    assert after["ndcg"] < before["ndcg"]
    assert (
        before["validation_ndcg"]
        >= forecast(graph_of(amounts), layers=1, ridge=1, recent=5)["validation_ndcg"]
    )
    flows = [forecasting.Outflows.of(graph_of(a), self_loops=False) for a in (amounts, changed)]
    assert np.array_equal(*(f.bags(9, forecasting.ForecastSettings()).rows for f in flows))
    assert json.loads(json.dumps(before, allow_nan=False)) == before


def test_units_node_names_and_self_loops_do_not_matter():
    amounts, order = volumes(), np.random.default_rng(0).permutation(14)
    changed = 1000 * amounts[order][:, order] + np.eye(14)[..., None] * 1e5
    options = {**FIXED, "recent": 5}
    expected = forecast(graph_of(amounts), **options)["ndcg"]
    assert forecast(graph_of(changed), **options)["ndcg"] == pytest.approx(expected)
    with_loops = forecast(graph_of(changed), **options, self_loops=True)
    assert with_loops["baselines"]["repeat_last_step"]["ndcg"] > 0.999


def test_gaps_and_nodes_with_no_past():
    rows = [(0, 1, t) for t in range(0, 24, 2)] + [(2, 3, 22)]
    result = forecast(TemporalGraph(rows, weights=np.ones(13)), **FIXED)
    assert result["steps"] == {"fit": 16, "validation": [18, 20], "test": [22]}
    # Node 0 is forecast exactly. Node 2 has no last step, so its four candidates tie.
    tied = np.mean(1 / np.log2([2, 3, 4, 5]))
    assert result["baselines"]["repeat_last_step"]["ndcg"] == pytest.approx((1 + tied) / 2)


@pytest.mark.parametrize(
    ("graph", "limits", "message"),
    [
        (TemporalGraph([(0, 1, 0)]), {}, "needs edge weights"),
        (graph_of(-volumes()), {}, "negative"),
        (graph_of(volumes(steps=3)), {}, "3, 0 and 0 steps"),
        (TemporalGraph([(0, 1, 0)], weights=[0]), {}, "0, 0 and 0 steps"),
        (graph_of(volumes()), {"_MAX_STEPS": 9}, "wider --bin"),
        (graph_of(volumes()), {"_MAX_CELLS": 99}, "14 nodes would each rank 14"),
    ],
)
def test_mistakes_are_named(graph, limits, message, monkeypatch):
    for name, limit in limits.items():
        monkeypatch.setattr(forecasting, name, limit)
    with pytest.raises(InputError, match=message):
        forecast(graph)
