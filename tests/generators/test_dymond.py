from collections import Counter
from itertools import combinations
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytorch_lightning import LightningModule

import tggbench
from tggbench import TemporalGraph
from tggbench.generators.dymond import sampling, triples
from tggbench.generators.dymond.fitting import EQUAL2, EQUAL3, HUB, OUTLIER, SPOKE, fit_motifs
from tggbench.generators.dymond.sampling import MotifSampler, appearances
from tggbench.generators.dymond.settings import DymondSettings
from tggbench.generators.dymond.triples import Taken, TriplePool

import plain_dymond
from strategies import graphs, random_graph


def fitted(graph):
    return fit_motifs(graph.linked_events(), graph.num_snapshots)


def repeated(edges, snapshots=10):
    return TemporalGraph([(u, v, t) for u, v in edges for t in range(snapshots)])


def test_fit_by_hand():
    model = fitted(repeated([(0, 1), (0, 2), (1, 2), (2, 3), (4, 5)], 1))
    assert model.triples.tolist() == [13, 2, 1]
    assert model.rates == pytest.approx([1 / 13, 1 / 4, 1])
    expected = np.zeros((6, 5))
    expected[:3, EQUAL3] = expected[3, SPOKE] = expected[4:, EQUAL2] = 1
    expected[2, HUB], expected[:4, OUTLIER] = 1 / 2, 1 / 4
    assert model.roles == pytest.approx(expected)


@settings(max_examples=200)
@given(graphs(max_snapshots=6))
def test_the_sparse_fit_equals_brute_force(graph):
    model = fitted(graph)
    expected = plain_dymond.fit(graph.linked_events().tolist(), graph.num_snapshots)
    for found, value in zip(vars(model).values(), expected, strict=True):
        np.testing.assert_allclose(found, value, rtol=1e-10)


