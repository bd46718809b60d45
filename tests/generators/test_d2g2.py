"""D2G2 as a user meets it, and what it learns."""

from itertools import combinations, count
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.generators.d2g2.batches import Series
from tggbench.generators.d2g2.generator import D2g2
from tggbench.generators.d2g2.module import D2g2Module
from tggbench.generators.d2g2.network import Latents, Network
from tggbench.generators.d2g2.settings import D2g2Settings
from tggbench.generators.search import Range
from tggbench.training.listening import listening
from tggbench.training.runtime import seeded

from strategies import graphs, random_graph

FEATURES = np.random.default_rng(0).normal([0, 1000], [1, 50], size=(8, 25, 2))
REAL = random_graph(25, 8, 300, features=FEATURES)


def tiny(**settings):
    return D2g2(**{**D2g2.check_settings, **settings})


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"inference": "full", "window": 3},
        {"decoder": "dense", "prior": "isotropic", "static_from": "prior"},
        {"steps": 0},
    ],
    ids=str,
)
def test_each_variant_reloads_and_samples_any_length(settings, tmp_path):
    model = tiny(**settings).fit(REAL)
    model.save(tmp_path / "model.ckpt")
    sample = model.sample(1, snapshots=11)
    assert sample == tggbench.load_generator(tmp_path / "model.ckpt").sample(1, snapshots=11)
    assert sample == tiny(**settings).fit(REAL).sample(1, snapshots=11)
    assert sample != model.sample(2, snapshots=11)
    assert sample.features.shape == (11, 25, 2)
    assert sample.features[..., 1].mean() == pytest.approx(1000, abs=25)
    assert (sample.counts.self_loops, sample.counts.merged) == (0, 0)
    assert sample.info == {
        "decoder": settings.get("decoder", "sparse"),
        "window": settings.get("window", 8),
    }


@pytest.mark.parametrize("decoder", ["sparse", "dense"])
@settings(max_examples=8)
@given(graphs())
def test_awkward_graphs(decoder, graph):
    constant = np.full((graph.num_snapshots, graph.num_nodes, 1), 3.0)
    model = tiny(decoder=decoder, holdout=0.5, steps=1)
    sample = model.fit(graph.with_events(graph.events, features=constant)).sample()
    assert np.array_equal(sample.features, constant)
    assert set(sample.linked_nodes) <= set(graph.linked_nodes)


@pytest.mark.parametrize("decoder", ["sparse", "dense"])
def test_an_untrained_model_has_the_real_volume_and_keeps_to_the_sides(decoder):
    sides = (np.arange(80) < 20).astype(int)
    events = random_graph(80, 10, 3000).events
    events = events[(sides[events[:, 0]] != sides[events[:, 1]]) & (events[:, 0] != 3)]
    real = TemporalGraph(events, sides=sides)
    sample = D2g2(decoder=decoder, steps=0).fit(real).sample()
    assert (sides[sample.events[:, :2]].sum(axis=1) == 1).all()
    assert sample.num_edges == pytest.approx(real.num_edges, rel=0.2)


@pytest.mark.parametrize(("warmup", "validate_from"), [(0.5, 0), (0.1, 0.5)])
def test_weights_are_kept_only_from_after_the_warm_up(warmup, validate_from):
    heard = []
    with listening(lambda check, loss: heard.append(loss)):
        curves = tiny(steps=30, warmup=warmup, validate_from=validate_from).fit(REAL).curves
    assert (curves["early/step"], curves["step"]) == ([10, 15], [25, 30])
    assert heard == curves["validation/loss"]
    assert len(heard) == 2


def test_the_two_legs_of_training_are_one_run():
    fits = (tiny(steps=8, holdout=0, warmup=0.25, validate_from=v).fit(REAL) for v in (0.25, 0.75))
    first, second = (model.sample() for model in fits)
    assert first == second


def test_what_cannot_fit_in_memory_is_refused():
    matching = TemporalGraph([(2 * i, 2 * i + 1, 0) for i in range(50_000)])
    with pytest.raises(InputError, match=r"100,000 nodes needs about .* GB.*decoder=sparse"):
        D2g2(decoder="dense").fit(matching)
    with pytest.raises(InputError, match="Lower width"):
        D2g2(width=200_000).fit(REAL)
    wide = REAL.with_events(REAL.events, features=np.tile(FEATURES, 1000))
    with pytest.raises(InputError, match="Ask for fewer"):
        tiny(steps=0).fit(wide).sample(snapshots=5_000_000)


def test_the_search_space_is_valid_and_holds_the_defaults():
    for name, space in D2g2.search_space.items():
        default = getattr(D2g2Settings(), name)
        is_range = isinstance(space, Range)
        assert space.low <= default <= space.high if is_range else default in space
        for value in (space.low, space.high) if is_range else space:
            assert getattr(D2g2(**{name: value}).settings, name) == value


