"""TIGGER's network, and what it learns."""

from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
import torch
from scipy.stats import lognorm
from torch.nn.modules.module import register_module_forward_hook

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.generators.search import Range
from tggbench.generators.tigger.batching import packed
from tggbench.generators.tigger.gaps import GapMixture
from tggbench.generators.tigger.generator import InductiveTigger, Tigger
from tggbench.generators.tigger.network import TransductiveNetwork
from tggbench.generators.tigger.sampling import generate_walks
from tggbench.generators.tigger.settings import TiggerSettings
from tggbench.generators.tigger.softmax import FlatSoftmax, GroupedLinear, TwoLevelSoftmax
from tggbench.generators.tigger.walks import Seeds, Walks
from tggbench.training.runtime import seeded

from strategies import named_events, random_graph

SMALL = {"width": 32, "embedding_size": 16, "time_size": 8, "components": 4}
both_variants = pytest.mark.parametrize("kind", [Tigger, InductiveTigger])
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture(autouse=True)
def _seeded_torch():
    with seeded(0):
        yield


def tiny(kind, **settings):
    return kind(**{**kind.check_settings, **settings})


@torch.no_grad()
def test_gap_probabilities_are_scipys_sum_to_one_and_match_the_draws():
    mixture = GapMixture(3, 2, components=4)
    mixture.standardise_by(torch.tensor([1, 2, 2, 5]))
    state, node = torch.randn(1, 3), torch.randn(1, 2)
    gaps = torch.arange(1, 50_001)
    given = state.expand(len(gaps), -1), node.expand(len(gaps), -1)
    probabilities = mixture.log_probability(*given, gaps).exp().numpy()

    weights, means, scales = (part.double().numpy()[0] for part in mixture(state, node))
    ends = np.array([0, *np.arange(1.5, 100)])[:, None]
    expected = -np.diff(lognorm.sf(ends, scales, scale=np.exp(means)) @ weights)
    assert probabilities[:99] == pytest.approx(expected, rel=1e-4)
    assert probabilities.sum() == pytest.approx(1, abs=1e-5)
    drawn = np.bincount(mixture.draw(*given, np.random.default_rng(0))) / len(gaps)
    assert drawn[:8] == pytest.approx([0, *expected[:7]], abs=0.01)


def test_an_impossible_gap_has_a_finite_loss_and_gradient():
    mixture = GapMixture(1, 1, components=1)
    mixture.output.bias.data[2] = -5
    loss = -mixture.log_probability(torch.zeros(1, 1), torch.zeros(1, 1), torch.tensor([4_999_999]))
    loss.backward()
    assert 50 < loss < 100
    assert all(weight.grad.isfinite().all() for weight in mixture.parameters())


def test_each_row_gets_its_own_groups_map():
    layer, rows, groups = (
        GroupedLinear(5, 3, 2),
        torch.randn(6, 3),
        torch.tensor([4, 0, 4, 2, 0, 1]),
    )
    layer.bias.data.normal_()
    expected = torch.einsum("si,sio->so", rows, layer.weight[groups]) + layer.bias[groups]
    torch.testing.assert_close(layer(rows, groups), expected)


@pytest.mark.parametrize("kind", [FlatSoftmax, TwoLevelSoftmax])
@torch.no_grad()
def test_a_softmax_draws_from_the_distribution_that_it_scores(kind):
    softmax, states, classes = kind(4, 11), 2 * torch.randn(2, 4), torch.arange(11)
    drawn = softmax.draw(states, np.repeat([0, 1], 30_000), np.random.default_rng(0))
    for state, draws in zip(states, drawn.reshape(2, -1), strict=True):
        scored = [(-softmax.total_nll(state[None], c[None])).exp().item() for c in classes]
        assert sum(scored) == pytest.approx(1)
        assert np.bincount(draws, minlength=11) / len(draws) == pytest.approx(scored, abs=0.01)


