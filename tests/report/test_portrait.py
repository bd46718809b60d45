import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import tggbench
from tggbench import TemporalGraph
from tggbench.metrics.fidelity.portrait import MAX_EDGES, MAX_POINTS, portrait
from tggbench.metrics.fidelity.quality import snapshot_statistics

from strategies import graphs

DECILES = [tenths / 10 for tenths in range(11)]


def test_a_star_by_hand():
    star = TemporalGraph([(3, leaf, 0) for leaf in (0, 1, 2)], node_ids=["ann", "bo", "cy", "di"])
    drawn = portrait(star, snapshot_statistics(star, DECILES, "active"), DECILES)
    assert drawn["levels"] == [0.1, 0.5, 0.9]
    assert drawn["lines"]["degree"] == [[1], [1], [2.4]]
    assert drawn["snapshots"] == [
        {"time": 0, "nodes": 4, "edges": 3, "shown": [[0, 0, 0], [1, 2, 3]]}
    ]
    assert "ann" not in json.dumps(drawn)


def test_levels_are_those_of_the_columns_taken():
    star = TemporalGraph([(3, leaf, 0) for leaf in (0, 1, 2)])
    drawn = portrait(star, snapshot_statistics(star, [1, 0.25], "active"), [1, 0.25])
    assert (drawn["levels"], drawn["lines"]["degree"]) == ([0.25, 0.25, 1], [[1], [1], [3]])


@given(graphs())
def test_a_small_snapshot_keeps_its_shape(graph):
    for sketch in portrait(graph, None, DECILES)["snapshots"]:
        shown = nx.Graph(list(zip(*sketch["shown"], strict=True)))
        assert nx.is_isomorphic(shown, nx.Graph(graph.snapshot(sketch["time"]).tolist()))


def test_the_snapshots_shown_have_edges_and_lie_near_the_originals():
    real = TemporalGraph([(0, 1, 3), (0, 1, 50), (1, 2, 90)], num_snapshots=100)
    fake = TemporalGraph([(0, 1, t) for t in (0, 49, 70, 99)])
    times = [
        [s["time"] for s in portrait(g, None, DECILES, real)["snapshots"]] for g in (real, fake)
    ]
    assert times == [[3, 50, 90], [0, 49, 99]]


@pytest.mark.parametrize(
    ("width", "size", "unit"),
    [("3h", 3, "hour"), ("1w", 7, "day"), ("90min", 1.5, "hour"), ("1mo", 1, "month")],
)
def test_the_bins_width_is_told_and_its_dates_are_not(write, width, size, unit):
    graph = tggbench.load(write("src,dst,t\na,b,2024-03-01\nb,c,2024-04-05\n"), bin=width)
    assert portrait(graph, None, DECILES)["bin"] == {"size": size, "unit": unit, "evenly": True}


def test_a_rhythm_is_averaged_not_aliased():
    length = 2 * MAX_POINTS - 1
    drawn = portrait(TemporalGraph([(0, 1, t) for t in range(0, length, 2)]), None, DECILES)
    assert drawn["window"] == 2
    assert drawn["lines"] == {"edges": [[0.5] * (MAX_POINTS - 1) + [1]]}


def test_a_large_graph_stays_small_and_what_is_unknown_is_left_out():
    random = np.random.default_rng(0)
    graph = TemporalGraph(random.integers(0, [500, 500, MAX_POINTS], (100_000, 3)))
    series = dict.fromkeys(
        ["nodes", "average_clustering", "average_path_length"], random.random((MAX_POINTS, 1))
    )
    series |= dict.fromkeys(["degree", "closeness"], random.random((MAX_POINTS, 11)))
    drawn = portrait(graph, series, DECILES)
    assert len(json.dumps(drawn)) < 20_000
    for sketch in drawn["snapshots"]:
        assert len(sketch["shown"][0]) == MAX_EDGES < sketch["edges"]

    series["closeness"] = np.full((MAX_POINTS, 11), np.nan)
    assert "closeness" not in portrait(graph, series, DECILES)["lines"]
