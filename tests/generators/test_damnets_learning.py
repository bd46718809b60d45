"""What DAMNETS learns. A synthetic family's figures are means over fresh series."""

from functools import cache, partial
from itertools import pairwise

import numpy as np
import pytest

import tggbench
from tggbench.datasets import synthetic
from tggbench.generators.damnets.module import fit_network
from tggbench.generators.damnets.sampling import Sampler
from tggbench.generators.damnets.settings import DamnetsSettings
from tggbench.generators.neural.stepwise import Snapshot, Transition, held_out
from tggbench.training.runtime import seeded

from strategies import random_graph

pytestmark = pytest.mark.slow
FRESH_SEEDS = range(1000, 1060)
PLENTY_OF_DATA = {
    "width": 16,
    "layers": 1,
    "dropout": 0,
    "weight_decay": 0.01,
    "learning_rate": 0.02,
}


def matrices(graph):
    """T x N x N, above the diagonal."""
    linked = np.zeros((graph.num_snapshots, graph.num_nodes, graph.num_nodes), dtype=bool)
    u, v, t = graph.events.T
    linked[t, u, v] = True
    return linked


def degrees(linked):
    return linked.sum(axis=-1) + linked.sum(axis=-2)


def trained_on(family, **settings):
    """A function from a matrix to its successor, fitted on 100 series."""
    graphs = [family(seed=seed) for seed in range(100)]
    transitions = [
        Transition(*pair)
        for graph in graphs
        for pair in pairwise(Snapshot(graph.snapshot(t)) for t in range(graph.num_snapshots))
    ]
    rng, size = np.random.default_rng(0), graphs[0].num_nodes
    with seeded(0):
        network, _ = fit_network(
            transitions, [], size, DamnetsSettings(**PLENTY_OF_DATA, **settings), rng, "cpu"
        )
    sampler = Sampler(network)

    def advance(linked):
        successor = np.zeros_like(linked)
        edges, _ = sampler.draw(np.argwhere(linked), rng, size * size)
        successor[*edges.T] = True
        return successor

    return advance


def full_series(advance, family):
    """Series x T x N x N."""
    drawn = []
    for seed in FRESH_SEEDS:
        linked = matrices(family(seed=seed))
        for t in range(1, len(linked)):
            linked[t] = advance(linked[t - 1])
        drawn.append(linked)
    return np.stack(drawn)


def test_barabasi_albert():
    family = partial(synthetic.barabasi_albert, 30, 2)
    advance = trained_on(family, steps=400, batch_size=24)
    at_new_node = changes = 0
    for seed in FRESH_SEEDS:
        for new, linked in enumerate(matrices(family(seed=seed))[:-1], start=3):
            changed = advance(linked) ^ linked
            at_new_node += degrees(changed)[new]  # it had no edge, so these are additions
            changes += changed.sum()
    final = full_series(advance, family)[:, -1]
    assert at_new_node / changes >= 0.9
    assert final.sum(axis=(1, 2)).mean() == pytest.approx(56, rel=0.15)
    assert degrees(final).max(axis=1).mean() > 10.5


def test_bipartite_concentration():
    family = synthetic.bipartite_concentration
    # The busiest node is known only by comparison with the others, which are two hops away.
    advance = trained_on(family, steps=800, encoder_layers=2, encoder_heads=2)
    series = full_series(advance, family)
    edges = series.sum(axis=(2, 3)).mean(axis=0)
    across = series[:, :, :30, 30:].sum(axis=(2, 3)).mean(axis=0)
    assert degrees(series[:, 10])[:, 30:].max(axis=1).mean() > 25
    assert edges == pytest.approx(450, rel=0.1)
    assert (1 - across / edges).max() < 0.02


def test_community_decay():
    family = synthetic.community_decay
    series = full_series(trained_on(family, steps=300), family)
    blocks = (slice(first, first + 20) for first in (0, 20, 40))
    densities = [series[:, :, own, own].sum(axis=(2, 3)).mean(axis=0) / 190 for own in blocks]
    expected = [[0.9] * 8, [0.9] * 8, [0.90, 0.72, 0.58, 0.47, 0.37, 0.30, 0.24, 0.20]]
    np.testing.assert_allclose(densities, expected, atol=0.08)


def test_fresh_random_edges_do_not_pile_up():
    model = tggbench.generator("damnets", steps=150).fit(random_graph(1000, 51, 51 * 60))
    assert 30 <= model.sample().edges_per_snapshot[1:].mean() <= 120


@pytest.mark.parametrize("name", ["wiki_small", "twitter_tennis"])
def test_sparse_series_keep_their_size_even_after_short_training(dataset, name):
    real = dataset(name)
    sample = tggbench.generator("damnets", steps=200).fit(real).sample()
    assert 0.5 <= sample.num_edges / real.num_edges <= 2


@cache
def fitted(real):
    return tggbench.generator("damnets").fit(real, seed=0, device="cpu")


def test_england_covid_is_likelier_than_under_a_two_rate_chain(dataset):
    real = dataset("england_covid")
    linked = matrices(real)[:, *np.triu_indices(real.num_nodes, 1)]
    chance = np.where(linked[:-1], 0.885, 0.0091)
    chain = -np.log(np.where(linked[1:], chance, 1 - chance)).sum(axis=1)
    assert chain.mean() == pytest.approx(629, abs=2)
    held = list(held_out(len(chain), 0.15, np.random.default_rng(0)))
    nats = min(fitted(real).curves["validation/loss"]) * len(real.linked_nodes)
    assert nats < min(chain[held].mean(), 629)


def test_england_covid_beats_random_and_the_untrained_model(dataset):
    real = dataset("england_covid")
    rivals = [tggbench.generator("random"), tggbench.generator("damnets", steps=0)]
    samples = [fitted(real).sample(), *(rival.fit(real).sample() for rival in rivals)]
    error, *others = (
        tggbench.evaluate(real, sample, "quality,temporal").scores["summary/error"]
        for sample in samples
    )
    assert error < min(others)
    assert samples[0].edges_per_snapshot.mean() == pytest.approx(664, rel=0.25)
