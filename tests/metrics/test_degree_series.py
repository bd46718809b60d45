"""``privacy/degree_series``, against dense distances and on the controls."""

from unittest.mock import patch

import numpy as np
import pytest
from disguises import SINGLE, control, renamed, shuffled
from processes import cliques
from scipy.spatial.distance import cdist

from tggbench import TemporalGraph
from tggbench.metrics.privacy.copying import degree_series
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.degree_series import NAME, DegreeSeries

from strategies import random_graph


def scored(real, fake):
    return DegreeSeries(Side(real)).score(Side(fake))


def series_of(graph):
    """Each different one once, and always that of a node with no edge."""
    degrees = np.zeros((graph.num_nodes + 1, graph.num_snapshots))
    np.add.at(degrees, (graph.events[:, :2], graph.events[:, 2:]), 1)
    return np.unique(degrees, axis=0)


def by_brute_force(real, fake):
    theirs = series_of(real)[1:]
    empty = (theirs**2).sum(axis=1)
    _, first, second = np.sort(cdist(theirs, theirs, "sqeuclidean"))[:, :3].T.clip(max=empty)
    generated = cdist(theirs, series_of(fake), "sqeuclidean").min(axis=1)
    found, chance = (
        np.mean([max(0, 1 - 2 * d / far) for d, far in zip(*pair, strict=True) if far >= 4])
        for pair in ((generated, first), (first, second))
    )
    return max(0, found - chance) / (1 - chance)


@pytest.mark.parametrize("seed", range(6))
def test_the_score_is_that_of_all_distances(seed):
    real = cliques(seed) if seed % 2 else random_graph(150, 12, 900, seed)
    kept = np.random.default_rng(seed).random(real.num_edges) < 0.9
    fake = renamed(real.with_events(real.events[kept]), seed)
    expected = by_brute_force(real, fake)
    assert 0.1 < expected < 0.95
    assert scored(real, fake).scores[NAME] == pytest.approx(expected)


def test_by_hand():
    # Hub t has 3 leaves in snapshot t alone. It is 4 from their series, which is 1 from nothing.
    real = TemporalGraph([(t, 10 + 3 * t + leaf, t) for t in range(10) for leaf in range(3)])
    # Three hubs are exact. The others lose a leaf, so are 1 away: 1 - 2 * 1 / 4.
    fake = real.with_events([e for i, e in enumerate(real.events) if e[2] < 3 or i % 3])
    # A hub's second nearest is nothing, 9 away: 1 - 2 * 4 / 9.
    found, chance = (3 + 7 / 2) / 10, 1 / 9
    with patch.object(degree_series, "_shared_times", lambda *_: [(np.arange(10),) * 2]):
        assert scored(real, fake).scores[NAME] == pytest.approx((found - chance) / (1 - chance))


@pytest.mark.parametrize(
    "name",
    [
        "england_covid",
        "wiki_small",
        *(
            pytest.param(n, marks=pytest.mark.slow)
            for n in ("twitter_tennis", "bitcoin", "insecta")
        ),
    ],
)
def test_configuration_and_copies_give_the_series_away_and_random_does_not(dataset, name):
    real = dataset(name)
    swapped = control("configuration")(real, 0)
    copies = [renamed(SINGLE[row](real, 0), 0) for row in ("delayed", "reversed", "shuffled")]
    for fake in real, swapped, renamed(shuffled(swapped, 0), 0), *copies:
        assert scored(real, fake).scores[NAME] >= 0.95
    for model in "random", "markov":
        assert scored(real, control(model)(real, 0)).scores[NAME] <= 0.05


def test_a_generated_graph_that_stops_early_is_compared_as_far_as_it_goes():
    real = random_graph(80, 30, 3_000)
    assert scored(real, TemporalGraph(real.events[: real.offsets[12]])).scores == {NAME: 1}


@pytest.mark.parametrize(
    ("real", "reason"),
    [
        (random_graph(80, 9, 3_000), "fewer than 10 snapshots"),
        (TemporalGraph([(u, (u + 1) % 40, t) for u in range(40) for t in range(12)]), "their own"),
    ],
)
def test_too_little_to_tell_by_is_a_reason(real, reason):
    result = scored(real, real)
    assert not result.scores
    assert reason in result.reasons[NAME]


def test_looking_for_only_the_busiest_is_noted():
    real = cliques(0)
    assert not scored(real, real).notes
    with patch.object(degree_series, "_MOST_SERIES", 50):
        assert "50 busiest" in scored(real, real).notes[NAME]
