"""With a roster, a span and a width, nothing but the edges comes from the rows."""

from datetime import UTC, date, datetime

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tggbench
from tggbench import InputError

HEADER = "src,dst,t\n"


def frame_of(graph):
    return graph.node_ids, graph.sides is None or graph.sides.tolist(), graph.bins, graph.info


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(st.sampled_from("123"), st.sampled_from("234"), st.integers(1, 30))),
    st.sampled_from([{"bin": "1w"}, {"bin": "1d", "time_zone": "Asia/Tokyo"}, {"snapshots": 4}]),
    st.booleans(),
)
def test_the_nodes_and_bins_are_the_same_for_any_rows(write, rows, cut, is_bipartite):
    roster = "id,side\n3,0\n2,0\n1,0\n4,1\n3,1\n2,1\n" if is_bipartite else "4\n3\n2\n1\n10\n"
    given = {"roster": write(roster, "roster.csv"), "span": "2024-01-01,2024-02-01", **cut}
    text = HEADER + "".join(f"{u},{v},2024-01-{day:02} 12:00\n" for u, v, day in rows)
    graph, empty = (tggbench.load(write(t), **given, interactions=True) for t in (text, HEADER))
    assert frame_of(graph) == frame_of(empty)
    assert (empty.num_edges, empty.info) == (0, {"declared": ["nodes", "times"]})
    held, ids = graph.interactions, [node[-1] for node in graph.node_ids]
    pairs = [(ids[u], ids[v]) for u, v in zip(held.sources, held.targets, strict=True)]
    assert sorted(pairs) == sorted(row[:2] for row in rows)


@pytest.mark.parametrize(
    ("span", "cut", "sizes"),
    [
        ("0,30", {"bin": 10}, [0, 2, 0]),
        ("0,31", {"bin": 10}, [0, 2, 0, 0]),
        ((5, 25), {"snapshots": 2}, [1, 1]),
        ("9,16", {}, [0, 1, 0, 0, 0, 0, 1]),
    ],
)
def test_the_end_of_a_span_is_not_included(write, span, cut, sizes):
    graph = tggbench.load(write(HEADER + "a,b,10\nb,c,15\n"), span=span, **cut)
    assert graph.edges_per_snapshot.tolist() == sizes
    assert graph.info == ({"declared": ["times"]} if cut else {})


def test_a_span_of_dates_from_python_and_for_a_dataset():
    graph = tggbench.load("collegemsg", span=(date(2004, 1, 1), date(2005, 1, 1)), bin="1mo")
    assert (graph.num_snapshots, graph.bins.start(0)) == (12, datetime(2004, 1, 1, tzinfo=UTC))
    assert graph.edges_per_snapshot.nonzero()[0].tolist() == list(range(3, 10))


@pytest.mark.parametrize(
    "roster",
    [
        "b 2\na1\nc3\n",
        "IBAN\r\nc3\r\n\r\na1\r\nb 2\r\na1\r\n",
        "Our customers\nas of 2024\n\naccount\na1\nb 2\nc3\n",
        "Details,\nid,age\na1,1\nb 2,2\nc3,3\n",
        "Kunde\na1\nb 2\nc3\n",
        "age;Account ID\n1;a1\n2;b 2\n3;c3\n",
        ",node\n0,a1\n1,b 2\n2,c3\n",
        ["c3", "b 2", "a1"],
        pd.DataFrame({"id": ["c3", "b 2", "a1"]}),
    ],
)
def test_the_forms_of_a_roster(write, roster):
    roster = write(roster, "roster.csv") if isinstance(roster, str) else roster
    graph = tggbench.load(write(HEADER + "c3,a1,0\n"), roster=roster)
    assert (graph.node_ids, graph.events.tolist()) == (("a1", "b 2", "c3"), [[0, 2, 0]])
    assert graph.info == {"declared": ["nodes"]}


def test_rows_may_run_both_ways_between_sides_that_share_no_id(write, tmp_path):
    path, sides = (
        write(HEADER + "ann,shop,0\nshop,ann,1\n"),
        {"ann": 0, "bo": "Source", "shop": "1.0"},
    )
    graph = tggbench.load(path, roster=sides, interactions=True)
    assert (graph.sides.tolist(), graph.interactions.sources.tolist()) == ([0, 0, 1], [0, 2])
    tggbench.save(graph, tmp_path / "out.csv")
    assert tggbench.load(tmp_path / "out.csv") == graph


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"roster": ["a", "b"]}, "lacks 'c'"),
        ({"roster": ["a", "b", "C"]}, "lacks 'c'.*its 'C' differs"),
        ({"roster": []}, "must list the nodes"),
        ({"roster": 3}, "must be a path"),
        ({"roster": ["a", "b", "c"], "bipartite": True}, "needs a column 'side'"),
        ({"roster": {"a": 0, "b": 1, "c": 1}}, "one side"),
        ({"roster": {"a": 0, "b": 1, "c": 1}, "bipartite": True}, "lacks 'b' on side 0"),
        ({"roster": {"a": "left"}}, "a side is 0 or source"),
        ({"span": "0,15"}, "line 3: the time '15' is outside"),
        ({"span": "11,20"}, "line 2"),
        ({"span": "20,0"}, "end after it starts"),
        ({"span": "20"}, "FROM,TO"),
        ({"span": "0,soon"}, "--span: the time 'soon'"),
        ({"span": "2024-01-01,2025-01-01"}, "numbers, but --span gives dates"),
        ({"span": "0,20", "drop_empty": True}, "--drop-empty"),
    ],
)
def test_refusals(write, options, message):
    with pytest.raises(InputError, match=message):
        tggbench.load(write(HEADER + "a,b,10\nb,c,15\n"), **options)


@pytest.mark.parametrize("options", [{"roster": ["a"]}, {"span": "0,9"}])
def test_no_rows_need_both(write, options):
    with pytest.raises(InputError, match="no rows"):
        tggbench.load(write(HEADER), bin=1, **options)


def test_the_roster_is_an_input_that_no_output_replaces(write, command_line):
    write(HEADER + "a,b,0\n"), write("a\nb\n", "roster.csv")
    assert "replace" in command_line("convert graph.csv --roster roster.csv -o roster.csv", 2).err