@torch.no_grad()
def test_walks_that_share_states_follow_the_trained_likelihood():
    """Every path of one or two edges is scored as in training, one at a time."""
    network = TransductiveNetwork(TiggerSettings(**SMALL, layers=2), snapshots=3, nodes=3)
    for weight in [*network.lstm.parameters(), *network.next_node.parameters()]:
        weight *= 5  # so that the past matters
    expected = Counter()
    for (start, share), steps in product([(0, 0.25), (2, 0.75)], (1, 2)):
        for nodes, times in product(product(range(3), repeat=steps), combinations(range(3), steps)):
            walk = Walks(np.array([[start, *nodes]]), np.array([[-1, *times]]), np.array([steps]))
            chance = (-steps * network(packed(walk))["loss"]).exp().item()
            expected[*walk.nodes[0, -2:].tolist(), times[-1]] += share * chance

    seeds, walks = Seeds(np.array([0, 2]), np.array([-1, -1]), np.array([1, 3])), 200_000
    events, counts = generate_walks(
        network, network, seeds, walks=walks, steps=2, snapshots=3, rng=np.random.default_rng(0)
    )
    found = Counter()
    for event, count in zip(events.tolist(), counts, strict=True):
        found[tuple(event)] += count / walks
    assert [found[event] for event in expected] == pytest.approx(list(expected.values()), abs=0.004)
    assert found.keys() <= expected.keys()


def test_the_gap_depends_on_the_next_node():
    hub, b, c, *callers = range(60)
    events = [*((caller, hub, 0) for caller in callers), (hub, b, 1), (hub, c, 5)]
    network = Tigger(**SMALL, window=2).fit(TemporalGraph(events)).model
    rng, memory = np.random.default_rng(0), None
    with torch.no_grad():
        for node, time in ((callers[0], -1), (hub, 0)):
            state, memory = network.step(
                network.inputs(np.array([node])), torch.tensor([time]), memory
            )
        gaps = [
            network.gaps.draw(state.expand(500, -1), network.inputs(np.full(500, node)), rng)
            for node in (b, c)
        ]
    assert [np.bincount(drawn).argmax() for drawn in gaps] == [1, 5]


def pairing_of(events):
    """Twelve nodes pair up as 0-1, 2-3, ... until snapshot 10, and then as 0-2, 1-3, ..."""
    return events[:, 0] ^ np.where(events[:, 2] < 10, 1, 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("node_choice", "shuffled", "least", "most"),
    [("flat", False, 0.9, 1), ("two-level", False, 0.9, 1), ("flat", True, 0.35, 0.65)],
)
def test_time_matters(node_choice, shuffled, least, most):
    rng = np.random.default_rng(0)
    events = rng.integers([12, 12, 20], size=(120, 3))
    events[:, 1] = pairing_of(events)
    events = TemporalGraph(events).events.copy()
    if shuffled:
        rng.shuffle(events[:, 2])
    model = Tigger(epochs=60, node_choice=node_choice)  # an epoch has only 150 walks
    fake = model.fit(TemporalGraph(events)).sample().events
    assert least < np.mean(fake[:, 1] == pairing_of(fake)) <= most


@both_variants
def test_each_snapshot_gets_its_real_size_also_after_a_reload(kind, tmp_path):
    events = random_graph(40, 4, 60).events * [1, 1, 2]  # every other snapshot is empty
    real = TemporalGraph(events)
    model = tiny(kind, walks_per_event=40, node_choice="two-level").fit(real)
    fake = model.sample(3)
    assert fake.edges_per_snapshot.tolist() == real.edges_per_snapshot.tolist()
    assert (fake.counts.self_loops, fake.counts.merged, fake.info["shortfall"]) == (0, 0, 0)
    model.save(tmp_path / "model.ckpt")
    assert tggbench.load_generator(tmp_path / "model.ckpt").sample(3) == fake


