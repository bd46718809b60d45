"""The parts of ``privacy/copied``, against sets, dense matrices, scikit-learn and hand work."""

from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from disguises import control
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from tggbench.metrics.privacy.copying.alignment import Side, by_id
from tggbench.metrics.privacy.copying.hidden import cells
from tggbench.metrics.privacy.copying.hidden.cells import Cells, Evidence
from tggbench.metrics.privacy.copying.hidden.folds import Fold, folds_of
from tggbench.metrics.privacy.copying.hidden.overlay import Overlay, Placement
from tggbench.metrics.privacy.copying.hidden.score import HiddenPairs
from tggbench.metrics.privacy.copying.hidden.surroundings import surroundings
from tggbench.metrics.privacy.copying.hidden.tally import count, fitted_logits
from tggbench.metrics.privacy.copying.hidden.voting import anchored, rematch

from strategies import graphs, random_graph

SEEDS = st.integers(0, 1_000)


def dense(side):
    """Snapshots by nodes by nodes."""
    linked = np.zeros((side.snapshots, side.size, side.size))
    u, v, t = side.events.T
    linked[t, u, v] = linked[t, v, u] = 1
    return linked


def any_placement(sample, real, seed):
    """Some nodes are unmatched, and some of the others are not trusted."""
    rng = np.random.default_rng(seed)
    matching = rng.permutation(max(sample.size, real.size) + 1)[: sample.size]
    matching[matching >= real.size] = -1
    times = rng.integers(real.snapshots, size=sample.snapshots)
    return Placement(matching, times, (matching >= 0) & (rng.random(sample.size) < 0.9))


def as_matrix(matching, real):
    return (matching[:, None] == np.arange(real.size)).astype(float)


def test_the_five_folds_split_the_pairs_evenly_and_by_seed():
    real = Side(random_graph(200, 1, 2_000))
    u, v = np.triu_indices(real.size, 1)
    hidden = np.array([Fold(real, 3, number).hides(u, v) for number in range(5)])
    assert (hidden.sum(axis=0) == 1).all()
    assert hidden.mean(axis=1) == pytest.approx(0.2, abs=0.01)
    assert (Fold(real, 3, 0).hides(v, u) == hidden[0]).all()
    assert Fold(real, 4, 0).hides(u, v)[hidden[0]].mean() == pytest.approx(0.2, abs=0.03)


def test_no_hidden_pair_is_shown_and_a_small_graph_hides_each_pair_once():
    (fold,) = folds_of(Side(random_graph(200, 3, 2_000)), 0)
    assert not fold.hides(*fold.shown.pairs.T).any()
    folds = folds_of(Side(random_graph(30, 3, 80)), 0)
    assert (sum(fold.is_hidden for fold in folds) == 1).all()


@given(graphs(), graphs(), SEEDS, st.booleans())
def test_the_cells_are_those_of_a_loop_over_all_pairs(real, fake, seed, has_sides):
    real, sample = Side(real), Side(fake)
    fold, placement = Fold(real, seed, 0), any_placement(sample, real, seed)
    sides = np.arange(real.size) % 2 if has_sides else None
    ours, theirs = dense(sample), dense(real)
    expected, inactive = [], np.zeros(2)
    for a, b in combinations(np.flatnonzero(placement.is_trusted), 2):
        u, v = np.sort(placement.matching[[a, b]])
        for t, real_t in enumerate(placement.times if fold.hides([u], [v])[0] else []):
            edges = theirs[real_t, u, v], ours[t, a, b]
            degrees = [*sorted(theirs[real_t, [u, v]].sum(1)), *sorted(ours[t, [a, b]].sum(1))]
            if min(degrees) and not (has_sides and sides[u] == sides[v]):
                expected.append((u * real.size + v, *edges, *degrees))
            else:
                inactive += edges
    found = Cells(sample, real, fold, placement).evidence(sides)
    degrees = np.exp(np.hstack([found.real_features[:, :2], found.generated_features[:, :2]]))
    rows = np.column_stack([found.pairs, found.is_real, found.is_generated, degrees.round()])
    assert sorted(map(tuple, rows)) == sorted(expected)
    assert found.inactive.tolist() == [inactive.tolist()]
    assert (found.weights == 1).all()


