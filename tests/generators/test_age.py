"""AGE's likelihood and sampler against each other, against torch, and against enumeration."""

from collections import Counter
from itertools import combinations, compress, product
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy import special, stats

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.generators.age.batches import make_pair
from tggbench.generators.age.calibration import calibrate
from tggbench.generators.age.coins import Coins
from tggbench.generators.age.drift import fit_row_offset
from tggbench.generators.age.generator import Age
from tggbench.generators.age.layout import Layout, variant_for
from tggbench.generators.age.network import build_network
from tggbench.generators.age.sampling import Sampler
from tggbench.generators.age.settings import AgeSettings
from tggbench.generators.age.transformer import Stack, _Windows
from tggbench.generators.neural.features import FeatureScale
from tggbench.generators.neural.stepwise import Snapshot, Transition
from tggbench.training.runtime import seeded

from strategies import random_graph

VARIANTS = ["dense", "sparse", "block", "plain"]
every_variant = pytest.mark.parametrize("variant", VARIANTS)


@pytest.fixture(autouse=True)
def _seeded():
    with seeded(0):
        yield


def tiny(**settings):
    return Age(**{**Age.check_settings, **settings})


def random_network(layout, scale=None, layers=2, window=3):
    settings = AgeSettings(width=8, layers=layers, heads=4, decoder_heads=2, window=window)
    network = build_network(layout, settings, scale).eval().requires_grad_(False)
    for weight in network.parameters():
        weight.normal_(std=0.3)
    return network


def possible_edges(layout):
    side = layout.first_side
    return [(u, v) for u, v in combinations(range(layout.nodes), 2) if not side or u < side <= v]


def snapshot(edges, features=None):
    return Snapshot(np.array(list(edges), np.int64).reshape(-1, 2), features)


def random_snapshot(layout, rng, density=0.2, features=None):
    edges = possible_edges(layout)
    return snapshot(compress(edges, rng.random(len(edges)) < density), features)


def mixed_features(rng, *shape):
    """Two continuous columns, a binary one and a one-hot group."""
    parts = rng.normal(size=(*shape, 2)), rng.integers(2, size=(*shape, 1))
    return np.concatenate([*parts, np.eye(3)[rng.integers(3, size=shape)]], axis=-1)


def predict(network, source, targets):
    return network([make_pair(source, target, network.layout) for target in targets])


class RecordingCoins(Coins):
    """Adds up the log-probability of what it draws, with SciPy."""

    total = 0.0

    def add(self, logits, outcomes):
        self.total += special.log_expit(np.where(outcomes, logits, -logits).astype(float)).sum()

    def each(self, logits):
        outcomes = super().each(logits)
        self.add(logits, outcomes)
        return outcomes

    def first(self, logits):
        found = super().first(logits)
        flipped = logits if found is None else logits[: found + 1]
        self.add(flipped, np.arange(len(flipped)) == found)
        return found

    def at_least_one(self, logits):
        chosen = super().at_least_one(logits)
        self.add(logits, np.isin(np.arange(len(logits)), chosen))
        self.total -= np.log(1 - special.expit(-logits.astype(float)).prod())
        return chosen

    def one_hot(self, logits):
        outcomes = super().one_hot(logits)
        self.total += special.log_softmax(logits, axis=1)[outcomes].sum()
        return outcomes

    def normal(self, means, spreads):
        values = super().normal(means, spreads)
        self.total += stats.norm.logpdf(values, means, spreads).sum()
        return values


@every_variant
@pytest.mark.parametrize("source", [[], [(0, 3), (1, 3)]], ids=["empty", "some"])
@pytest.mark.parametrize(
    ("nodes", "first_side", "count"),
    [(4, 0, 64), (5, 3, 64), pytest.param(5, 0, 1024, marks=pytest.mark.slow)],
)
def test_the_probabilities_of_all_targets_sum_to_one(variant, source, nodes, first_side, count):
    layout = Layout(variant, nodes, first_side)
    edges = possible_edges(layout)
    targets = [snapshot(compress(edges, mask)) for mask in product([0, 1], repeat=len(edges))]
    assert len(targets) == count
    network = random_network(layout, layers=1, window=2)
    logs = [float(p.edge_log_probability) for p in predict(network, snapshot(source), targets)]
    assert np.exp(logs).sum() == pytest.approx(1, abs=1e-5)


