from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tggbench import InputError, TemporalGraph


def test_loops_are_dropped_and_repeats_merged():
    graph = TemporalGraph([(0, 1, 1), (1, 2, 1), (2, 0, 1), (0, 0, 1), (1, 0, 1)])
    assert graph.events.tolist() == [[0, 1, 1], [0, 2, 1], [1, 2, 1]]
    assert vars(graph.counts) == {"rows": 5, "self_loops": 1, "merged": 1}
    assert graph.edges_per_snapshot.tolist() == [0, 3]


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3, st.floats(-9, 9)), max_size=30), st.randoms())
def test_flows_are_the_sums_of_directed_rows_in_any_order(rows, random):
    def build():
        return TemporalGraph([row[:3] for row in rows], weights=[row[3] for row in rows])

    graph, sums = build(), Counter()
    for u, v, t, weight in rows:
        sums[u, v, t] += weight
    found = dict(zip(map(tuple, graph.flows.events.tolist()), graph.flows.weights, strict=True))
    assert found == pytest.approx(dict(sums), abs=1e-12)
    assert list(found) == sorted(sums, key=lambda row: (row[2], *row))
    assert graph.with_events(graph.events) == TemporalGraph([row[:3] for row in rows])
    random.shuffle(rows)
    assert build() == graph


def test_weights_differ_by_size_and_direction_and_outlive_a_change_of_fields():
    rows = [(1, 0, 0), (1, 0, 0), (1, 1, 0)]
    graph = TemporalGraph(rows, weights=[1, 2, 3], sides=[0, 1], info={"a": 1})
    assert graph != TemporalGraph(rows, weights=[1, 2, 4], sides=[0, 1])
    assert graph != TemporalGraph([(0, 1, 0), (1, 1, 0)], weights=[3, 3], sides=[0, 1])
    labelled = graph.with_fields(labels=["x", "y"])
    assert labelled == TemporalGraph(rows, weights=[1, 2, 3], sides=[0, 1], labels=["x", "y"])
    assert (labelled.counts, labelled.info) == (graph.counts, {"a": 1})


def test_a_graph_cannot_change_and_leaves_its_input_alone():
    rows, features = np.array([(1, 0, 0)]), np.zeros((1, 2, 1))
    graph = TemporalGraph(rows, features=features, info={"a": 1})
    features += 1
    graph.info["a"] = 2
    assert (rows.tolist(), graph.features.max(), graph.info) == ([[1, 0, 0]], 0, {"a": 1})
    with pytest.raises(AttributeError):
        graph.num_snapshots = 2
    with pytest.raises(ValueError, match="read-only"):
        graph.events[0, 0] = 1


@pytest.mark.parametrize(
    "change",
    [
        {"node_ids": ["0", "01"]},
        {"num_snapshots": 2},
        {"labels": ["a", None]},
        {"sides": [0, 1]},
        {"weights": [1]},
        {"features": np.zeros((1, 2, 1))},
    ],
)
def test_equality_sees_every_part(change):
    assert TemporalGraph([(0, 1, 0)]) == TemporalGraph([(1, 0, 0)])
    assert TemporalGraph([(0, 1, 0)]) != TemporalGraph([(0, 1, 0)], **change)


@pytest.mark.parametrize(
    ("events", "fields", "message"),
    [
        ([(0, 1, 0.5)], {}, "integers"),
        ([(0, -1, 0)], {}, "count from 0"),
        ([(0, 2, 0)], {"node_ids": ["a", "b"]}, "node 2"),
        ([(0, 1, 0)], {"node_ids": ["a", "a"]}, "distinct"),
        ([(0, 1, 3)], {"num_snapshots": 3}, "snapshot 3"),
        ([(0, 1, 10**9)], {}, "5,000,000"),
        ([(0, 1, 0)], {"features": np.zeros((2, 2, 1))}, "1 x 2 x D"),
        ([(0, 1, 0)], {"features": np.full((1, 2, 1), np.nan)}, "finite"),
        ([(0, 1, 0)], {"weights": [1, 2]}, "each of the 1 rows"),
        ([(0, 1, 0)], {"weights": ["1"]}, "one number"),
        ([(0, 1, 0)], {"weights": [np.nan]}, "finite"),
        ([(0, 1, 0)] * 2, {"weights": [1e308] * 2}, "finite"),
        ([(0, 1, 0)], {"labels": ["a"]}, "1 labels"),
        ([(0, 1, 0)], {"sides": [1, 1]}, "one side"),
        ([(0, 1, 0)], {"info": {"loss": float("nan")}}, "JSON"),
    ],
)
def test_inconsistent_parts_are_refused(events, fields, message):
    with pytest.raises(InputError, match=message):
        TemporalGraph(events, **fields)