@given(graphs(), SEEDS)
def test_the_surroundings_are_those_of_dense_matrices(graph, seed):
    side = Side(graph)
    is_hidden = np.random.default_rng(seed).random(len(side.pairs)) < 0.3
    linked, slots = dense(side), side.contacts
    first, second = np.nonzero(np.triu(slots.times[:, None] == slots.times, 1))
    u, v, t = slots.nodes[first], slots.nodes[second], slots.times[first]
    low, high = np.sort([linked[t, u].sum(1), linked[t, v].sum(1)], axis=0)
    common = (linked @ linked)[t, u, v]
    repeats = linked.sum(axis=0)
    own = repeats[u, v] * (side.snapshots > 1)
    lengths = np.maximum((repeats[u].sum(1) - own) * (repeats[v].sum(1) - own), 1) ** 0.5
    cosine = (repeats**0.5 @ repeats**0.5)[u, v] / lengths
    a, b = side.pairs[is_hidden].T
    repeats[a, b] = repeats[b, a] = 0
    unit = (repeats / np.maximum(repeats.sum(1, keepdims=True), 1)) ** 0.5
    walks = unit @ unit.T @ unit
    walks = (walks + walks.T)[u, v]
    expected = [*np.log([low, high, linked[t].sum((1, 2)) / 2, 1 + common])]
    expected += [common / low, common / high, cosine, cosine**0.5, np.log1p(walks), walks**0.5]
    assert np.allclose(surroundings(side, first, second, is_hidden), np.transpose(expected))


@given(graphs(), graphs(), SEEDS)
def test_each_snapshot_takes_the_real_one_that_agrees_best(real, fake, seed):
    real, sample = Side(real), Side(fake)
    matching = any_placement(sample, real, seed).matching
    moved = as_matrix(matching, real).T @ dense(sample) @ as_matrix(matching, real)
    shared = np.einsum("suv,tuv->st", moved, dense(real)) / 2
    a, b = fake.edges_per_snapshot, np.diff(real.offsets)
    fits = (shared - np.outer(a, b) / (sample.size * (sample.size - 1) / 2)) / b.clip(1) ** 0.5
    fits[shared == 0] = -np.inf
    found, placed = Overlay.of(sample, real, matching), np.flatnonzero(shared.any(axis=1))
    best = fits[placed].max(axis=1)
    assert fits[placed, found.times[placed]] == pytest.approx(best)
    assert found.agreement == pytest.approx(best @ a[placed] ** 0.5)


@given(graphs(), graphs(), SEEDS, st.booleans())
def test_votes_keep_a_matching_one_to_one_and_anchor_it_as_matrices_do(real, fake, seed, by_timing):
    real, sample = Side(real), Side(fake)
    start, times, _ = any_placement(sample, real, seed)
    matching = rematch(sample, real, start, times, by_timing=by_timing)
    twins = as_matrix(matching, real)
    assert twins.sum(axis=0).max() <= 1
    votes = (dense(sample) @ twins @ dense(real)[times]).sum(axis=0)
    own, rivals = (votes * twins).sum(axis=1), twins @ (votes * (1 - twins)).max(axis=0)
    assert (anchored(sample, real, matching, times) == ((own > rivals) | (own >= 10))).all()


def test_the_regression_is_that_of_scikit_learn():
    rng = np.random.default_rng(0)
    x, weights = np.c_[np.ones(500), rng.normal(size=(500, 4))], rng.choice([1.0, 40.0], 500)
    y = x @ [-2, 3, 0, 1, -1] > rng.logistic(size=500)
    model = LogisticRegression(fit_intercept=False, tol=1e-10, max_iter=1_000).fit(x, y, weights)
    assert fitted_logits(x, y, weights) == pytest.approx(model.decision_function(x), abs=1e-3)


@pytest.mark.parametrize(
    ("pairs", "weight", "mean", "variance"),
    [
        # Four cells at p = q = 1/2 give a mean of 1 and a variance of 4/16. The lone cell adds 1.
        ([0, 1, 2, 3, 4], 1, 2, 1 / 4),
        # Two pairs of two cells, each with a surprise of 1/4, double the variance.
        ([0, 0, 1, 1, 4], 1, 2, 1 / 2),
        # A drawn cell stands for 5: p = q = 1/4 of 8, and that size has a variance of 5 * 4.
        ([0, 1, 2, 3, 4], 5, 1.5, 8 * (3 / 16) ** 2 + 20 / 16**2),
    ],
)
def test_counting_by_hand(pairs, weight, mean, variance):
    is_edge, none = np.array([1, 1, 0, 0, 1], bool), np.zeros((5, 0))
    weights, inactive = np.array([1, 1, 1, weight, 1], float), np.array([[7, 1], [0, 3]])
    evidence = Evidence(is_edge, is_edge, weights, np.array(pairs), none, none, inactive)
    found = count(evidence, np.array([0, 0, 0, 0, 1]), deviations=3)
    assert found == pytest.approx((3, mean + 3 * variance**0.5 + 1, 3 + 4))


def test_sampling_the_empty_cells_changes_the_score_little():
    graph = random_graph(150, 10, 6_000)
    real = Side(graph)
    noisy = by_id(Side(control("rewire")(graph, 0)), real)
    found = []
    for draws in 10**6, 10**4:
        with patch.object(cells, "_DRAWS", draws):
            found.append(next(HiddenPairs(real, None, 0).tallies(noisy)))
    exact, sampled = found
    assert sampled.hits == exact.hits
    assert sampled.chance != exact.chance
    assert sampled.excess == pytest.approx(exact.excess, abs=0.05)