@both_variants
@pytest.mark.parametrize("node_choice", ["flat", "two-level"])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_every_stage_trains_on_the_device_and_ends_on_the_cpu(kind, node_choice, device):
    seen = set()

    def record(module, inputs, output):
        if torch.is_grad_enabled() and isinstance(module, torch.nn.Linear):
            seen.add(output.device.type)

    with register_module_forward_hook(record):
        model = tiny(kind, node_choice=node_choice).fit(random_graph(20, 4, 60), device=device)
    assert seen == {device}
    assert {array.device.type for array in model.model.state_dict().values()} == {"cpu"}
    assert model.sample().num_edges


@both_variants
def test_too_few_crossings_are_reported(kind, caplog):
    real = random_graph(20, 4, 100)
    fake = tiny(kind, epochs=0, walks_per_event=0.1).fit(real).sample()
    assert fake.info["shortfall"] == real.num_edges - fake.num_edges > 0
    assert f"drew {fake.num_edges} of {real.num_edges} edges" in caplog.text


@both_variants
@pytest.mark.parametrize("node_choice", ["flat", "two-level"])
def test_a_single_edge_can_be_fitted(kind, node_choice):
    model = tiny(kind, walks_per_event=1, node_choice=node_choice).fit(TemporalGraph([(0, 1, 0)]))
    for seed in range(10):  # in some, the only walk ends at once
        fake = model.sample(seed)
        assert fake.num_edges + fake.info["shortfall"] == 1


@both_variants
@pytest.mark.parametrize(("nodes", "choice"), [(5000, "flat"), (5002, "two-level")])
def test_a_large_graph_gets_the_two_level_choice(kind, nodes, choice):
    real = TemporalGraph([(u, u + 1, u % 3) for u in range(0, nodes, 2)])
    fake = tiny(kind, walks_per_event=0.1).fit(real).sample()
    assert fake.info["node_choice"] == choice
    assert fake.num_edges


@both_variants
@pytest.mark.parametrize(
    ("setting", "remedy"), [("width", "Lower width"), ("walks_per_event", "Lower walks_per_event")]
)
def test_what_cannot_fit_in_memory_is_refused_before_training(kind, setting, remedy):
    huge = {"width": 10**7, "walks_per_event": 1e12}[setting]
    with pytest.raises(InputError, match=f"GB of memory.*{remedy}"):
        kind(**{setting: huge}).fit(random_graph(9, 3, 20), device="cpu")


@both_variants
def test_the_search_space_is_valid_and_holds_the_defaults(kind):
    for name, space in kind.search_space.items():
        values = (space.low, space.high) if isinstance(space, Range) else space
        assert min(values) <= getattr(kind().settings, name) <= max(values)
        for value in values:
            kind(**{name: value})


def test_the_authors_preset_has_their_size():
    settings = Tigger(preset="authors").settings
    network = TransductiveNetwork(settings, snapshots=50, nodes=1616)
    assert sum(weight.numel() for weight in network.parameters()) == pytest.approx(1.17e6, rel=0.01)


@pytest.mark.slow
def test_it_learns_the_sides_of_wiki_small(dataset):
    real = dataset("wiki_small")
    model = Tigger(epochs=10, edge_choice="top").fit(real)
    u, v, _ = model.sample().events.T
    assert model.curves["train/node"][-1] < 2
    assert np.mean(real.sides[u] != real.sides[v]) > 0.95
    untrained = named_events(Tigger(epochs=0, edge_choice="top").fit(real).sample())
    assert len(untrained & named_events(real)) < 0.02 * len(untrained)


@pytest.mark.slow
@both_variants
def test_it_beats_random_and_itself_untrained_on_england_covid(kind, dataset):
    real = dataset("england_covid")
    models = kind(), kind(epochs=0), tggbench.generator("random")
    fakes = [model.fit(real).sample() for model in models]
    evaluator = tggbench.Evaluator(real, "quality,temporal")
    trained, *controls = (evaluator.evaluate(fake).scores["summary/error"] for fake in fakes)
    assert trained < min(controls)
    assert fakes[0].edges_per_snapshot.mean() == pytest.approx(664, rel=0.25)
