"""The audit, against scikit-learn, a generator of known epsilon and its targets."""

from math import log

import numpy as np
import pytest
from disguises import renamed
from hypothesis import given
from hypothesis import strategies as st
from randomised_response import audited_bounds
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score, roc_curve

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.metrics.privacy.copying.membership import (
    AUC,
    EPSILON,
    TPR,
    Membership,
    attack_strength,
    epsilon_bound,
)

from strategies import named_events, random_graph


def pairs_of(graph):
    return {event[:2] for event in named_events(graph)}


def audit(real, model, seed=0):
    return tggbench.audit(real, tggbench.generator(model), seed=seed).scores


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), max_size=300))
def test_the_attack_is_scored_as_by_scikit_learn(pairs):
    evidence, is_member = map(np.array, zip(*pairs, (1, True), (2, False), strict=True))
    false, true, _ = roc_curve(is_member, evidence, drop_intermediate=False)
    expected = roc_auc_score(is_member, evidence), np.interp(0.01, false, true)
    assert attack_strength(evidence, is_member) == pytest.approx(expected)


def test_the_bound_of_a_perfect_attack_by_hand():
    """All 100 guesses of "hidden" are right, which has chance L^100 at a true rate of L."""
    limit = (0.05 / 8) ** (1 / 100)
    expected = log(limit / (1 - limit)) - log(0.2 / 0.8)
    assert epsilon_bound(np.arange(1_000) < 800) == pytest.approx(expected)


@pytest.mark.parametrize("stretch", [(0, 100), (0, 1_000), (0, 5_000), (9_000, 10_000)])
def test_each_list_of_guesses_is_bounded_as_by_a_binomial_test(stretch):
    """The attack is informed on one list alone."""
    is_member, (start, stop) = np.arange(10_000) % 5 > 0, stretch
    is_right = np.arange(stop - start) % 50 > 0
    is_member[start:stop] = ~is_right if start else is_right
    test = binomtest(int(is_right.sum()), len(is_right), alternative="greater")
    limit = test.proportion_ci(1 - 0.05 / 8).low
    expected = log(limit / (1 - limit)) - log(1 / 4 if start else 4)
    assert epsilon_bound(is_member) == pytest.approx(expected)


def test_each_pair_is_hidden_whole_and_by_its_own_coin():
    real = random_graph(40, 6, 500)
    every, hidden = pairs_of(real), []
    for seed in range(200):
        training = Membership(real, seed).training
        kept = pairs_of(training)
        assert named_events(training) == {e for e in named_events(real) if e[:2] in kept}
        hidden.append(len(every - kept))
    assert np.mean(hidden) == pytest.approx(0.2 * len(every), rel=0.03)
    assert np.var(hidden) == pytest.approx(0.16 * len(every), rel=0.3)


def test_it_sees_through_new_names_and_finds_nothing_in_an_empty_graph():
    real = random_graph(40, 6, 500)
    attack = Membership(real, seed=0)
    copy = attack.score(renamed(attack.training, 0))
    assert (copy.scores[AUC], copy.scores[TPR]) == (1, 1)
    assert f"A perfect attack would show {copy.scores[EPSILON]:.1f}." in copy.notes[EPSILON]
    assert attack.score(real.with_events([])).scores == {AUC: 0.5, TPR: 0.01, EPSILON: 0}


def test_a_sample_that_ignores_the_training_graph_is_at_chance():
    """On sparse data, a matching that knew the kept pairs would lay any noise over them."""
    real, noise = random_graph(200, 3, 400), random_graph(200, 3, 400, seed=1)
    aucs = [Membership(real, seed).score(noise).scores[AUC] for seed in range(10)]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.03)


def test_a_graph_with_nothing_to_hide_or_to_keep_is_refused():
    messages = set()
    for seed in range(20):
        with pytest.raises(InputError, match="both kept and hidden") as refusal:
            Membership(TemporalGraph([(0, 1, 0)]), seed)
        messages.add("hid 1 of" in str(refusal.value))
    assert messages == {True, False}
    with pytest.raises(InputError, match="hid 0 of this graph's 0"):
        Membership(TemporalGraph([]), 0)


def test_too_few_pairs_for_any_bound_give_a_reason():
    result = tggbench.audit(random_graph(8, 4, 90), tggbench.generator("copy"))
    assert (result.scores[AUC], result.scores[EPSILON]) == (1, None)
    assert "not even a perfect attack" in result.reasons[EPSILON]


@pytest.mark.parametrize(
    ("epsilon", "runs"), [(1, 60), *(pytest.param(e, 400, marks=pytest.mark.slow) for e in (0, 2))]
)
def test_a_private_generator_rarely_exceeds_its_epsilon(epsilon, runs):
    bounds = audited_bounds(epsilon, runs)
    assert np.mean(bounds > epsilon) <= 0.05
    assert np.median(bounds) >= epsilon / 2


@pytest.mark.parametrize(
    "name",
    [
        "england_covid",
        "wiki_small",
        *(
            pytest.param(n, marks=pytest.mark.slow)
            for n in ("twitter_tennis", "bitcoin", "insecta", "wiki_full")
        ),
    ],
)
def test_random_is_near_chance_and_a_copy_is_not_private(dataset, name):
    real = dataset(name)
    assert audit(real, "random")[AUC] <= (0.52 if name == "wiki_full" else 0.56)
    assert audit(real, "copy")[EPSILON] >= 4
    assert audit(real, "relabel")[AUC] >= 0.9