def test_a_hub_is_counted_without_visiting_its_pairs_of_partners():
    """Two new leaves in each snapshot. Visiting the 5 billion pairs would take minutes."""
    leaves = 100_000
    model = fit_motifs(
        np.array([(0, leaf + 1, leaf // 2) for leaf in range(leaves)]), num_snapshots=leaves // 2
    )
    # Each triple with the hub shows the edge of its later leaf, and no other triple has an edge.
    assert model.triples.tolist() == [comb(leaves, 2) - leaves // 2, leaves // 2, 0]


def test_fit_on_wiki_small(dataset):
    graph = dataset("wiki_small")
    model = fitted(graph)
    assert model.triples.tolist() == [1_693_344, 904, 0]
    assert [model.arrivals.mean(), *model.rates] == pytest.approx(
        [20.62, 2.373e-5, 0.01073, 0], rel=2e-4
    )
    start = fitted(TemporalGraph(graph.events[: graph.offsets[4]]))
    assert (len(start.arrivals), start.triples.tolist()) == (218, [20_246, 33, 0])


def weights_of(pool):
    size = len(pool.centre)
    return {
        (x * size + y) * size + z: plain_dymond.weight(
            (x, y, z), pool.centre, pool.side, pool.activity
        )
        for x, y, z in combinations(range(size), 3)
        if z >= pool.first_new
    }


def frequencies(keys, legal):
    counts = Counter(keys.tolist())
    assert counts.keys() <= legal.keys()
    return np.array([counts[key] for key in legal])


def test_proposals_follow_the_weights():
    rng = np.random.default_rng(0)
    pool = TriplePool(*rng.random((3, 7)), first_new=5)
    legal = weights_of(pool)
    weights = np.array(list(legal.values()))
    counts = frequencies(pool.propose(1_000_000, rng), legal)
    assert len(legal) == 25
    assert pool.weight_by_centre().sum() == pytest.approx(pool.total_weight)
    assert abs(counts / counts.sum() - weights / weights.sum()).sum() / 2 < 0.01
    assert counts.sum() / 1e6 == pytest.approx(weights.sum() / pool.total_weight, rel=0.01)


@pytest.mark.parametrize("method", [TriplePool.draw, TriplePool.draw_by_listing])
def test_inclusion_equals_numpy_sampling_without_replacement(method, monkeypatch):
    monkeypatch.setattr(triples, "_CHUNK", 30)
    rng = np.random.default_rng(1)
    pool = TriplePool(*rng.random((3, 7)) ** 2, first_new=5)
    legal = weights_of(pool)
    taken = np.array(sorted(legal, key=legal.get)[-2:])
    weights = np.array([0 if key in taken else weight for key, weight in legal.items()])
    chances, trials = weights / weights.sum(), 2000
    expected = [rng.choice(list(legal), 8, replace=False, p=chances) for _ in range(5 * trials)]
    found = [method(pool, 8, Taken(taken), rng) for _ in range(trials)]
    assert frequencies(np.concatenate(found), legal) / trials == pytest.approx(
        frequencies(np.concatenate(expected), legal) / (5 * trials), abs=0.04
    )


@given(st.integers(0, 999), st.integers(0, 8))
def test_a_pool_can_be_drained_however_uneven_its_weights(seed, first_new):
    rng = np.random.default_rng(seed)
    centre, side = rng.random((2, 9)) ** 20 * (rng.random((2, 9)) < 0.6)
    pool = TriplePool(centre, side, rng.random(9), first_new)
    positive = [key for key, weight in weights_of(pool).items() if weight > 0]
    taken = Taken(np.array(positive[:2], np.int64))
    assert sorted(pool.draw(pool.available(taken, rng), taken, rng)) == positive[2:]


@pytest.mark.parametrize("rate", [1e-9, 0.3, 4])
def test_appearances_follow_the_timing_law(rate):
    motifs, remaining = 200_000, 6
    motif, offset = appearances(motifs, rate, remaining, np.random.default_rng(0))
    visible = rate * remaining / (1 + rate * remaining)
    assert len(set(zip(motif.tolist(), offset.tolist(), strict=True))) == len(motif)
    assert len(set(motif.tolist())) == motifs
    assert np.bincount(offset) / motifs * visible == pytest.approx(
        [rate / (1 + rate)] * remaining, rel=0.02
    )


def test_a_motif_never_appears_with_the_stated_probability():
    model = fitted(repeated([(0, 1), (0, 2), (1, 2)], 3))  # one triangle, with rate 1
    empty = [not len(MotifSampler(model, 3, DymondSettings(), s).events()) for s in range(1500)]
    assert np.mean(empty) == pytest.approx(1 / (1 + 3), abs=0.035)


def test_whole_samples_agree_with_the_plain_algorithm():
    graph = TemporalGraph(
        [*random_graph(9, 4, 16, 3).events.tolist(), (0, 1, 0), (0, 2, 0), (1, 2, 0)]
    )
    model, rng, trials = fitted(graph), np.random.default_rng(0), 700
    assert model.triples.all()
    assert model.arrivals.any()

    def profile(events):
        """Each node's and each snapshot's number of edges."""
        rows = np.array(sorted(events), int).reshape(-1, 3)
        return [
            *np.bincount(rows[:, :2].ravel(), minlength=9),
            *np.bincount(rows[:, 2], minlength=4),
        ]

    samples = (MotifSampler(model, 4, DymondSettings(), seed).events() for seed in range(trials))
    ours = np.array([profile(TemporalGraph(events).events.tolist()) for events in samples])
    plain = np.array([profile(plain_dymond.sample(model, 4, rng)) for _ in range(trials)])
    standard_error = np.sqrt((ours.var(axis=0) + plain.var(axis=0)) / trials)
    assert (abs(ours.mean(axis=0) - plain.mean(axis=0)) <= 3.5 * standard_error).all()


@pytest.mark.parametrize("arrivals", ["exponential", "shuffled"])
@pytest.mark.parametrize("on_arrival", [True, False])
def test_no_node_has_an_edge_before_it_arrives(arrivals, on_arrival):
    model = fitted(random_graph(80, 12, 300))
    options = DymondSettings(arrivals=arrivals, appear_on_arrival=on_arrival, rate_scale=5)
    sampler = MotifSampler(model, 12, options, seed=0)
    events = sampler.events()
    waits = events[:, 2] - sampler.arrivals[events[:, :2]].max(axis=1)
    assert waits.min() == (0 if on_arrival else 1)
    assert (sorted(sampler.arrivals) == sorted(model.arrivals)) == (arrivals == "shuffled")


def test_recurring_triangles_give_only_triangles():
    real = repeated([(a + i, a + j) for a in range(0, 30, 3) for i, j in combinations(range(3), 2)])
    info = tggbench.generator("dymond").fit(real).sample().info
    assert [info[f"motifs/{s}"] for s in ("triangles", "wedges", "single_edges")] == [10, 0, 0]


def test_stars_give_wedges_around_the_true_centres():
    real = repeated([(hub, hub + leaf) for hub in (0, 6, 12) for leaf in range(1, 6)])
    fake = tggbench.generator("dymond").fit(real).sample()
    assert (fake.info["motifs/triangles"], fake.info["motifs/wedges"]) == (0, 30)
    assert set(np.isin(fake.events[:, :2], (0, 6, 12)).sum(axis=1)) == {1}


def test_a_matching_gives_edges():
    real = repeated([(node, node + 1) for node in range(0, 40, 2)])
    edges = tggbench.generator("dymond").fit(real).sample().num_edges
    assert real.num_edges / 2 < edges < real.num_edges * 2


@pytest.mark.parametrize(
    "setting", [{"rate_scale": 3}, {"activity_weight": False}, {"spend_roles": False}]
)
def test_each_setting_has_an_effect(setting):
    model = fitted(random_graph(60, 10, 400))
    default, changed = (
        TemporalGraph(MotifSampler(model, 10, DymondSettings(**s), 0).events())
        for s in ({}, setting)
    )
    assert default != changed


def test_the_fit_lives_in_the_buffers_of_a_lightning_module_and_sampling_leaves_it():
    real = random_graph(30, 5, 100)
    model = tggbench.generator("dymond").fit(real)
    model.sample()
    assert isinstance(model.module, LightningModule)
    buffers = {name: buffer.numpy() for name, buffer in model.module.state_dict().items()}
    np.testing.assert_equal(buffers, vars(fitted(real)))
    assert model.curves["triples/wedges"] == [buffers["triples"][1]]


def test_sizes_that_cannot_work_are_refused(monkeypatch):
    with pytest.raises(tggbench.InputError, match="needs 3 to"):
        tggbench.generator("dymond").fit(repeated([(0, 1)]))
    monkeypatch.setattr(sampling, "MAX_MOTIFS_AT_ONCE", 5)
    with pytest.raises(tggbench.InputError, match="10 wedges at once"):
        tggbench.generator("dymond").fit(repeated([(0, leaf) for leaf in range(1, 6)])).sample()


STAR = [(0, leaf) for leaf in range(1, 60)]
LATE_STAR = TemporalGraph([(u, v, 9) for u, v in STAR])


@pytest.mark.parametrize(
    ("real", "seed", "settings", "cause"),
    [
        (LATE_STAR, 4, {}, "0 edges, and the original has 59. The nodes with a motif's roles"),
        (LATE_STAR, 3, {}, "an arrival after the last snapshot"),
        (LATE_STAR, 0, {"arrivals": "shuffled"}, "its rate is a mean over all snapshots"),
        (repeated(STAR), 0, {"rate_scale": 0.1}, "rate_scale is not 1 (10% are left)"),
        (repeated(STAR[:9], 1), 0, {"appear_on_arrival": False}, "has 9. A motif starts once"),
        (random_graph(60, 1, 100), 0, {"rate_scale": 9}, "rate_scale is not 1 (9.0 times as many)"),
        (TemporalGraph([*repeated([(0, 1)]).events, (1, 2, 9)]), 0, {}, "no third node"),
    ],
)
def test_a_sample_far_from_the_real_size_says_why(real, seed, settings, cause, caplog):
    tggbench.generator("dymond", **settings).fit(real).sample(seed)
    (notice,) = (line for line in caplog.messages if "sample has" in line)
    assert cause in notice


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "error", "floor"), [("wiki_small", 0.36, 0.15), ("insecta", 0.2, 0.13)]
)
def test_it_loses_to_random_by_the_sizes_of_its_snapshots_alone(name, error, floor, dataset):
    real = dataset(name)
    fake = TemporalGraph(
        MotifSampler(fitted(real), real.num_snapshots, DymondSettings(), 0).events()
    )
    randoms = [tggbench.generator("random").fit(sized).sample() for sized in (fake, real)]
    evaluator = tggbench.Evaluator(real, "quality,temporal")
    errors = [evaluator.evaluate(graph).scores["summary/error"] for graph in (fake, *randoms)]
    assert errors == pytest.approx([error, error, floor], abs=0.006)
