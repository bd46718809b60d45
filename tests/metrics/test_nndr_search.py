import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tggbench.metrics.fidelity.dtw import dtw
from tggbench.metrics.privacy.nearest import first_stage_gpu, shortlist
from tggbench.metrics.privacy.nearest.search import SeriesIndex, two_nearest_points
from tggbench.metrics.privacy.nearest.shortlist import ShortlistIndex
from tggbench.metrics.privacy.nndr import distance_ratios

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
TORCH_DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]


def by_each_distance(queries, candidates):
    queries, candidates = (np.array(points, float)[:, None] for points in (queries, candidates))
    yield SeriesIndex(candidates[:, None]).two_nearest(queries[:, None])
    for norm in 1, 2:
        yield two_nearest_points(queries, candidates, norm)


def test_the_ratio_is_taken_for_generated_points_among_real_ones():
    for distances in by_each_distance([1, 1000], [0, 10, 30]):
        ratios, tied = distance_ratios(distances, 1e-6)
        assert ratios == pytest.approx([0.111111, 0.979798], abs=1e-6)
        assert not tied.any()


def test_a_copy_of_twins_is_zero_and_a_tie():
    for distances in by_each_distance([0], [0, 0, 10]):
        assert [part.tolist() for part in distance_ratios(distances, 1e-6)] == [[0], [True]]


def test_rounding_is_not_a_distance():
    ratios, tied = distance_ratios(np.array([[1e-7, 2e-7], [1e-7, 1], [1e-5, 2e-5]]), 1e-6)
    assert (ratios.tolist(), tied.tolist()) == ([0, 0, 0.5], [True, False, False])


def test_norms_match_brute_force():
    queries, candidates = np.split(np.random.default_rng(0).normal(size=(40, 3)), [9])
    for order in 1, 2:
        table = np.linalg.norm(queries[:, None] - candidates, order, axis=2)
        found = two_nearest_points(queries, candidates, order)
        np.testing.assert_allclose(found, np.sort(table)[:, :2])


def awkward_series(rng, count, length, width, noise, offset):
    """Twins, near twins and long rests that creep: all that a bound could stumble on."""
    moves = rng.normal(size=(4, length, width)) * (rng.random((4, length, 1)) < 0.4)
    jitter = rng.normal(size=(count, length, width)) * (rng.random((count, 1, 1)) < 0.7)
    return (offset + (moves[rng.integers(4, size=count)] + noise * jitter).cumsum(axis=1)).astype(
        np.float32
    )


@pytest.mark.parametrize("device", [None, *TORCH_DEVICES])
@given(
    seed=st.integers(0, 1000),
    count=st.integers(2, 40),
    lengths=st.tuples(st.integers(1, 30), st.integers(1, 30)),
    width=st.integers(1, 9),
    noise=st.sampled_from([0, 1e-6, 3e-5, 1e-3, 1]),
    offset=st.sampled_from([0, 100]),
)
@settings(max_examples=40)
def test_the_search_matches_every_pair_in_turn(device, seed, count, lengths, width, noise, offset):
    rng = np.random.default_rng(seed)
    series = awkward_series(rng, count + 8, max(lengths), width, noise, offset)
    queries, candidates = series[:8, : lengths[0]], series[8:, : lengths[1]]
    expected = np.sort([[dtw(query, other) for other in candidates] for query in queries])[:, :2]
    for kind in SeriesIndex, ShortlistIndex:  # here a shortlist holds every candidate
        found = kind(candidates, device).two_nearest(queries)
        np.testing.assert_allclose(found, expected, rtol=1e-10)


@pytest.mark.parametrize("device", TORCH_DEVICES)
@pytest.mark.parametrize("kind", [SeriesIndex, ShortlistIndex])
def test_torch_gives_the_compiled_bounds_and_distances(kind, device, monkeypatch):
    monkeypatch.setattr(first_stage_gpu, "_CELLS_AT_ONCE", 30_000)
    rng = np.random.default_rng(0)
    series = rng.normal(size=(170, 41, 4)) * (rng.random((170, 41, 1)) < 0.5)
    queries, candidates = series[:70, :30].astype(np.float32), series[70:]
    compiled, in_torch = kind(candidates), kind(candidates, device)
    np.testing.assert_allclose(in_torch._warp(queries), compiled._warp(queries), rtol=1e-5)
    assert np.array_equal(in_torch.two_nearest(queries), compiled.two_nearest(queries))


def test_a_short_shortlist_finds_copies_among_near_twins(monkeypatch):
    monkeypatch.setattr(shortlist, "SHORTLIST", 4)
    series = awkward_series(np.random.default_rng(0), 200, 70, 3, 1e-6, 0)
    assert not ShortlistIndex(series).two_nearest(series)[:, 0].any()


def test_a_short_shortlist_finds_delayed_series_and_never_understates(monkeypatch):
    monkeypatch.setattr(shortlist, "SHORTLIST", 8)
    series = np.random.default_rng(0).normal(size=(200, 70, 3)).cumsum(axis=1)
    delayed = np.concatenate([series[:20, :1].repeat(50, axis=1), series[:20]], axis=1)
    found, exact = (kind(series).two_nearest(delayed) for kind in (ShortlistIndex, SeriesIndex))
    assert not found[:, 0].any()
    assert (found >= exact).all()
    assert (found == exact).mean() > 0.8


def test_many_long_queries_on_several_threads_find_their_copies(monkeypatch):
    monkeypatch.setenv("TGGBENCH_THREADS", "3")
    series = awkward_series(np.random.default_rng(0), 150, 110, 2, 1, 0)
    found = SeriesIndex(series).two_nearest(series[::-1])[::-1]
    assert not found[:, 0].any()
    for node in range(0, 150, 25):
        assert found[node, 1] == pytest.approx(sorted(dtw(series[node], s) for s in series)[1])


@pytest.mark.slow  # tslearn compiles for some seconds in every process
def test_the_search_matches_tslearn():
    metrics = pytest.importorskip("tslearn.metrics")
    series = np.tanh(awkward_series(np.random.default_rng(0), 100, 53, 32, 0.1, 0))
    queries, candidates = series[:60, :45], series[40:]
    expected = np.sort(metrics.cdist_dtw(queries.astype(float), candidates.astype(float)))[:, :2]
    found = SeriesIndex(candidates).two_nearest(queries)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5)