@every_variant
def test_a_row_depends_on_the_source_and_on_earlier_rows_only(variant):
    layout, row = Layout(variant, 12), 7
    network, rng = random_network(layout), np.random.default_rng(0)
    source, other_source = random_snapshot(layout, rng), random_snapshot(layout, rng)
    early = [(0, 1), (1, 2), (0, 3), (2, 4), (3, 6)]

    def logits(source, edges):
        pair = make_pair(source, snapshot(edges), layout)
        flips, line = network([pair])[0].flips, pair.target.nodes.tolist().index(row)
        lines = pair.choices["edges"].owners == line
        parts = [flips["edges"].logits[lines][0]]  # of the row's first block
        if "rows" in flips:
            parts.append(flips["rows"].logits[0, :row])
        if "blocks" in flips:
            parts.append(flips["blocks"].logits[line])
        return torch.cat(parts)

    seen = logits(source, [*early, (0, row), (4, 9)])
    assert torch.allclose(seen, logits(source, [*early, (1, row), (5, row), (2, 8)]), atol=1e-5)
    assert not torch.allclose(seen, logits(source, [*early[:-1], (5, 6), (0, row)]), atol=1e-3)
    assert not torch.allclose(seen, logits(other_source, [*early, (0, row), (4, 9)]), atol=1e-3)


@every_variant
@pytest.mark.parametrize(("nodes", "first_side", "density"), [(14, 0, 0.2), (14, 6, 0), (2, 0, 1)])
def test_the_sampler_draws_from_the_trained_likelihood(variant, nodes, first_side, density):
    layout, rng = Layout(variant, nodes, first_side), np.random.default_rng(0)
    network = random_network(layout, FeatureScale.of(mixed_features(rng, 50)))
    source = random_snapshot(layout, rng, density, mixed_features(rng, nodes))
    for _ in range(3):
        coins = RecordingCoins(rng)
        drawn = Sampler(network).draw(source, coins)
        forced = predict(network, source, [drawn])[0]
        total = float(forced.edge_log_probability + forced.feature_log_probability)
        assert coins.total == pytest.approx(total, abs=1e-4)


def test_the_sampler_finds_rows_that_lie_far_apart():
    layout, rng = Layout("block", 400), np.random.default_rng(0)
    network, source = random_network(layout), random_snapshot(layout, rng, 0.001)
    for head in network.heads().values():
        head.offsets[0] = -4.5
    coins = RecordingCoins(rng)
    drawn = Sampler(network).draw(source, coins)
    assert np.diff(np.unique(drawn.edges[:, 1])).max() > 64
    forced = predict(network, source, [drawn])[0].edge_log_probability
    assert coins.total == pytest.approx(float(forced), abs=1e-4)


@pytest.mark.parametrize("logits", [[-1.0, 0.5, -2.0], [-60.0, -61.0, -59.5]])
def test_conditioned_flips_have_the_right_frequencies(logits):
    coins, chances = Coins(np.random.default_rng(0)), special.expit(logits)
    counts = Counter(tuple(coins.at_least_one(np.float32(logits))) for _ in range(4000))
    masks = list(product([False, True], repeat=3))[1:]
    exact = np.array([np.where(mask, chances, 1 - chances).prod() for mask in masks])
    shares = [counts[tuple(np.flatnonzero(mask))] / 4000 for mask in masks]
    assert shares == pytest.approx(exact / exact.sum(), abs=0.025)


def test_plain_and_categorical_draws_have_the_right_frequencies():
    coins, logits = Coins(np.random.default_rng(0)), np.tile([-2.0, 0.0, 1.0], (20_000, 1))
    assert coins.each(logits).mean(axis=0) == pytest.approx(special.expit(logits[0]), abs=0.01)
    assert coins.one_hot(logits).mean(axis=0) == pytest.approx(special.softmax(logits[0]), abs=0.01)


