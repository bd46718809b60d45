"""Counting and drawing stars without listing their wedges."""

import logging
from itertools import count
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tggbench
from tggbench import TemporalGraph, progress
from tggbench.generators.dymond import effort, sampling
from tggbench.generators.dymond.fitting import fit_motifs
from tggbench.generators.dymond.sampling import MotifSampler
from tggbench.generators.dymond.settings import DymondSettings
from tggbench.generators.dymond.skipping import LargeSample
from tggbench.generators.dymond.stars import Meetings
from tggbench.generators.dymond.triples import Taken, TriplePool

import plain_dymond


def with_hubs(nodes, snapshots, seed=0):
    """Two hubs, some of whose partners also meet. In the last snapshots their edges stand alone."""
    rng = np.random.default_rng(seed)
    busy = rng.integers([2, nodes, snapshots - 2], size=(3 * nodes, 3))
    among = rng.integers([nodes, nodes, snapshots], size=(nodes // 2, 3))
    lone = [(hub, rng.integers(2, nodes), snapshots - 1 - hub) for hub in range(2)]
    return TemporalGraph(np.vstack([busy, among, lone]))


def fitted(graph):
    return fit_motifs(graph.linked_events(), graph.num_snapshots)


@settings(max_examples=40)
@given(st.integers(0, 200), st.integers(1, 12), st.sampled_from([0.05, 0.3, 1]), st.integers(0, 9))
def test_meetings_equal_a_dense_product(rays, visits, density, seed):
    is_in = np.random.default_rng(seed).random((rays, visits)) < density
    meetings = Meetings(*np.nonzero(is_in))
    meetings.count.run()
    assert meetings.total == np.triu(is_in @ is_in.T, 1).sum()


@pytest.mark.parametrize("seed", range(3))
def test_a_fit_with_hubs_equals_brute_force_and_shows_its_progress(seed, monkeypatch, caplog):
    monkeypatch.setattr(effort, "_STEPS_BETWEEN_UPDATES", 7)
    monkeypatch.setattr(progress.time, "monotonic", count(step=20).__next__)
    graph = with_hubs(36, 6, seed)
    with caplog.at_level(logging.INFO, "tggbench"):
        model = fitted(graph)
    expected = plain_dymond.fit(graph.linked_events().tolist(), graph.num_snapshots)
    for found, value in zip(vars(model).values(), expected, strict=True):
        np.testing.assert_allclose(found, value, rtol=1e-10)
    assert "counting the wedges of hubs: step 2" in caplog.text
    assert "counting triangles: step 2" in caplog.text


def test_too_much_counting_is_refused(monkeypatch):
    graph = with_hubs(2000, 40)
    monkeypatch.setattr(effort, "MAX_STEPS", 50_000)
    with pytest.raises(tggbench.InputError, match="wedges of hubs, and the limit is 50,000"):
        tggbench.generator("dymond").fit(graph)


def test_a_star_of_100000_partners():
    """Half a wedge appears for each partner, so each is missed with probability 1 / e."""
    size = 100_000
    model = fitted(TemporalGraph([(0, leaf, 0) for leaf in range(1, size + 1)]))
    assert model.triples.tolist() == [0, comb(size, 2), 0]
    assert model.rates[1] == pytest.approx(1 / (size - 1))
    sampler = MotifSampler(model, 1, DymondSettings(), seed=0)
    sample = TemporalGraph(sampler.events())
    assert sampler.report["motifs/wedges"] == comb(size, 2)
    assert not sample.events[:, 0].any()
    assert sample.num_edges / size == pytest.approx(1 - 1 / np.e, abs=0.01)


def node_shares(pool, keys):
    return np.bincount(pool.nodes(keys).ravel(), minlength=len(pool.side)) / keys.size / 3


@pytest.mark.parametrize("has_hubs", [False, True])
@pytest.mark.parametrize("fullness", [0.02, 0.3, 0.9, 1])
def test_skipping_invisible_motifs_keeps_each_nodes_share(fullness, has_hubs):
    rng = np.random.default_rng(2)
    centre, side, activity = rng.random((3, 40)) ** 3
    if has_hubs:
        centre[[3, 30]], activity[[3, 30]] = (10, 100), (100, 10_000)
    pool = TriplePool(centre, side, activity, first_new=15)
    many, manner = int(pool.num_positive * fullness), {"is_whole_pool": fullness == 1}
    exact = np.concatenate([pool.draw_by_listing(many, Taken(), rng) for _ in range(20)])
    samples = [
        LargeSample(pool, many, many // 10, Taken(), rng, by_centre=has_hubs, **manner)
        for _ in range(80)
    ]
    visible = np.concatenate([sample.visible for sample in samples])
    gap = abs(node_shares(pool, exact) - node_shares(pool, visible)).sum() / 2
    assert gap < (0.05 if fullness < 0.1 else 0.015)

    # With those that never appear, a sample blocks as many triples as a listed one, and alike.
    every = pool.draw_by_listing(pool.num_positive, Taken(), rng)
    blocking = [Taken(sample.visible, (sample.hidden_rest(),)) for sample in samples[:20]]
    blocked = np.concatenate([every[~taken.lacks(every)] for taken in blocking])
    assert len(blocked) == pytest.approx(len(exact), rel=0.04)
    assert abs(node_shares(pool, exact) - node_shares(pool, blocked)).sum() / 2 < 0.04
    left = np.mean([pool.available(taken, rng) for taken in blocking[:5]])
    assert left == pytest.approx(pool.num_positive - many, abs=0.02 * pool.num_positive)


def test_samples_that_skip_wedges_agree_with_those_that_list_them(monkeypatch):
    model, trials = fitted(with_hubs(150, 3)), 60
    monkeypatch.setattr(sampling, "_SKIP_ABOVE_MOTIFS", 100)
    monkeypatch.setattr(sampling, "_SKIP_BELOW_VISIBLE", 0.1)
    hidden_rest, skips = LargeSample.hidden_rest, []
    monkeypatch.setattr(LargeSample, "hidden_rest", lambda s: skips.append(1) or hidden_rest(s))

    def profile(seed):
        """The edges of each hub, of the others and of each snapshot, and the motifs."""
        sampler = MotifSampler(model, 3, DymondSettings(), seed)
        u, _, t = TemporalGraph(sampler.events()).events.T
        counts = np.bincount(u.clip(max=2), minlength=3), np.bincount(t, minlength=3)
        return [*np.concatenate(counts), *sampler.report.values()]

    listed = np.array([profile(seed) for seed in range(trials)])
    assert not skips
    monkeypatch.setattr(sampling, "_LIST_UP_TO_MOTIFS", 0)
    gaps = np.array([profile(seed) for seed in range(trials)]) - listed  # the same arrivals
    assert len(skips) >= trials
    assert (abs(gaps.mean(axis=0)) <= 3.5 * gaps.std(axis=0) / np.sqrt(trials) + 1e-9).all()