def test_the_stored_checkpoint_still_samples():
    stored = tggbench.load_generator(Path(__file__).parents[1] / "samples/d2g2-1.ckpt")
    sample = stored.sample(1)
    assert sample.features.shape == (6, 10, 2)
    assert sample.num_edges


def two_layouts(rng, series=200, steps=10, nodes=24):
    """Series end to end. Each keeps a layout, while its density swings with a random phase."""
    pairs = np.array(list(combinations(range(nodes), 2)))
    communities = np.stack([np.arange(nodes) // (nodes // 2), np.arange(nodes) % 2])
    inside = communities[:, pairs[:, 0]] == communities[:, pairs[:, 1]]
    layouts = np.arange(series) % 2
    angles = 2 * np.pi * (np.arange(steps) / 5 + rng.random((series, 1)))
    chances = (0.5 + 0.35 * np.sin(angles))[..., None] * np.where(inside, 1, 0.1)[layouts, None]
    times, drawn = np.nonzero((rng.random(chances.shape) < chances).reshape(series * steps, -1))
    return TemporalGraph(np.column_stack([pairs[drawn], times])), layouts, communities


@pytest.mark.slow
@pytest.mark.parametrize("inference", ["factorised", "full"])
def test_static_and_dynamic_factors_separate(inference):
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    graph, layouts, communities = two_layouts(rng)
    series, starts = Series(graph, None, np.ones(2000, bool), 10), np.arange(0, 2000, 10)
    chosen = D2g2Settings(inference=inference, steps=500)
    with seeded(0):
        network = Network(chosen, 24, None, None)
        network.edge_decoder.start_at(series.density)
        network.edge_encoder.mean_active_nodes.fill_(series.mean_active_nodes)
        batches = (series.batch(rng.choice(starts, 16), np.arange(160)) for _ in count())
        D2g2Module(network, chosen).learn(batches, [], "cpu")
        with torch.no_grad():
            observed = series.observed(starts)
            posterior = network.infer(network.encode(observed), observed.visible)
            partners = np.arange(200) ^ 1
            swapped = Latents(posterior.drawn.static[partners], posterior.drawn.steps)
            snapshots = list(network.edge_decoder.draw(swapped.inputs("edge"), rng))

    means = posterior.static.mean.numpy()
    probe = LogisticRegression().fit(means[:100], layouts[:100])
    assert probe.score(means[100:], layouts[100:]) > 0.9

    inside = np.array(
        [np.equal(*communities[:, edges.T].swapaxes(0, 1)).sum(1) for edges in snapshots]
    )
    assert (inside.reshape(200, 10, 2).sum(axis=1).argmax(axis=1) == layouts[partners]).mean() > 0.9
    sizes = np.reshape([len(edges) for edges in snapshots], (200, 10))
    real_sizes = graph.edges_per_snapshot.reshape(200, 10)
    assert np.mean([np.corrcoef(a, b)[0, 1] for a, b in zip(sizes, real_sizes, strict=True)]) > 0.8


@pytest.fixture(scope="module")
def england(dataset):
    return dataset("england_covid")


@pytest.fixture(scope="module")
def england_samples(england):
    model = D2g2().fit(england)
    return [model.sample(seed) for seed in range(8)]


def error(real, sample):
    return tggbench.evaluate(real, sample, "quality,temporal").scores["summary/error"]


def correlation(real, sample):
    return np.corrcoef(real.edges_per_snapshot, sample.edges_per_snapshot)[0, 1]


@pytest.mark.slow
def test_england_is_closer_than_random_and_than_untrained(england, england_samples):
    for baseline in (tggbench.generator("random"), D2g2(steps=0)):
        assert error(england, england_samples[0]) < error(england, baseline.fit(england).sample())


@pytest.mark.slow
def test_england_keeps_its_volume_its_trend_and_its_features(england, england_samples):
    assert len(set(england_samples)) == len(england_samples)
    real = england.features[:, england.linked_nodes]
    for sample in england_samples:
        assert sample.edges_per_snapshot.mean() == pytest.approx(664, rel=0.15)
        assert correlation(england, sample) > 0.5
        drawn = (sample.features[:, england.linked_nodes] - real.mean((0, 1))) / real.std((0, 1))
        assert drawn.mean(axis=(0, 1)) == pytest.approx(0, abs=0.2)
        assert drawn.var(axis=(0, 1)) == pytest.approx(1, abs=0.2)


@pytest.mark.slow
def test_the_isotropic_prior_shows_no_trend(england):
    model = D2g2(prior="isotropic").fit(england)
    samples = [model.sample(seed) for seed in range(20)]
    assert np.mean([correlation(england, s) for s in samples]) == pytest.approx(0, abs=0.1)


@pytest.mark.slow
def test_the_dense_decoder_and_full_inference_learn_england(england):
    sample = D2g2(decoder="dense", inference="full", steps=300).fit(england).sample()
    assert sample.edges_per_snapshot.mean() == pytest.approx(664, rel=0.15)
    assert error(england, sample) < error(england, D2g2(steps=0).fit(england).sample()) / 2
