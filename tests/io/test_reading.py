import gzip
from contextlib import suppress

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tggbench

from strategies import named_events

CLEAN = "src,dst,t\n007,7,0\nNA,é,1\n7,NA,3\n"
EVENTS = {("007", "7", 0), ("NA", "é", 1), ("7", "NA", 3)}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   ").replace("\n", " \n"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.removeprefix("src,dst,t\n"),
        'Time,weight,Target,Source\n3,1,"NA",7\n1,1,é,NA\n0,2,7,007',
    ],
)
def test_forms_of_one_file_give_one_graph(write, text):
    graph = tggbench.load(write(text))
    assert named_events(graph) == EVENTS
    assert graph.node_ids == ("007", "7", "NA", "é")


def test_gzip(write):
    assert named_events(tggbench.load(write(gzip.compress(CLEAN.encode()), "g.csv.gz"))) == EVENTS


@pytest.mark.parametrize(
    ("text", "columns"),
    [("a,b,w,c\nx,y,9,0\n", "a,b,c"), ("a,b,w,c\nx,y,9,0\n", [1, 2, 4]), ("0 x y 9\n", "2,3,1")],
)
def test_chosen_columns(write, text, columns):
    assert named_events(tggbench.load(write(text), columns=columns)) == {("x", "y", 0)}


def test_bipartite_columns_are_separate_id_spaces(write):
    graph = tggbench.load(write("src,dst,t\n1,1,0\n1,2,0\n2,1,0\n"), bipartite=True)
    assert graph.node_ids == ("dst:1", "dst:2", "src:1", "src:2")
    assert (graph.num_edges, graph.sides.tolist()) == (3, [1, 1, 0, 0])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        ("src,dst,t\n", {}, "no rows"),
        ("src,dst,t\na,b,0\n\na,b\n", {}, "line 4: 2 fields"),
        ("src,dst,t\na,b,0,1\n", {}, "line 2: 4 fields"),
        ("src,dst,t\na,,0\n", {}, "line 2: the target is missing"),
        ("src,dst,t\na,b,0\na,b,01/02/2024\n", {}, "line 3: the time '01/02/2024'"),
        ('src,dst,t\n"a,b,0\nc,d,1\n', {}, "line 2.*quotes"),
        ("src,dst,t\na,b,0\na ,c,0\n", {}, "line 3.*only by spaces"),
        ("a,b,c\nx,y,0\n", {}, "--columns"),
        ("a,b,\nc,d,1\n", {"columns": "1,2,3"}, "line 1: the time is missing"),
        ("src;dst;t\na;b;900\na;b;1.500\n", {}, "line 3.*thousands"),
        ("1 2 7 1\n", {}, "--columns"),
        ("src,dst,t,time\nx,y,0,0\n", {}, "--columns"),
        (CLEAN, {"columns": "src,dts,t"}, "Did you mean 'dst'"),
        (CLEAN, {"columns": "1,2,4"}, "no 4"),
        (CLEAN, {"columns": "1,1,3"}, "different"),
        (CLEAN, {"columns": "1,2"}, "three"),
        (CLEAN.encode("cp1252"), {}, "UTF-8"),
    ],
)
def test_broken_files_are_refused_with_the_cause(write, text, options, message):
    with pytest.raises(tggbench.InputError, match=message):
        tggbench.load(write(text), **options)


@settings(max_examples=300)
@given(st.integers(0, len(CLEAN)), st.integers(0, 3), st.text(',;"\n\r\t\0 .e-1é', max_size=4))
def test_mangled_text_is_read_whole_or_refused(tmp_path_factory, at, cut, inserted):
    path = tmp_path_factory.getbasetemp() / "mangled.csv"
    path.write_bytes((CLEAN[:at] + inserted + CLEAN[at + cut :]).encode())
    with suppress(tggbench.InputError):
        assert tggbench.load(path).counts.rows >= 2


@pytest.mark.parametrize(
    ("source", "message"),
    [("bitcon", "Did you mean 'bitcoin'"), ("x.csv", "no file x.csv"), (".", "folder"), (3, "int")],
)
def test_missing_sources(source, message):
    with pytest.raises(tggbench.InputError, match=message):
        tggbench.load(source)


@pytest.mark.parametrize("through_parquet", [False, True])
def test_typed_columns(tmp_path, through_parquet):
    def load(times, **options):
        frame = pd.DataFrame({"src": [1, 2], "dst": [2.0, 3.0], "t": times})
        frame.to_parquet(tmp_path / "g.parquet")
        return tggbench.load(tmp_path / "g.parquet" if through_parquet else frame, **options)

    dates = pd.to_datetime(["2024-01-01 23:00", "2024-01-03 00:00"])
    assert named_events(load(dates, bin="1d")) == {("1", "2", 0), ("2", "3", 2)}
    assert load(np.float32([0, 0.7]), bin=0.1).num_snapshots == 8
    assert load(pd.array([0, 0.7], "float32[pyarrow]"), bin=0.1).num_snapshots == 8
    assert load(dates, snapshots=np.int64(7)).num_snapshots == 7
    with pytest.raises(tggbench.InputError, match="row 2: the time is missing"):
        load([0, None])


def test_networkx_snapshots_keep_isolated_nodes_and_empty_snapshots():
    graph = tggbench.load([nx.DiGraph([("b", "a"), ("a", "b")]), nx.empty_graph(["c"])])
    assert (graph.node_ids, graph.edges_per_snapshot.tolist()) == (("a", "b", "c"), [1, 0])


@pytest.mark.parametrize(
    ("text", "options", "notice"),
    [
        ("0,1,2\n", {}, "has no header"),
        ("a,b,c\nx,y,0\n", {"columns": "1,2,3"}, "as the header"),
        ("src,dst,t,weight\nx,y,0,2\n", {}, "not ['weight']"),
        ("src,dst,t\n1,2.0,0\n2,3.0,0\n", {}, "'2' and '2.0' differ"),
        ("src,dst,t\nAl,Bo,0\nAL,Bo,0\n", {}, "'Al' and 'AL' differ"),
        ("src,dst,t\n\u00e9,e\u0301,0\n", {}, "differ"),
        ("src,dst,t\nx,y,20240131\n", {}, "Write dates as"),
    ],
)
def test_guesses_are_announced(write, caplog, text, options, notice):
    tggbench.load(write(text), **options)
    assert notice in caplog.text


def test_a_bin_of_self_loops_is_empty(write):
    graph = tggbench.load(write("a,b,0\nc,c,1\na,b,2\nc,c,3\n"), drop_empty=True)
    assert (graph.edges_per_snapshot.tolist(), graph.counts.self_loops) == ([1, 1], 2)
