"""TIGGER-I's stages, and the new nodes that it makes. test_tigger.py covers what is shared."""

import networkx as nx
import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from tggbench import InputError, TemporalGraph
from tggbench.generators.tigger.generator import InductiveTigger
from tggbench.generators.tigger.inductive import wgan
from tggbench.generators.tigger.inductive.adversarial import train_wgan
from tggbench.generators.tigger.inductive.clusters import cluster_centres, clusters_of
from tggbench.generators.tigger.inductive.embedding import embed_nodes, pair_batches
from tggbench.generators.tigger.inductive.nearest import CosineSearch
from tggbench.generators.tigger.inductive.network import InductiveNetwork
from tggbench.generators.tigger.inductive.new_nodes import NewNodes
from tggbench.generators.tigger.inductive.sage import GraphSage
from tggbench.generators.tigger.sampling import generate_walks
from tggbench.generators.tigger.settings import InductiveSettings
from tggbench.generators.tigger.walks import Seeds
from tggbench.training.listening import listening
from tggbench.training.runtime import seeded

from strategies import random_graph

TINY = InductiveTigger.check_settings
REAL = random_graph(20, 5, 120)


@pytest.fixture
def rng():
    with seeded(0):
        yield np.random.default_rng(0)


@pytest.fixture(scope="module")
def fitted():
    return InductiveTigger(**TINY).fit(REAL)


def two_communities():
    """Nodes 0 to 29, and 30 to 59, with about one edge in twenty between them."""
    parts = (nx.planted_partition_graph(2, 30, 0.1, 0.005, seed=t) for t in range(12))
    return TemporalGraph([(u, v, t) for t, part in enumerate(parts) for u, v in part.edges])


@torch.no_grad()
def test_graphsage_equals_its_dense_formula(rng):
    graph, sides = nx.complete_bipartite_graph(2, 3), np.array([0, 0, 1, 1, 1])
    graph.remove_edge(0, 2)
    sage = GraphSage(np.array(graph.edges), sides, size=3)
    sage.bias.normal_()
    linked = nx.to_numpy_array(graph)
    degrees = linked.sum(axis=1, keepdims=True)
    rows = linked / np.sqrt(degrees)
    own, near = np.split(sage.weight.numpy(), 2, axis=1)
    expected = np.tanh(rows @ own + (linked / degrees) @ rows @ near + sage.bias.numpy()[sides])
    assert sage().numpy() == pytest.approx(expected, abs=1e-5)


def test_negative_pairs_are_exactly_the_unlinked_ones(rng):
    graph = nx.cycle_graph(6)
    batch = next(pair_batches(np.array(sorted(graph.edges)), 6, rng))
    assert set(map(tuple, batch.links.tolist())) == set(graph.edges)
    assert set(map(tuple, batch.others.tolist())) == set(nx.complement(graph).edges)


