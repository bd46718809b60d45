"""D2G2's mathematics, against dense formulas and torch's own distributions."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import torch
from torch import distributions

from tggbench import InputError, TemporalGraph
from tggbench.generators.d2g2 import sampling
from tggbench.generators.d2g2.batches import Series, visible_snapshots
from tggbench.generators.d2g2.encoders import propagate
from tggbench.generators.d2g2.latents import Gaussian, LearnedPrior
from tggbench.generators.d2g2.module import D2g2Module
from tggbench.generators.d2g2.network import Latents, Network
from tggbench.generators.d2g2.settings import D2g2Settings
from tggbench.generators.neural.features import FeatureScale
from tggbench.training.runtime import count_weights, seeded

from strategies import random_graph

NODES, STEPS = 30, 5
START, EVERY_STEP = np.array([0]), np.arange(STEPS)
FEATURES = np.random.default_rng(0).normal(size=(STEPS, NODES, 2))
GRAPH = random_graph(NODES, STEPS, 200, features=FEATURES)
SIDES = np.arange(NODES) % 2
CROSSING = SIDES[GRAPH.events[:, 0]] != SIDES[GRAPH.events[:, 1]]
BIPARTITE = GRAPH.with_events(GRAPH.events[CROSSING], sides=SIDES)
SMALL = {"width": 8, "static_size": 3, "step_size": 2, "rank": 4, "node_size": 3}


@pytest.fixture(autouse=True)
def _seeded():
    with seeded(0):
        yield


def module_for(graph=GRAPH, **settings):
    settings = D2g2Settings(**SMALL | settings)
    scale = None if graph.features is None else FeatureScale.of(graph.features)
    network = Network(settings, graph.num_nodes, graph.sides, scale)
    network.edge_decoder.start_at(0.1)
    return D2g2Module(network, settings)


def series_of(graph=GRAPH, hidden=(), window=None):
    visible = ~np.isin(np.arange(graph.num_snapshots), hidden)
    return Series(graph, graph.features, visible, window)


def whole(graph=GRAPH):
    return series_of(graph).batch(START, EVERY_STEP)


def with_other_snapshot(t):
    others = random_graph(NODES, STEPS, 300, seed=1).events
    events = np.concatenate([GRAPH.events[GRAPH.events[:, 2] != t], others[others[:, 2] == t]])
    return GRAPH.with_events(events, features=FEATURES + (t == EVERY_STEP)[:, None, None])


def changed_steps(before, after):
    return np.flatnonzero((before != after).flatten(1).any(dim=1)).tolist()


def probabilities(decoder, inputs):
    """S x N x N, of which the part above the diagonal counts."""
    if hasattr(decoder, "factors"):
        halves = torch.stack([phi.T @ psi for phi, psi in decoder.factors(inputs)])
        return -torch.expm1(-halves - halves.mT)
    matrix = inputs.new_zeros(len(inputs), NODES, NODES)
    i, j = zip(*((i, j) for j in range(NODES) for i in range(j)), strict=True)
    matrix[:, i, j] = decoder.logits(inputs).sigmoid()
    return matrix


@pytest.mark.parametrize("decoder", ["sparse", "dense"])
@pytest.mark.parametrize("inference", ["factorised", "full"])
@pytest.mark.parametrize(
    ("loss", "own", "others"),
    [
        ("edges", ("edge_decoder", "posteriors.edge"), ("feature_decoder", "posteriors.node")),
        ("features", ("feature_decoder", "posteriors.node"), ("edge_decoder", "posteriors.edge")),
    ],
)
def test_each_loss_trains_its_own_parts(decoder, inference, loss, own, others):
    module = module_for(decoder=decoder, inference=inference)
    module.losses(whole())[loss].backward()
    shared = ("posteriors.joint", "static_posterior", "edge_encoder", "feature_encoder")
    for name in own + shared:
        assert all(w.grad.any() for w in module.network.get_submodule(name).parameters()), name
    for name in others:
        assert all(w.grad is None for w in module.network.get_submodule(name).parameters()), name


@pytest.mark.parametrize("decoder", ["sparse", "dense"])
@pytest.mark.parametrize(
    ("latent", "edge_steps", "feature_steps"),
    [
        ("edge", [2], []),
        ("node", [], [2]),
        ("joint", [2], [2]),
        ("static", [0, 1, 2, 3, 4], [0, 1, 2, 3, 4]),
    ],
)
@torch.no_grad()
def test_each_latent_moves_only_what_it_stands_for(decoder, latent, edge_steps, feature_steps):
    network = module_for(decoder=decoder).network
    latents = network.roll_out(torch.randn(1, 3), STEPS)

    def decoded():
        edges = probabilities(network.edge_decoder, latents.inputs("edge"))
        return edges, network.feature_decoder.outputs(latents.inputs("node"))

    before = decoded()
    (latents.static if latent == "static" else latents.steps[latent][0, 2]).add_(1)
    assert list(map(changed_steps, before, decoded())) == [edge_steps, feature_steps]


def step_means(network, graph, name, seed=0):
    observed = whole(graph).observed
    with seeded(seed):
        return network.infer(network.encode(observed), observed.visible).steps[name].mean[0]


def test_factorised_inference_reads_one_snapshot_and_one_kind_of_data():
    network = module_for().network
    other_features = GRAPH.with_events(GRAPH.events, features=FEATURES + 1)
    other_edges = GRAPH.with_events(with_other_snapshot(2).events, features=FEATURES)
    for name, for_features, for_edges in (
        ("edge", [], [2]),
        ("node", [0, 1, 2, 3, 4], []),
        ("joint", [0, 1, 2, 3, 4], [2]),
    ):
        usual = step_means(network, GRAPH, name)
        assert changed_steps(usual, step_means(network, other_features, name)) == for_features
        assert changed_steps(usual, step_means(network, other_edges, name)) == for_edges
        assert changed_steps(usual, step_means(network, GRAPH, name, seed=1)) == []


def test_full_inference_reads_other_snapshots_and_the_drawn_static_latent():
    network = module_for(inference="full").network
    usual = step_means(network, GRAPH, "edge")
    assert changed_steps(usual, step_means(network, GRAPH, "edge", seed=1)) == [0, 1, 2, 3, 4]
    codes = [network.encode(whole(g).observed)["edge"] for g in (GRAPH, with_other_snapshot(2))]
    at_equal_f = [network.posteriors["edge"](code, torch.ones(1, 3)).mean[0] for code in codes]
    assert changed_steps(*at_equal_f) == [0, 1, 2, 3, 4]


def test_a_graph_without_features_has_no_node_latent():
    assert set(module_for(BIPARTITE).losses(whole(BIPARTITE))) == {
        "loss",
        "edges",
        "kl_edge",
        "kl_joint",
        "kl_static",
    }


@pytest.mark.parametrize("decoder", ["sparse", "dense"])
@pytest.mark.parametrize("graph", [GRAPH, BIPARTITE], ids=["plain", "bipartite"])
def test_the_likelihood_equals_the_sum_over_all_pairs(decoder, graph):
    decoder = module_for(graph, decoder=decoder).network.edge_decoder.double()
    times = np.array([3, 0, 4])
    inputs = torch.randn(3, 7, dtype=torch.float64)
    expected = []
    for t, chances in zip(times, probabilities(decoder, inputs).detach().numpy(), strict=True):
        edges = set(map(tuple, graph.snapshot(t).tolist()))
        pairs = combinations(range(NODES), 2)
        expected.append(-sum(np.log(chances[p] if p in edges else 1 - chances[p]) for p in pairs))
    nll = decoder(inputs, series_of(graph).batch(START, times).edges).nll
    assert nll.tolist() == pytest.approx(expected, abs=1e-8, rel=0)


def test_the_excess_is_all_rate_above_ten():
    decoder = module_for().network.edge_decoder
    decoder.level.fill_(1)
    inputs = torch.randn(1, 7)
    ((phi, psi),) = decoder.factors(inputs)
    half = (phi.T @ psi).detach().numpy()
    rates = np.concatenate([(half + half.T)[tuple(GRAPH.snapshot(0).T)], half.diagonal()])
    assert rates.min() < 10 < rates.max()
    excess = decoder(inputs, series_of().batch(START, START).edges).excess_rate
    assert excess.item() == pytest.approx((rates - 10).clip(min=0).sum(), rel=1e-4)


def assert_frequencies(snapshots, chances):
    counts = np.zeros((NODES, NODES))
    for edges in snapshots:
        counts[edges[:, 0], edges[:, 1]] += 1
    assert counts.sum() == sum(map(len, snapshots))  # no pair twice in a snapshot
    chances = np.triu(chances, 1)
    errors = np.sqrt(chances * (1 - chances) / len(snapshots))
    assert (np.abs(counts / len(snapshots) - chances) <= 5 * errors).all()


@pytest.mark.parametrize(
    ("draw", "at_once", "trials"),
    [
        pytest.param(sampling.draw_by_events, 10**6, 20_000, marks=pytest.mark.slow),
        pytest.param(sampling.draw_by_pairs, 10**6, 20_000, marks=pytest.mark.slow),
        (sampling.draw_by_events, 60, 1000),
        (sampling.draw_by_pairs, 7 * NODES, 1000),
    ],
)
def test_each_pair_is_drawn_at_its_probability(draw, at_once, trials, monkeypatch):
    monkeypatch.setattr(sampling, "_AT_ONCE", at_once)
    rng = np.random.default_rng(0)
    phi, psi = 0.2 * rng.lognormal(0, 0.7, size=(2, 3, NODES))
    snapshots = [draw(phi, psi, rng) for _ in range(trials)]
    assert_frequencies(snapshots, 1 - np.exp(-phi.T @ psi - psi.T @ phi))


@pytest.mark.parametrize("decoder", ["sparse", "dense"])
@torch.no_grad()
def test_a_decoder_draws_from_its_own_likelihood(decoder):
    decoder = module_for(BIPARTITE, decoder=decoder).network.edge_decoder
    decoder.table.normal_(0, 0.7)
    inputs = torch.randn(1, 7)
    snapshots = list(decoder.draw(inputs.expand(1000, -1), np.random.default_rng(0)))
    assert_frequencies(snapshots, probabilities(decoder, inputs)[0].numpy())


def test_huge_rates_are_drawn_by_pairs_or_refused():
    rng = np.random.default_rng(0)
    assert len(sampling.draw_edges(*np.full((2, 1, 5), 1e9), rng)) == 10
    with pytest.raises(InputError, match="run away"):
        sampling.draw_edges(*np.ones((2, 1, 1_000_000)), rng)


@torch.no_grad()
def test_features_follow_the_distribution_of_their_kind_of_column():
    rng = np.random.default_rng(0)
    coin, choice = rng.integers(2, size=(STEPS, NODES, 1)), rng.integers(3, size=(STEPS, NODES))
    columns = [coin, FEATURES[..., :1], np.eye(3)[choice], np.full_like(coin, 7)]
    features = np.concatenate(columns, axis=2)
    decoder = module_for(GRAPH.with_events(GRAPH.events, features=features)).network.feature_decoder
    decoder.table.normal_()
    decoder.log_variance.fill_(np.log(4 - 0.01))
    inputs, truth = torch.randn(STEPS, 7), torch.tensor(features).float()
    outputs = decoder.outputs(inputs).mT
    expected = (
        distributions.Bernoulli(logits=outputs[..., 0]).log_prob(truth[..., 0])
        + distributions.Normal(outputs[..., 1], 2).log_prob(truth[..., 1])
        + distributions.Categorical(logits=outputs[..., 2:5]).log_prob(torch.tensor(choice))
    )
    torch.testing.assert_close(decoder(inputs, truth), -expected.sum(dim=1))

    drawn, first = decoder.draw(inputs[:1].expand(4000, -1)), outputs[0]
    chances = torch.cat([first[:, :1].sigmoid(), first[:, 2:5].softmax(dim=1)], dim=1)
    torch.testing.assert_close(drawn[..., [0, 2, 3, 4]].mean(dim=0), chances, atol=0.04, rtol=0)
    assert (drawn[..., 2:5].sum(dim=2) == 1).all()
    assert (drawn[..., 1] - first[:, 1]).std().item() == pytest.approx(2, abs=0.03)


def test_the_divergence_equals_torchs():
    q, p = Gaussian(*torch.randn(2, 4, 3)), Gaussian(*torch.randn(2, 4, 3))
    normals = (distributions.Normal(g.mean, g.log_variance.exp().sqrt()) for g in (q, p))
    torch.testing.assert_close(q.kl(p), distributions.kl_divergence(*normals).sum(dim=1))


@torch.no_grad()
def test_the_prior_rolls_out_as_it_is_trained(monkeypatch):
    monkeypatch.setattr(Gaussian, "sample", lambda self: self.mean + 1)
    prior = LearnedPrior(8, 2)
    latents = prior.roll_out(6)
    torch.testing.assert_close(prior(latents).mean + 1, latents)


def test_the_convolution_and_its_gradient_equal_the_dense_ones():
    adjacency = series_of(hidden=[1]).observed(START).adjacency
    union = nx.Graph(((t, u), (t, v)) for u, v, t in GRAPH.events.tolist() if t != 1)
    looped = torch.tensor(nx.to_numpy_array(union, sorted(union)) + np.eye(len(union))).float()
    sizes = looped.sum(dim=1)
    assert list(zip(adjacency.slots.tolist(), adjacency.nodes.tolist(), strict=True)) == sorted(
        union
    )
    torch.testing.assert_close(adjacency.log_degrees, sizes.log())
    rows = torch.randn(len(union), 3, requires_grad=True)
    products = propagate(rows, adjacency), looped / torch.outer(sizes, sizes).sqrt() @ rows
    torch.testing.assert_close(*products)
    torch.testing.assert_close(*(torch.autograd.grad(p.sin().sum(), rows) for p in products))


def losses_at_one_seed(module, batch):
    with seeded(0), torch.no_grad():
        return {name: value.item() for name, value in module.losses(batch).items()}


def test_the_loss_is_the_bound_and_decoding_a_subset_is_unbiased():
    module = module_for(warmup=0, kl_weight=2)
    full = losses_at_one_seed(module, whole())
    divergence = sum(value for name, value in full.items() if name.startswith("kl_"))
    assert full["loss"] == pytest.approx(full["edges"] + full["features"] + 2 * divergence)
    singles = [losses_at_one_seed(module, series_of().batch(START, t)) for t in EVERY_STEP[:, None]]
    assert np.mean([single["loss"] for single in singles]) == pytest.approx(full["loss"])

    papers = D2g2Module(module.network, D2g2Settings(static_from="prior"))
    weighted = losses_at_one_seed(papers, whole())["kl_static"]
    assert weighted == pytest.approx(STEPS * full["kl_static"])


@pytest.mark.parametrize("inference", ["factorised", "full"])
def test_a_hidden_snapshot_reaches_validation_and_not_training(inference):
    module = module_for(inference=inference)
    training, validation = [], []
    for graph in (GRAPH, with_other_snapshot(2)):
        series = series_of(graph, hidden=[2])
        training.append(losses_at_one_seed(module, next(series.training(np.random.default_rng(0)))))
        (batch,) = series.validation()
        validation.append(module.validation_losses(batch)["loss"].item())
        assert batch.slots.tolist() == [2]
    assert training[0] == training[1]
    assert validation[0] != validation[1]


@torch.no_grad()
def test_the_validation_loss_is_the_plain_likelihood_under_the_prior(monkeypatch):
    module = module_for(kl_weight=3)
    network, (batch,) = module.network, series_of(hidden=[2, 3]).validation()
    assert module.validation_losses(batch) == module.validation_losses(batch)

    monkeypatch.setattr(Gaussian, "sample", lambda self: self.mean)
    past = network.infer(network.encode(batch.observed), batch.observed.visible).drawn
    latents = Latents(past.static, {k: p.mean for k, p in network.step_priors(past).items()})
    edges = network.edge_decoder(latents.inputs("edge")[2:4], batch.edges).nll
    expected = edges + network.feature_decoder(latents.inputs("node")[2:4], batch.features)
    assert module.validation_losses(batch)["loss"].item() == pytest.approx(expected.mean().item())


def test_a_long_series_is_cut_into_windows():
    assert series_of(random_graph(8, 512, 900)).length == 512
    graph = random_graph(8, 513, 900)
    rng = np.random.default_rng(0)
    series = Series(graph, None, visible_snapshots(graph, 0.15, rng), None)
    batch = next(series.training(rng))
    assert batch.observed.visible.shape == (4, 64)
    assert batch.observed.visible.flatten()[batch.slots].all()
    assert batch.observed.visible[:, 0].all()
    hidden = [b.observed.visible.flatten()[b.slots] for b in series.validation()]
    assert not torch.cat(hidden).any()

    edges = series.batch(np.array([10, 400]), np.array([70, 3])).edges
    for row, t in enumerate((406, 13)):
        decoded = edges.pairs[:, edges.pair_numbers[edges.rows == row]]
        assert decoded.T.tolist() == graph.snapshot(t).tolist() != []


def test_the_first_snapshot_and_the_first_edge_are_never_hidden():
    graph = TemporalGraph([(0, 1, 2)], num_snapshots=4)
    visible = visible_snapshots(graph, 0.5, np.random.default_rng(0))
    assert visible.tolist() == [True, False, True, False]


@pytest.mark.parametrize("inference", ["factorised", "full"])
def test_doubling_the_nodes_at_most_doubles_the_weights(inference):
    settings, scale = D2g2Settings(inference=inference), FeatureScale.of(FEATURES)
    half, full = (
        count_weights(lambda n=n: Network(settings, n, None, scale)) for n in (75_000, 150_000)
    )
    assert half < full <= 2 * half
