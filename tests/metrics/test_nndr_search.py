import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tggbench.metrics.dtw import dtw
from tggbench.metrics.nearest import SeriesIndex, two_nearest_points
from tggbench.metrics.nndr import distance_ratios


def by_each_distance(queries, candidates):
    queries, candidates = (np.array(points, float)[:, None] for points in (queries, candidates))
    yield SeriesIndex(candidates[:, None]).two_nearest(queries[:, None])
    for metric in "cityblock", "euclidean":
        yield two_nearest_points(queries, candidates, metric)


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


def test_norms_match_brute_force_across_parts(monkeypatch):
    monkeypatch.setattr("tggbench.metrics.nearest._DISTANCES_AT_ONCE", 20)
    queries, candidates = np.split(np.random.default_rng(0).normal(size=(40, 3)), [9])
    for metric, order in ("cityblock", 1), ("euclidean", 2):
        table = np.linalg.norm(queries[:, None] - candidates, order, axis=2)
        found = two_nearest_points(queries, candidates, metric)
        np.testing.assert_allclose(found, np.sort(table)[:, :2])


def awkward_series(rng, count, length, width, noise, offset):
    """Twins, near twins and long rests that creep: all that a bound could stumble on."""
    moves = rng.normal(size=(4, length, width)) * (rng.random((4, length, 1)) < 0.4)
    jitter = rng.normal(size=(count, length, width)) * (rng.random((count, 1, 1)) < 0.7)
    return (offset + (moves[rng.integers(4, size=count)] + noise * jitter).cumsum(axis=1)).astype(
        np.float32
    )


@given(
    seed=st.integers(0, 1000),
    count=st.integers(2, 40),
    lengths=st.tuples(st.integers(1, 30), st.integers(1, 30)),
    width=st.integers(1, 9),
    noise=st.sampled_from([0, 1e-6, 3e-5, 1e-3, 1]),
    offset=st.sampled_from([0, 100]),
)
@settings(max_examples=60)
def test_the_search_matches_every_pair_in_turn(seed, count, lengths, width, noise, offset):
    rng = np.random.default_rng(seed)
    series = awkward_series(rng, count + 8, max(lengths), width, noise, offset)
    queries, candidates = series[:8, : lengths[0]], series[8:, : lengths[1]]
    expected = np.sort([[dtw(query, other) for other in candidates] for query in queries])[:, :2]
    np.testing.assert_allclose(SeriesIndex(candidates).two_nearest(queries), expected, rtol=1e-10)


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