def test_trained_vectors_tell_communities_apart(rng):
    settings = InductiveSettings(embedding_steps=50)
    vectors, curves = embed_nodes(two_communities(), settings, rng, "cpu")
    u, v = np.triu_indices(60, 1)
    assert roc_auc_score(u // 30 != v // 30, cdist(vectors, vectors, "cosine")[u, v]) > 0.9
    assert curves["sage/train/loss"][-1] < curves["sage/train/loss"][0] < np.log(2)


@pytest.mark.parametrize("size", [4, 128])
def test_there_are_no_more_clusters_than_distinct_vectors(size, rng):
    distinct = torch.randn(3, size)
    vectors = distinct.repeat(5, 1)
    centres = cluster_centres(vectors, 10, rng)
    assert len(centres) == 3
    torch.testing.assert_close(centres[clusters_of(vectors, centres)], vectors)


def test_a_sample_of_many_vectors_finds_their_clusters(rng, monkeypatch):
    monkeypatch.setattr("tggbench.generators.tigger.inductive.clusters._LEAST_SAMPLE", 0)
    modes = torch.eye(3).repeat_interleave(400, dim=0)  # in order, so the first 120 would not do
    vectors = modes + 0.05 * torch.randn(1200, 3)
    centres = cluster_centres(vectors, 3, rng)
    torch.testing.assert_close(centres[clusters_of(vectors, centres)], modes, atol=0.05, rtol=0)


def test_the_exact_searches_agree_with_scipy(rng):
    vectors, queries = torch.randn(700, 5), torch.randn(2000, 5)
    by_angle, by_distance = (cdist(queries, vectors, m).argmin(1) for m in ("cosine", "euclidean"))
    assert CosineSearch(vectors, flat=True).nearest(queries).tolist() == by_angle.tolist()
    assert clusters_of(queries, vectors).tolist() == by_distance.tolist()


def test_the_two_level_search_finds_what_is_close(rng):
    vectors = torch.randn(900, 16)
    search = CosineSearch(vectors, flat=False)
    assert search.nearest(3 * vectors).tolist() == list(range(900))
    found = search.nearest(vectors + 0.05 * torch.randn(900, 16))
    assert np.mean(found.numpy() == np.arange(900)) > 0.85


def test_the_critics_loss_on_a_linear_critic():
    critic = torch.nn.Linear(2, 1)
    critic.weight.data = torch.tensor([[3.0, 4.0]])
    loss = wgan.critic_loss(critic, torch.zeros(6, 2), torch.ones(6, 2))
    assert loss.item() == pytest.approx(7 + 10 * (5 - 1) ** 2)


@torch.no_grad()
def test_the_latents_divergence_is_torchs(rng):
    network = InductiveNetwork(InductiveSettings(**TINY), snapshots=3, clusters=3)
    heads, clusters = torch.randn(5, 8), torch.tensor([2, 0, 2, 1, 0])
    means, log_variances = network.gaussians(heads, clusters).chunk(2, dim=1)
    latent = torch.distributions.Normal(means, log_variances.exp().sqrt())
    expected = torch.distributions.kl_divergence(latent, torch.distributions.Normal(0, 1))
    torch.testing.assert_close(network.decode(heads, clusters)[1], expected.sum())


@torch.no_grad()
def test_seeds_are_shared_among_the_new_nodes_that_stand_in():
    network = InductiveNetwork(InductiveSettings(embedding_size=2), snapshots=9, clusters=1)
    new = torch.tensor([[0.1, 1], [1, 0], [0, 1]])
    real = torch.tensor([[1, 0.1], [0, 1], [1, -0.5]])
    among = NewNodes(network, new, torch.zeros(3, dtype=torch.int64), flat=True)
    seeds = Seeds(np.array([0, 1, 1, 2]), np.array([5, 6, 7, 8]), np.array([1, 4, 1, 3]))
    placed = np.column_stack(among.seeds_like(seeds, real)).tolist()
    assert placed == [[1, 5, 1], [0, 6, 2], [2, 6, 2], [0, 7, 0.5], [2, 7, 0.5], [1, 8, 3]]


def test_generation_never_reads_the_real_table():
    model = InductiveTigger(**TINY).fit(REAL)
    before = model.sample(nodes=40)
    model.model.network.real_vectors.zero_()
    model.model.network.real_clusters.zero_()
    assert model.sample(nodes=40) == before
    model.model.seed_vectors.zero_()
    assert model.sample(nodes=40) != before


@pytest.mark.parametrize("nodes", [None, 2, 10, 60])
def test_edges_are_wanted_in_proportion_to_the_nodes(fitted, nodes):
    fake = fitted.sample(nodes=nodes)
    assert (fake.num_nodes, fake.num_snapshots) == (nodes or 20, 5)
    assert fake.num_edges + fake.info["shortfall"] == round(REAL.num_edges * fake.num_nodes / 20)


def test_a_sample_too_large_is_refused(fitted, monkeypatch):
    monkeypatch.setattr("tggbench.training.memory._host_bytes", lambda: 16e9)
    with pytest.raises(InputError, match=r"GB of memory.*fewer nodes"):
        fitted.sample(nodes=100_000_000)


def test_new_ids_are_never_real_ones():
    real = TemporalGraph([(0, 1, 0), (1, 2, 1)], node_ids=["new-0", "new-new-1", "2", "alone"])
    fake = InductiveTigger(**TINY).fit(real).sample()
    assert fake.node_ids == tuple(f"new-new-new-{number}" for number in range(4))


def test_each_stage_has_curves_and_none_passes_for_validation():
    heard = []
    with listening(lambda *check: heard.append(check)):
        curves = InductiveTigger(**TINY).fit(REAL).curves
    assert {"sage/train/loss", "wgan/train/loss", "wgan/mmd", "train/cluster"} <= curves.keys()
    assert not heard
    assert not any("validation" in name for name in curves)


@pytest.mark.slow
def test_the_wgan_finds_both_modes(rng):
    modes = torch.tensor([[0.6, -0.6, 0.6, 0.0], [-0.6, 0.6, 0.0, 0.6]])
    vectors = modes.repeat(100, 1) + 0.05 * torch.randn(200, 4)
    generator = wgan.new_generator(4)
    train_wgan(generator, vectors, InductiveSettings(embedding_size=4), rng, "cpu")
    with torch.no_grad():
        distances = torch.cdist(generator(torch.randn(1000, wgan.NOISE_SIZE)), modes)
    shares = (distances < 0.4).float().mean(dim=0)  # the modes are 1.9 apart
    assert shares.min() > 0.25


@pytest.mark.slow
def test_two_communities_survive_in_twice_as_many_nodes():
    def modularity(graph):
        collapsed = nx.MultiGraph(graph.events[:, :2].tolist())
        return nx.community.modularity(
            collapsed, nx.community.louvain_communities(collapsed, seed=0)
        )

    real = two_communities()
    models = InductiveTigger(), InductiveTigger(epochs=0)
    fake, untrained = (model.fit(real).sample(nodes=120) for model in models)
    assert len(fake.linked_nodes) > 110
    assert fake.num_edges == 2 * real.num_edges
    assert modularity(fake) > max(modularity(untrained), 0.8 * modularity(real))


@pytest.mark.slow
def test_on_insecta_the_shortfall_comes_from_the_wgans_vectors(dataset, rng):
    real, t = dataset("insecta"), 19
    partners = nx.Graph(real.events[:, :2].tolist()).degree
    assert sum(count == 163 for _, count in partners) == 82
    fitted = InductiveTigger().fit(real)
    model = fitted.model

    def share_found(among):
        seeds = among.seeds_like(fitted._seeds, model.seed_vectors)
        near = Seeds(*(part[(t - 2 <= seeds.times) & (seeds.times < t)] for part in seeds))
        walks = int(10 * real.num_edges * near.counts.sum() / seeds.counts.sum())
        crossed, _ = generate_walks(
            model.network, among, near, walks=walks, steps=2, snapshots=t + 1, rng=rng
        )
        return TemporalGraph(crossed).edges_per_snapshot[t] / real.edges_per_snapshot[t]

    with torch.no_grad():
        clusters = clusters_of(model.seed_vectors, model.centres)
        assert share_found(model.new_nodes(164, flat=True)) < 0.3
        assert share_found(NewNodes(model.network, model.seed_vectors, clusters, flat=True)) > 0.75
