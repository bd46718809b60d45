import json
from itertools import combinations
from unittest import mock

import numpy as np
import pytest
import torch

import tggbench
from tggbench import TemporalGraph
from tggbench.metrics.groups import Catalogue
from tggbench.metrics.networks import link
from tggbench.metrics.networks.encoder_inputs import STRUCTURE
from tggbench.metrics.networks.settings import EncoderSettings
from tggbench.metrics.utility.link_forecasting import LinkForecasting, balanced_auc
from tggbench.metrics.utility.node_classification import NodeClassification
from tggbench.metrics.utility.scorer import _TRAININGS, Utility

from strategies import random_graph

SMALL = EncoderSettings(width=8, truncation=4, steps=3)
LINK, HISTORICAL, NODE = "utility/link_auc", "utility/link_auc_historical", "utility/node_auc"
NAMES = set(Catalogue().known["utility"].scores)
FEATURES = np.random.default_rng(0).normal(size=(10, 40, 2))
LABELS = ["a", "b"] * 20
REAL = random_graph(40, 10, 700, features=FEATURES, labels=LABELS)
OTHER = random_graph(40, 10, 600, seed=1, features=-FEATURES)


def control(name, graph, seed=0):
    return tggbench.generator(name).fit(graph).sample(seed=seed)


def with_labels(graph, labels):
    return graph.with_events(graph.events, labels=labels)


def only(task, original, settings=SMALL, **options):
    """Spares a test the trainings that it does not look at."""
    with mock.patch.dict(_TRAININGS, {task: _TRAININGS[task]}, clear=True):
        return Utility(original, settings, **options)


def score(original, generated, task, settings=SMALL, **options):
    return only(task, original, settings, **options).score(generated)


@pytest.fixture(scope="module")
def utility():
    return Utility(REAL, SMALL)


def test_a_copy_scores_as_the_original_and_torch_is_left_as_it_was(utility):
    before = torch.get_rng_state()
    result = utility.score(control("copy", REAL))
    assert torch.equal(before, torch.get_rng_state())
    assert (set(result.scores), result.reasons, result.notes) == (NAMES, {}, {})
    for name, values in result.values.items():
        assert values["original"] == values["generated"] == result.scores[name]
        assert set(values) - {"original", "generated"} == {
            "neighbour_vote" if "node" in name else "edgebank"
        }
    json.dumps(vars(result), allow_nan=False)


def test_auc_is_of_all_pairs_at_once(monkeypatch):
    assert balanced_auc(np.array([0.9, 0.5, 0.5, 0.1])) == 0.875
    expected = score(REAL, OTHER, "link").scores
    monkeypatch.setattr(link, "_PAIRS_AT_ONCE", 7)
    assert score(REAL, OTHER, "link").scores == pytest.approx(expected, abs=1e-3)


def test_edgebank_and_the_test_pairs_by_hand():
    """Only snapshot 4 is tested. 0-1 is old, 2-3 is new, and 0-2 is all that is absent."""
    graph = TemporalGraph([(0, 1, 0), (0, 2, 3), (0, 1, 4), (2, 3, 4)])
    test = LinkForecasting(graph, seed=0)
    assert test.pairs[HISTORICAL].tolist() == [[0, 1, 4], [2, 3, 4], [0, 2, 4], [0, 2, 4]]
    assert test.baseline()[HISTORICAL] == 0.25
    steady = TemporalGraph([(u, u + 1, t) for u in (0, 2) for t in range(5)])
    result = score(steady, steady, "link")
    assert result.values[LINK]["edgebank"] == 1
    assert "keep every earlier pair" in result.reasons[HISTORICAL]


def test_complete_snapshots_have_no_negative():
    complete = [(u, v, t) for u, v in combinations(range(5), 2) for t in range(10)]
    for original, generated in (TemporalGraph(complete), REAL), (REAL, TemporalGraph(complete)):
        result = score(original, generated, "link")
        assert result.scores == {}
        assert all("No negative exists" in result.reasons[name] for name in (LINK, HISTORICAL))
    partly = TemporalGraph([event for event in complete if event[2] == 9 or event[0]])
    assert score(partly, REAL, "link").notes[LINK].startswith("10 of 16 test edges")


def test_the_last_fifth_of_the_generated_graph_is_not_learned_from():
    def changed_from(t):
        events = np.vstack([OTHER.events[: OTHER.offsets[t]], REAL.events[REAL.offsets[t] :]])
        features = np.concatenate([OTHER.features[:t], 9 * FEATURES[t:]])
        return score(REAL, OTHER.with_events(events, features=features), "link_features").scores

    assert changed_from(10) == changed_from(8) != changed_from(7)


def test_plain_names_read_no_features(utility):
    bare = OTHER.with_events(OTHER.events)
    result = utility.score(bare)
    assert result.reasons == dict.fromkeys(
        NAMES - {LINK, HISTORICAL, NODE}, "The generated graph has no node features."
    )
    without = Utility(with_labels(REAL, LABELS), SMALL).score(OTHER)
    assert (without.scores, without.reasons) == (result.scores, {})


@pytest.mark.parametrize(
    ("events", "snapshots", "reason"),
    [
        ([], 10, "The generated graph has no edges."),
        ([(0, 1, 0), (1, 2, 0)], 1, "under 3 snapshots"),
        ([(0, 1, 9)], 10, "in its first 80% of snapshots, has no edges."),
        ([(0, 1, 0), (1, 2, 0)], 10, "no edges after the first snapshot"),
        ([(0, 1, 0), (1, 2, 1)], 10**6, "too much for the encoder"),
    ],
)
def test_a_graph_that_teaches_nothing_gives_the_reason(utility, events, snapshots, reason):
    result = utility.score(TemporalGraph(events, num_snapshots=snapshots))
    assert reason in result.reasons[LINK]
    assert set(result.scores) | set(result.reasons) == NAMES
    assert result.values[LINK]["generated"] is None
    assert result.values[LINK]["original"] is not None


