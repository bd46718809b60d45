"""What AGE learns from series whose law is known, and from real ones."""

from itertools import combinations, pairwise

import numpy as np
import pytest

import tggbench
from tggbench import TemporalGraph
from tggbench.generators.age.generator import Age

pytestmark = pytest.mark.slow

SMALL = {"width": 32, "layers": 1, "batch_size": 2, "rollouts": 0}
PAIRS = np.array(list(combinations(range(30), 2)))


def series(snapshots, nodes, features=None):
    events = [(u, v, t) for t, edges in enumerate(snapshots) for u, v in edges]
    ids = [str(node) for node in range(nodes)]
    return TemporalGraph(events, node_ids=ids, num_snapshots=len(snapshots), features=features)


def edge_sets(graph):
    return [set(map(tuple, graph.snapshot(t).tolist())) for t in range(graph.num_snapshots)]


def error(real, fake):
    return tggbench.evaluate(real, fake, "quality,temporal").scores["summary/error"]


@pytest.mark.parametrize("variant", ["dense", "sparse", "block"])
def test_a_full_series_follows_a_cycle_of_unrelated_graphs(variant):
    rng = np.random.default_rng(0)
    cycle = [PAIRS[rng.random(len(PAIRS)) < 0.15] for _ in range(3)]
    real = series([cycle[t % 3] for t in range(13)], 30)
    # One slip gives a source that was never seen, so the cycle has to be learned nearly exactly.
    model = Age(**SMALL, variant=variant, steps=600, learning_rate=0.01, window=8).fit(real)
    both = list(zip(edge_sets(real), edge_sets(model.sample()), strict=True))[1:]
    assert 2 * sum(len(a & b) for a, b in both) / sum(len(a) + len(b) for a, b in both) > 0.95


@pytest.mark.parametrize("variant", ["auto", "block"])
def test_density_and_persistence_hold_over_a_sparse_series(variant):
    rng, snapshots = np.random.default_rng(0), [[]]
    for _ in range(50):
        edges = {snapshots[-1][k] for k in rng.permutation(len(snapshots[-1]))[:30]}
        while len(edges) < 60:
            edges.add(tuple(sorted(rng.choice(1000, 2, replace=False).tolist())))
        snapshots.append(sorted(edges))
    # With no rollouts, so that maximum likelihood alone has to hold the density.
    model = Age(**SMALL, variant=variant, patience=3).fit(series(snapshots[1:], 1000))
    sample = model.sample()
    assert sample.info["variant"] == variant.replace("auto", "sparse")
    assert 45 <= sample.edges_per_snapshot.mean() <= 80
    assert sample.edges_per_snapshot.max() <= 180
    kept = sum(len(a & b) for a, b in pairwise(edge_sets(sample)))
    assert 0.4 <= kept / sample.edges_per_snapshot[:-1].sum() <= 0.6


@pytest.mark.parametrize("variant", ["dense", "sparse"])
def test_features_are_learned_and_used(variant):
    rng, length = np.random.default_rng(0), 120
    features = np.zeros((length, 30, 3))
    features[0, :, 0] = rng.normal(size=30)
    for t in range(1, length):
        features[t, :, 0] = 0.8 * features[t - 1, :, 0] + 0.6 * rng.normal(size=30)
    features[..., 1] = rng.integers(2, size=(length, 30))
    snapshots = [PAIRS[:30]]
    for t in range(1, length):
        are_open = features[t - 1, PAIRS, 1].all(axis=1)
        snapshots.append(PAIRS[are_open & (rng.random(len(PAIRS)) < 0.3)])
    for t, edges in enumerate(snapshots):  # no linear map of the old features gives this column
        features[t, edges.ravel(), 2] = 1
    sample = Age(**SMALL, variant=variant, steps=250).fit(series(snapshots, 30, features)).sample()

    drawn = sample.features[..., 0]
    assert np.corrcoef(drawn[:-1].ravel(), drawn[1:].ravel())[0, 1] == pytest.approx(0.8, abs=0.1)
    assert drawn.var() == pytest.approx(1, abs=0.25)
    u, v, t = sample.events[sample.offsets[1] :].T
    assert (sample.features[t - 1, u, 1] * sample.features[t - 1, v, 1]).mean() >= 0.9
    assert sample.features[t, u, 2].mean() >= 0.9


def test_england_covid(dataset):
    real = dataset("england_covid")
    model, untrained = Age().fit(real), Age(steps=0).fit(real)
    sample = model.sample()
    assert sample.edges_per_snapshot.mean() == pytest.approx(664, rel=0.25)
    assert error(real, sample) < error(real, untrained.sample())
    assert error(real, sample) < error(real, tggbench.generator("random").fit(real).sample())

    best = np.argmin(model.curves["validation/loss"])
    two_rate_chain = 629  # nats for a transition, keeping 0.885 of edges and adding 0.0091 of pairs
    assert model.curves["validation/edge_loss"][best] * len(real.linked_nodes) < two_rate_chain
    # The features are eight days of cases, so each day's are the day before's, shifted by one.
    assert np.abs(sample.features[1:, :, :-1] - sample.features[:-1, :, 1:]).mean() < 0.03


@pytest.mark.parametrize("name", ["wiki_small", "twitter_tennis"])
def test_a_full_series_stays_within_twice_the_real_size(dataset, name):
    real = dataset(name)
    model = Age().fit(real)
    for seed in range(2):
        assert 0.5 < model.sample(seed).num_edges / real.num_edges < 2