@pytest.mark.parametrize("window", [None, 3])
def test_the_decoder_equals_torchs_under_the_same_masks(window):
    ours = Stack(8, 1, 2, 0.0, window, is_decoder=True)
    theirs = torch.nn.TransformerDecoderLayer(8, 2, 32, 0.0, norm_first=True)
    theirs.linear1, theirs.linear2 = ours.widen[0], ours.narrow[0]
    for mine, its in ((ours.own[0], theirs.self_attn), (ours.cross[0], theirs.multihead_attn)):
        its.in_proj_weight.data = torch.cat([mine.query.weight, mine.key_value.weight])
        its.in_proj_bias.data = torch.cat([mine.query.bias, mine.key_value.bias])
        its.out_proj = mine.output

    tokens, memory, anchors = torch.randn(7, 8), torch.randn(9, 8), [0, 1, 2, 5, 5, 8, 9]
    own_hidden, memory_hidden = torch.ones(7, 7, dtype=bool), torch.ones(7, 9, dtype=bool)
    for token, anchor in enumerate(anchors):
        own_hidden[token, [0, *range(token, 0, -1)[:window]]] = False
        nearest = sorted(range(1, 9), key=lambda key: abs(key - anchor))[:window]
        memory_hidden[token, [0, *nearest]] = False
    expected = theirs(tokens, memory, own_hidden, memory_hidden)

    other = torch.randn(2, 8)  # a second sequence in the batch must change nothing
    states = ours([other, tokens], [other, memory], [torch.arange(2), torch.tensor(anchors)])[1]
    assert torch.allclose(states, torch.nn.functional.layer_norm(expected, [8]), atol=1e-5)


@pytest.mark.parametrize("window", [1, 2, 5, 8])
def test_tiled_windows_equal_one_masked_attention(window):
    starts = torch.cat([torch.ones(9).long(), torch.randint(1, 40, [30]).sort().values])
    stops, places = starts + window, torch.arange(40 + window)
    is_seen = (places == 0) | ((starts[:, None] <= places) & (places < stops[:, None]))
    inputs = [torch.randn(1, 2, len(x), 4, requires_grad=True) for x in (starts, places, places)]
    ours = _Windows(starts, stops, window)(*inputs)
    theirs = torch.nn.functional.scaled_dot_product_attention(*inputs, is_seen)
    slopes = [torch.autograd.grad(result.square().sum(), inputs) for result in (ours, theirs)]
    torch.testing.assert_close((ours, slopes[0]), (theirs, slopes[1]), atol=1e-4, rtol=1e-4)


@every_variant
def test_calibration_maximises_the_likelihood(variant):
    layout, rng = Layout(variant, 12), np.random.default_rng(0)
    network = random_network(layout)
    series = [random_snapshot(layout, rng) for _ in range(7)]
    pairs = [make_pair(series[t], series[t + 1], layout) for t in range(6)]

    def steepest_slope():
        offsets = [head.offsets.requires_grad_() for head in network.heads().values()]
        total = sum(prediction.edge_log_probability for prediction in network(pairs))
        return float(torch.cat(torch.autograd.grad(total, offsets)).abs().max())

    assert steepest_slope() > 10
    calibrate(network, pairs, rng, is_untrained=False)
    assert steepest_slope() < 0.1


@every_variant
def test_an_untrained_model_already_has_the_real_density(variant):
    real = random_graph(150, 12, 600)
    sample = tiny(variant=variant, steps=0).fit(real).sample()
    assert sample.num_edges == pytest.approx(real.num_edges, rel=0.2)


