"""The kernel against values from other implementations, and against loops over its definition."""

import json
from pathlib import Path

import numpy as np
import pytest
from plain_kernel import early_or_late, kappa, plain_gram, random_events
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from tggbench import InputError, TemporalGraph
from tggbench.kernel import TempG3NTK, gram
from tggbench.kernel.bags import Bags
from tggbench.kernel.collection import stage_of
from tggbench.kernel.features import Contacts, time_features
from tggbench.kernel.settings import NodeSettings

VALUES = json.loads(Path(__file__).with_name("temp-g3ntk-values.json").read_text())
GRAPHS = [np.array(events) for events in VALUES["graphs"].values()]
CASES = {case["name"]: case for case in VALUES["cases"]}
NAMES = {"d": "dimensions", "L": "layers", "k_recent": "recent"}
VARIANTS = {
    "K_standard": {},
    "K_standard_jumping_knowledge": {"jumping_knowledge": True},
    "K_standard_without_node_normalisation": {"normalise_nodes": False},
    "K_standard_cosine_normalised": {"normalise": True},
}


def options_of(case):
    return {NAMES.get(name, name): value for name, value in case["hyperparameters"].items()}


@pytest.mark.parametrize(
    ("name", "variant"), [(name, key) for name in CASES for key in VARIANTS if key in CASES[name]]
)
def test_reference_values(name, variant):
    kernel = TempG3NTK(**options_of(CASES[name]), **VARIANTS[variant])
    expected = np.array(CASES[name][variant])
    assert kernel.fit_transform(GRAPHS) == pytest.approx(expected, rel=1e-6)
    assert kernel.transform(GRAPHS[::-2]) == pytest.approx(expected[::-2], rel=1e-6)


@pytest.mark.parametrize("name", CASES)
def test_the_authors_code_agrees_with_one_layer_only(name):
    options = options_of(CASES[name])
    found = TempG3NTK(**options).fit_transform(GRAPHS)
    assert np.allclose(found, CASES[name]["K_authors_code"], rtol=5e-4) == (options["layers"] == 1)


def test_stages():
    for stage, expected in enumerate(CASES["default"]["stages"], start=1):
        graphs = [stage_of(events, stage) for events in GRAPHS]
        assert list(map(len, graphs)) == expected["events_used"]
        found = TempG3NTK().fit_transform(graphs)
        assert found == pytest.approx(np.array(expected["K_standard"]), rel=1e-6)


def test_node_features_and_node_kernel():
    case, settings = CASES["d4"], NodeSettings(dimensions=4)
    features = [time_features(Contacts.of([events]), settings) for events in GRAPHS]
    expected = case["node_features_before_normalisation"].values()
    assert np.vstack(features) == pytest.approx(np.vstack(list(expected)))
    found = gram.gram(Bags.of_nodes(features[0]), Bags.of_nodes(features[1]), settings)
    assert found == pytest.approx(np.array(case["node_kernel_path_vs_star"]))


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_kappa(layers):
    def found(cosines):
        circle = Bags.of_nodes(np.column_stack([cosines, np.sqrt(1 - np.square(cosines))]))
        return gram.gram(Bags.of_nodes(np.eye(2)[:1]), circle, NodeSettings(layers=layers))[0]

    table = VALUES["node_kernel_of_cosine"]
    assert found(table["rho"]) == pytest.approx(table["standard"][f"L{layers}"], abs=1e-11)
    cosines = np.linspace(-1, 1, 2001)
    assert found(cosines) == pytest.approx(kappa(cosines, layers), abs=1e-12)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"recent": 2, "readout": "mean", "time": "absolute"},
        {"layers": 3, "skip": True, "jumping_knowledge": True, "normalise_nodes": False},
    ],
)
@pytest.mark.parametrize("edge_features", [0, 2])
def test_tiles_threads_and_merged_rows_equal_plain_loops(options, edge_features, monkeypatch):
    monkeypatch.setattr(gram, "_TILE", 16)
    rng = np.random.default_rng(0)
    graphs = [random_events(rng, events=size) * [1000, 1000, 1] for size in range(1, 25)]
    graphs = [np.hstack([rows, rng.random((len(rows), edge_features))]) for rows in graphs]
    expected, found = plain_gram(graphs, **options), []
    for threads in "13":
        monkeypatch.setenv("TGGBENCH_THREADS", threads)
        kernel = TempG3NTK(**options)
        found.append(kernel.fit_transform(graphs))
        assert kernel.transform(graphs[9:]) == pytest.approx(expected[9:], rel=1e-6)
    assert found[0] == pytest.approx(expected, rel=1e-6)
    assert np.array_equal(*found)


def test_nystrom_approaches_the_kernel():
    rng = np.random.default_rng(0)
    graphs = [random_events(rng) for _ in range(40)]
    exact, errors = TempG3NTK(normalise=True).fit_transform(graphs), []
    for landmarks in (8, 64, 1000):
        kernel = TempG3NTK(landmarks=landmarks, normalise=True)
        found = kernel.fit_transform(graphs)
        assert kernel.transform(graphs[:3]) == pytest.approx(found[:3])
        errors.append(np.linalg.norm(found - exact) / np.linalg.norm(exact))
    assert errors[0] > errors[1] > errors[2]
    assert errors[1] < 0.01
    assert errors[2] < 1e-6


@pytest.mark.parametrize("options", [{}, {"normalise": True}, {"landmarks": 4, "readout": "mean"}])
def test_a_graph_with_no_events_has_kernel_zero(options):
    kernel = TempG3NTK(**options)
    assert (kernel.fit_transform([[], GRAPHS[0]]) > 0).tolist() == [[False, False], [False, True]]
    assert not kernel.transform([TemporalGraph([])]).any()
    assert not kernel.fit([[]]).transform(GRAPHS).any()


def test_it_works_in_a_pipeline_and_a_search():
    events, classes = early_or_late(40)
    graphs = [TemporalGraph(rows) for rows in events]
    pipeline = make_pipeline(TempG3NTK(normalise=True), SVC(kernel="precomputed", C=100))
    search = GridSearchCV(pipeline, {"tempg3ntk__layers": [1, 2]}, cv=3, error_score="raise")
    assert search.fit(graphs[:30], classes[:30]).score(graphs[30:], classes[30:]) == 1
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_[0]).transform(graphs)


@pytest.mark.parametrize(
    ("options", "graphs", "message"),
    [
        ({"layers": 0}, GRAPHS, "layers"),
        ({"readout": "max"}, GRAPHS, "'sum' or 'mean'"),
        ({"device": "gpu"}, GRAPHS, "Unknown device"),
        ({"at": 0.5}, GRAPHS, "whole number"),
        ({}, [], "at least one"),
        ({}, TemporalGraph(GRAPHS[0]), "list of graphs"),
        ({}, GRAPHS[0], "Graph 0 must be"),
        ({}, [GRAPHS[0], [(0, 1, 0.5)]], "Graph 1 must be"),
        ({}, [[(0, 1, 0), (0, 1)]], "Graph 0 must be"),
        ({}, [[(0, 1, 0, np.nan)]], "finite"),
        ({}, [GRAPHS[0], [(0, 1, 0, 2)]], "same number of edge features"),
        ({}, [[(0, 1, 0, 2)]], "as many edge features"),
    ],
)
def test_mistakes_are_named(options, graphs, message):
    with pytest.raises(InputError, match=message):
        TempG3NTK(**options).fit(graphs).transform(GRAPHS)
