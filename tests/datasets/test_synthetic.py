"""The families against figures simulated with the generators of DAMNETS's authors."""

import numpy as np
import pytest

import tggbench
from tggbench.datasets import barabasi_albert, bipartite_concentration, community_decay

SEEDS = range(40)


@pytest.mark.parametrize("family", [barabasi_albert, bipartite_concentration, community_decay])
def test_families_are_seeded_and_marked(family):
    assert tggbench.load(f"synthetic_{family.__name__}") == family(seed=0) != family(seed=1)
    assert family().info == {"synthetic": True}


def test_barabasi_albert():
    assert barabasi_albert().edges_per_snapshot.tolist() == list(range(4, 385, 4))
    tops = [np.bincount(barabasi_albert(30, 2, seed=s).snapshot(27).ravel()).max() for s in SEEDS]
    assert np.mean(tops) == pytest.approx(12.9, abs=1.2)


def test_bipartite_concentration():
    series = [bipartite_concentration(seed=seed) for seed in SEEDS]
    tops = [[np.bincount(g.snapshot(t)[:, 1]).max() for t in (0, 5, 10)] for g in series]
    assert np.mean(tops, axis=0) == pytest.approx([20.9, 26.0, 29.9], abs=0.6)
    assert len(set(series[0].edges_per_snapshot)) == 1


def test_community_decay():
    def densities(graph, block):
        inside = (graph.events[:, :2] // 20 == block).all(axis=1)
        return np.bincount(graph.events[inside, 2]) / 190

    series = [community_decay(seed=seed) for seed in SEEDS]
    assert np.mean([densities(g, 2) for g in series], axis=0) == pytest.approx(
        [0.90, 0.72, 0.58, 0.47, 0.37, 0.30, 0.24, 0.20], abs=0.015
    )
    assert np.mean([densities(g, 0) for g in series], axis=0) == pytest.approx([0.9] * 8, abs=0.015)