@every_variant
def test_sides_and_kinds_of_feature_survive_sampling_and_saving(variant, tmp_path):
    rng = np.random.default_rng(0)
    sides, features = np.arange(12) % 2, mixed_features(rng, 8, 12)
    features[..., 0], features[..., 1] = 7.5, 1000 * np.arange(12) + features[..., 1]
    events = rng.integers([6, 6, 8], size=(90, 3)) * [2, 2, 1] + [0, 1, 0]
    real = TemporalGraph(events, features=features, sides=sides)
    model = tiny(variant=variant, window=2).fit(real)
    sample = model.sample(1)

    assert sample.info["variant"] == variant
    assert (sides[sample.events[:, :2]].sum(axis=1) == 1).all()
    assert (sample.counts.self_loops, sample.counts.merged) == (0, 0)
    drawn = sample.features[1:]
    assert (drawn[..., 0] == 7.5).all()
    assert np.abs(drawn[..., 1] - features[1:, :, 1]).max() < 900  # each node keeps its own level
    assert features[..., 1].min() <= drawn[..., 1].min() < drawn[..., 1].max() <= features.max()
    assert np.isin(drawn[..., 2:], (0, 1)).all()
    assert (drawn[..., 3:].sum(axis=2) == 1).all()
    assert (drawn[..., 1] != features[1:, :, 1]).mean() > 0.9  # clipping gives a few real values

    model.save(tmp_path / "age.ckpt")
    assert tggbench.load_generator(tmp_path / "age.ckpt").sample(1) == sample


@every_variant
@pytest.mark.parametrize(
    "real",
    [
        TemporalGraph([(0, 1, 0)], num_snapshots=3),
        TemporalGraph([(0, 1, 2)], features=np.ones((3, 2, 2))),
        TemporalGraph([(u, v, t) for u, v in combinations(range(5), 2) for t in range(5)]),
    ],
    ids=["ends empty", "constant features", "complete"],
)
def test_awkward_series(variant, real):
    sample = tiny(variant=variant).fit(real).sample(mode="one-step")
    assert sample.num_snapshots == real.num_snapshots
    assert abs(sample.num_edges - real.num_edges) <= 3
    assert np.array_equal(sample.features, real.features)


def test_the_feature_weight_counts_in_training_but_not_in_validation():
    real = random_graph(10, 8, 80, features=mixed_features(np.random.default_rng(0), 8, 10))
    curves = {name: points[-1] for name, points in tiny(feature_weight=5).fit(real).curves.items()}
    for stage, weight in (("train", 5), ("validation", 1)):
        parts = curves[f"{stage}/edge_loss"] + weight * curves[f"{stage}/feature_loss"]
        assert curves[f"{stage}/loss"] == pytest.approx(parts, rel=1e-5)


@pytest.mark.parametrize("bias", [-0.3, 0.3])
def test_rollouts_find_the_offset_that_cancels_a_drift(bias):
    rng, usual = np.random.default_rng(0), Snapshot(np.zeros((100, 2)))

    def advance(source, offset):
        size = np.sqrt(100 * len(source.edges)) * np.exp(bias + offset)
        return Snapshot(np.zeros((rng.poisson(size), 2)))

    offset = fit_row_offset(advance, [Transition(usual, usual)] * 5, 20, rng)
    assert offset == pytest.approx(-bias, abs=0.05)


def test_the_variant_goes_by_size():
    few, many = snapshot([(0, 1)]), Snapshot(np.arange(20_000).reshape(-1, 2))
    assert variant_for(500, [few]) == "dense"
    assert variant_for(150_000, [few]) == "sparse"
    assert variant_for(150_000, [few, many]) == "block"


def test_a_series_that_runs_away_is_stopped():
    model = tiny(steps=0, variant="sparse").fit(random_graph(200, 4, 200))
    for head in model.network.heads().values():
        head.offsets.data[0] = 10
    with pytest.raises(InputError, match="Train it for more steps"):
        model.sample()


def test_what_cannot_fit_in_memory_is_refused_before_training():
    with pytest.raises(InputError, match=r"GB of memory.*Lower batch_size, width"):
        tiny(width=2**20).fit(random_graph(10, 4, 40))


def test_the_stored_sample_still_loads():
    sample = tggbench.load_generator(Path(__file__).parents[1] / "samples/age-1.ckpt").sample()
    assert (sample.features.shape, sample.info["variant"]) == ((6, 10, 2), "sparse")
    assert sample.edges_per_snapshot[1:].sum() > 0


def test_the_width_must_divide_among_the_heads():
    with pytest.raises(InputError, match="multiple of the 4 heads, not 30"):
        Age(width=30)
