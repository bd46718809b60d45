import json
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from plain_kernel import early_or_late, plain_gram, random_events
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC

from tggbench import InputError
from tggbench.datasets.collections import COLLECTIONS, load_collection
from tggbench.kernel import classify, protocols
from tggbench.kernel.classification import label_features
from tggbench.kernel.collection import Collection
from tggbench.kernel.features import Contacts
from tggbench.kernel.weisfeiler_lehman import subtree_gram


def noise(count):
    """Graphs on ten nodes each, with nothing in their events to tell the classes apart."""
    rng = np.random.default_rng(0)
    graphs = [random_events(rng, 10, events=13) + np.array([10, 10, 0]) * g for g in range(count)]
    return Collection("noise", tuple(graphs), np.arange(count) % 2)


@pytest.fixture
def small_grid(monkeypatch):
    monkeypatch.setattr(protocols, "STAGED", ((2, "smallest entry"), (5, "normalised")))
    monkeypatch.setattr(protocols, "_NESTED_PENALTIES", np.array([1.0, 1000.0]))
    monkeypatch.setattr(protocols, "_PUBLISHED_PENALTIES", np.logspace(-2, 4, 7))


def test_the_baseline_counts_the_subtrees_that_networkx_finds():
    graphs = [rows[rows[:, 0] != rows[:, 1]] for rows in noise(8).graphs]
    counts = []
    for rows in graphs:
        graph = nx.Graph(rows[:, :2].tolist())
        nx.set_node_attributes(graph, {node: str(node % 2) for node in graph}, "colour")
        hashes = nx.weisfeiler_lehman_subgraph_hashes(
            graph, node_attr="colour", iterations=3, include_initial_labels=True
        )
        counts.append(Counter(pair for row in hashes.values() for pair in enumerate(row)))
    expected = [[sum(a[key] * b[key] for key in a) for a in counts] for b in counts]
    contacts = Contacts.of(graphs)
    assert subtree_gram(contacts, contacts.id_of % 2, 3).tolist() == expected


def test_label_features_of_one_infection():
    events = np.array([(0, 1, 1), (0, 1, 3), (0, 1, 4), (0, 1, 5)])
    changes = np.array([(0, 0, 5), (0, 2, 7), (1, 0, 5), (1, 4, 7)])
    collection = Collection("pair", (events,), np.zeros(1), changes)
    # The cell is 4 * own label + 2 * the partner's + own label one step later.
    found = label_features(Contacts.of([events]), collection)
    assert found.tolist() == [[0, 1, 0, 0, 0, 1, 0, 2], [1, 0, 0, 1, 0, 0, 0, 2]]


def test_the_search_equals_scikit_learns():
    collection = noise(30)
    matrix, classes = plain_gram(collection.graphs) / 100, collection.classes
    penalties, splits = np.logspace(-1, 5, 7), list(StratifiedKFold(3).split(classes, classes))
    expected = GridSearchCV(SVC(kernel="precomputed"), {"C": penalties}, cv=splits)
    table = expected.fit(matrix, classes).cv_results_
    for number, split in enumerate(splits):
        found = protocols._accuracies(matrix, classes, split, penalties)
        assert found == table[f"split{number}_test_score"].tolist()
    _, penalty, folds = protocols._search([matrix], classes, splits, penalties)
    assert (penalty, np.mean(folds)) == (expected.best_params_["C"], expected.best_score_)


def test_nested_folds_never_choose_on_what_they_report(small_grid, monkeypatch):
    calls, search = [], protocols._search

    def recording(matrices, classes, splits, penalties):
        calls.append(splits)
        return search(matrices, classes, splits, penalties)

    monkeypatch.setattr(protocols, "_search", recording)
    result = protocols.nested(plain_gram, noise(20), protocols.STAGED, seed=0)
    reported = []
    for inner, ((train, test),) in zip(calls[::2], calls[1::2], strict=True):
        assert set(np.concatenate([part for split in inner for part in split])) == set(train)
        assert not set(train) & set(test)
        reported += test.tolist()
    assert sorted(reported) == list(range(20))
    assert result["accuracy_std"] == pytest.approx(np.std(result["fold_accuracies"]))


def test_time_is_seen_by_the_kernel_and_not_by_the_baseline(small_grid):
    graphs, classes = early_or_late(40)
    result = classify(Collection("timed", tuple(graphs), classes), seed=2**70)
    assert (result["accuracy"], result["accuracy_std"], result["largest_class"]) == (1, 0, 0.5)
    assert result["baseline"]["accuracy"] < 0.75
    assert json.loads(json.dumps(result, allow_nan=False)) == result


def test_node_labels_count_only_on_request(small_grid):
    changes = np.array([(node, 0, node // 10 % 3) for node in range(300)])
    collection = replace(noise(30), classes=np.arange(30) % 3, label_changes=changes)
    aware, blind = classify(collection, node_labels=True, landmarks=99), classify(collection)
    assert aware["accuracy"] == aware["baseline"]["accuracy"] == 1
    assert max(blind["accuracy"], blind["baseline"]["accuracy"]) < 0.6


def test_the_published_protocol_scores_the_first_graphs_and_then_the_rest(small_grid, monkeypatch):
    monkeypatch.setattr(protocols, "_PUBLISHED_GRAPHS", 20)
    graphs, classes = early_or_late(30)
    classes[20:] ^= 1
    result = classify(Collection("timed", tuple(graphs), classes), protocol="published")
    assert [result[key] for key in ("graphs", "accuracy", "accuracy_on_unused_graphs")] == [
        20,
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"protocol": "nest"}, "Did you mean 'nested'"),
        ({}, {"layer": 2}, "Did you mean 'layers'"),
        ({}, {"node_labels": True}, "no file of node labels"),
        ({"classes": np.arange(10) // 6}, {}, "6 of class 0, 4 of class 1"),
        ({"graphs": [None] * 10_001}, {}, "10,001 graphs"),
        ({"classes": np.ones(10, int)}, {}, "two classes"),
        (
            {"label_changes": np.array([(v, 5, 0) for v in range(100)])},
            {"node_labels": 1},
            "before",
        ),
        ({"label_changes": np.array([(v, 0, v) for v in range(100)])}, {"node_labels": 1}, "cube"),
    ],
)
def test_mistakes_are_named(changes, options, message):
    with pytest.raises(InputError, match=message):
        classify(replace(noise(10), **changes), **options)


SLIDES = {"infectious_ct1": 0.74, "dblp_ct1": 0.6, "facebook_ct1": 0.7, "tumblr_ct1": 0.63}


def real_result(name, **options):
    if not COLLECTIONS[name].is_local:
        pytest.skip(f"needs {name}: set TGGBENCH_MIRROR to a folder that holds it")
    result = classify(load_collection(name), **options)
    print(json.dumps(result))
    return result


@pytest.mark.slow
@pytest.mark.parametrize("name", SLIDES)
def test_the_published_protocol_gives_the_published_accuracy(name):
    result = real_result(name, protocol="published")
    assert result["accuracy"] == pytest.approx(SLIDES[name], abs=0.02 + 1e-9)
    assert result["accuracy_on_unused_graphs"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("name", SLIDES)
def test_nested_accuracy_is_at_chance(name):
    assert real_result(name)["accuracy"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("name", SLIDES)
def test_nested_accuracy_with_node_labels(name):
    assert real_result(name, node_labels=True)["accuracy"] >= 0.93
