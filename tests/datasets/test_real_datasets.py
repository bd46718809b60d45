import json
from collections import Counter
from datetime import UTC, datetime

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import tggbench
from tggbench.datasets.catalogue import DATASETS
from tggbench.datasets.fetching import fetch
from tggbench.io.parsing.binning import Binning

from strategies import named_events


@pytest.mark.parametrize(
    ("name", "nodes", "linked", "snapshots", "fewest", "most", "edges", "features"),
    [
        ("insecta", 164, 164, 39, 2447, 10774, 247214, 0),
        ("twitter_tennis", 1000, 994, 120, 40, 913, 40137, 16),
        ("england_covid", 129, 128, 53, 385, 1083, 35186, 8),
        ("wiki_small", 1616, 1616, 50, 33, 93, 2980, 0),
        ("bitcoin", 3783, 3783, 190, 1, 702, 16015, 0),
        ("wiki_full", 9227, 9227, 744, 33, 140, 64991, 0),
        ("primary_school", 242, 242, 19, 343, 2124, 26603, 0),
        ("high_school", 329, 327, 41, 188, 1020, 20471, 0),
    ],
)
def test_canonical_counts(dataset, name, nodes, linked, snapshots, fewest, most, edges, features):
    counts = dataset(name).describe()
    sizes = counts["edges_per_snapshot"]
    assert (min(sizes), max(sizes)) == (fewest, most)
    found = [counts[key] for key in ("nodes", "linked_nodes", "snapshots", "edges", "features")]
    assert found == [nodes, linked, snapshots, edges, features]


@pytest.mark.parametrize(
    ("name", "times_each", "mean"),
    [
        ("insecta", 2, 12677.64),
        ("twitter_tennis", 1, 340.32),
        ("england_covid", 1, 1358.5),
        ("wiki_small", 1, 59.60),
        ("bitcoin", 1, 127.29),
    ],
)
def test_rows_give_the_studys_table_1(dataset, name, times_each, mean):
    graph = dataset(name)
    assert graph.counts.rows * times_each / graph.num_snapshots == pytest.approx(mean, abs=0.01)


def test_collegemsg_equals_a_reading_with_pandas():
    frame = pd.read_csv(fetch(DATASETS["collegemsg"].files[0]), dtype=str)
    weeks = pd.to_datetime(frame.Timestamp, format="%m/%d/%y %I:%M %p").dt.to_period("W")
    numbers = weeks.astype("int64") - weeks.min().ordinal
    rows = zip(frame.Source, frame.Target, numbers, strict=True)
    graph = tggbench.load("collegemsg")
    assert named_events(graph) == {(*sorted((u, v)), t) for u, v, t in rows}
    assert graph.bins.start(0) == datetime(2004, 4, 12, tzinfo=UTC)


def test_insecta_equals_a_reading_with_networkx(dataset):
    graph = dataset("insecta")
    last_day = nx.read_graphml(fetch(DATASETS["insecta"].files[-1]))
    found = {frozenset(graph.node_ids[node] for node in edge) for edge in graph.snapshot(38)}
    assert found == set(map(frozenset, last_day.edges))
    assert Counter(graph.labels) == {"N": 80, "F": 46, "C": 35, "Q": 1, None: 2}


def test_england_covid_features_are_lagged_standardised_cases(dataset):
    graph = dataset("england_covid")
    cases = np.array(json.loads(fetch(DATASETS["england_covid"].files[0]).read_text())["y"])[:, 100]
    expected = (cases[52:60] - cases.mean()) / cases.std()
    assert graph.features[52, graph.node_ids.index("100")] == pytest.approx(expected)


def test_tennis_features_are_two_one_hot_codes(dataset):
    graph = dataset("twitter_tennis")
    raw = json.loads(fetch(DATASETS["twitter_tennis"].files[0]).read_text())["7"]["X"]
    for (degree, transitivity), code in zip(raw, graph.features[7], strict=True):
        level = sum(degree + 1 > np.e**power for power in range(4))
        assert np.flatnonzero(code).tolist() == [level, 5 + int(10 * transitivity)]


@pytest.mark.parametrize("name", ["england_covid", "twitter_tennis"])
def test_weights_come_on_request_and_change_nothing_else(dataset, name):
    plain, weighted = dataset(name), DATASETS[name].load(Binning(), weights=True)
    assert (plain.flows, plain.counts) == (None, weighted.counts)
    assert weighted.with_events(weighted.events, features=weighted.features) == plain
    raw = json.loads(fetch(DATASETS[name].files[0]).read_text())
    day = raw.get("7") or {key: days["7"] for key, days in raw["edge_mapping"].items()}
    edges, weights = day.get("edges") or day["edge_index"], day.get("weights") or day["edge_weight"]
    events, ids = weighted.flows.events.tolist(), list(map(int, weighted.node_ids))
    rows = zip(events, weighted.flows.weights, strict=True)
    found = {(ids[u], ids[v]): weight for (u, v, t), weight in rows if t == 7}
    assert found == dict(zip(map(tuple, edges), weights, strict=True))


def test_a_dataset_without_weights_names_those_with_them():
    with pytest.raises(tggbench.InputError, match=r"no weights.*england_covid"):
        DATASETS["reddit"].load(Binning(), weights=True)


def test_labels_and_sides(dataset):
    assert Counter(dataset("primary_school").labels)["Teachers"] == 10
    assert len(set(dataset("high_school").labels)) == 9
    assert dataset("wiki_small").sides.tolist() == [0] * 1125 + [1] * 491


def test_a_width_replaces_the_recipes_binning(dataset, caplog):
    assert dataset("bitcoin").num_snapshots + 1 == tggbench.load("bitcoin", bin=1).num_snapshots
    dataset("england_covid")
    assert tggbench.load("england_covid", bin=7).features is None
    assert "features of england_covid" in caplog.text