def test_an_original_can_be_tested_on_without_being_learned_from():
    short = TemporalGraph([(0, 1, 0), (1, 2, 1), (2, 3, 1)])
    result = score(short, TemporalGraph([(0, 1, 0), (1, 2, 1), (0, 1, 2)]), "link")
    assert result.values[LINK]["original"] is None
    assert 0 <= result.scores[LINK] <= 1
    assert "single snapshot" in score(TemporalGraph([(0, 1, 0)]), REAL, "link").reasons[LINK]
    early = TemporalGraph(short.events, num_snapshots=10)
    assert "no edges in its last 20%" in score(early, REAL, "link").reasons[LINK]


def test_a_copy_that_lost_its_sides_takes_them_back():
    sides = np.arange(40) % 2
    real = REAL.with_events(REAL.events[REAL.events[:, :2].sum(axis=1) % 2 == 1], sides=sides)
    utility = only("link", real)
    assert (sides[LinkForecasting(real, 0).pairs[LINK][:, :2]].sum(axis=1) == 1).all()
    values = utility.score(real.with_events(real.events)).values[LINK]
    assert values["generated"] == values["original"]
    assert LINK in utility.score(OTHER).scores


def test_the_split_is_stratified_and_counts_what_it_leaves_out():
    labels = ["a"] * 20 + ["b"] * 10 + ["rare"] * 4 + [None] * 6
    test = NodeClassification(with_labels(REAL, labels), seed=0)
    assert np.bincount(test.known + 1).tolist() == [22, 12, 6]
    assert [labels[node] for node in test.held_out] == ["a"] * 8 + ["b"] * 4
    assert "6 without a label and 4 in classes under 5" in test.notes[NODE]


def test_held_out_labels_are_never_learned_from():
    test = NodeClassification(REAL, seed=0)
    backwards = TemporalGraph(REAL.events, node_ids=REAL.node_ids[::-1])
    for graph in backwards, with_labels(backwards, LABELS[::-1]):
        assert test.training_classes(graph).tolist() == test.known[::-1].tolist()
    own = test.training_classes(with_labels(OTHER, ["b"] * 10 + ["a"] * 20 + ["new"] * 10))
    assert [np.bincount(part + 1).tolist() for part in np.split(own, [10, 30])] == [
        [4, 0, 6],
        [8, 12],
        [10],
    ]


def test_without_labels_the_node_score_gives_the_reason():
    assert score(OTHER, REAL, "node").reasons == {NODE: "The original has no node labels."}
    one_class = with_labels(REAL, ["a"] * 36 + ["b"] * 4)
    assert "fewer than two classes" in score(one_class, REAL, "node").reasons[NODE]
    strangers = TemporalGraph(REAL.events, node_ids=[f"x{node}" for node in range(40)])
    assert "needs the original's node ids" in score(REAL, strangers, "node").reasons[NODE]


def test_communities_are_learned_and_their_opposite_misleads():
    within = REAL.events[REAL.events[:, :2].sum(axis=1) % 2 == 0]
    real, settings = TemporalGraph(within, labels=LABELS), EncoderSettings(width=8, steps=30)
    mixed = TemporalGraph(REAL.events[REAL.events[:, :2].sum(axis=1) % 2 == 1])
    values = score(real, mixed, "node", settings).values[NODE]
    assert values["neighbour_vote"] == 1
    assert values["original"] > 0.9
    assert values["generated"] < 0.3


def test_the_original_is_trained_on_once_and_a_memo_changes_nothing():
    kept, asked = {}, []

    def memo(name, compute):
        asked.append(name in kept)
        return kept[name] if name in kept else kept.setdefault(name, compute())

    expected, utility = score(REAL, OTHER, "link"), only("link", REAL, memo=memo)
    assert asked == []
    assert utility.score(OTHER) == utility.score(OTHER) == expected
    assert score(REAL, OTHER, "link", memo=memo) == expected
    assert asked == [False, True]
    assert score(REAL, OTHER, "link", seed=1) != expected


@pytest.mark.slow
def test_england_covid_teaches_forecasting_and_a_random_graph_does_not(dataset):
    real = dataset("england_covid")
    rows = [
        score(real, control("random", real, seed), "link", EncoderSettings(), seed=seed).values[
            LINK
        ]
        for seed in range(3)
    ]
    assert min(row["original"] for row in rows) >= 0.8
    assert np.mean([row["original"] - row["generated"] for row in rows]) >= 0.1


@pytest.mark.slow
def test_primary_school_classes_are_learned_and_shuffled_ones_are_not(dataset):
    real, rng = dataset("primary_school"), np.random.default_rng(0)
    values = score(real, real, "node", EncoderSettings()).values[NODE]
    assert values["original"] >= 0.9
    assert values["neighbour_vote"] == pytest.approx(0.97, abs=0.01)

    def auc(original, generated, seed):
        test = NodeClassification(original, seed)
        return test.measure(generated, "It", STRUCTURE, EncoderSettings(), "cpu")[NODE]

    # A seed each: a network that learns nothing keeps the leanings of its first weights.
    shuffled = [with_labels(real, rng.permutation(real.labels).tolist()) for _ in range(5)]
    rows = [
        (auc(real, graph, seed), auc(graph, graph, seed)) for seed, graph in enumerate(shuffled)
    ]
    # With the original's labels shuffled too, anything above chance would be a leak.
    assert np.mean(rows, axis=0) == pytest.approx([0.5, 0.5], abs=0.1)
