import networkx as nx
import numpy as np
import pandas as pd
import pytest

import tggbench

from strategies import named_events

CLEAN = "src,dst,t\n007,7,0\nNA,é,1\n7,NA,3\n"
ROWS = CLEAN.removeprefix("src,dst,t\n")
HEADERS = [
    "SOURCE,TARGET,TIMESTAMP",
    "From,To,Date",
    "u,i,ts",
    "start,end,days",
    "From account,To account,Booking date",
    "sender_id,recipient_id,createdAt",
    "#src,dst,t",
]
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
        ROWS,
        'Time,weight,Target,Source\n3,1,"NA",7\n1,1,é,NA\n0,2,7,007',
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        "src,dst,t\n" + ROWS.replace("\n", ",\n"),
        ROWS.replace("\n", ";\n").replace(",", ";"),
        *(CLEAN.encode(name) for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        *(header + "\n" + ROWS for header in HEADERS),
        ",src,dst,t\n0,007,7,0\n1,NA,é,1\n2,7,NA,3\n",
        "#,src,dst,t\n1,007,7,0\n2,NA,é,1\n3,7,NA,3\n",
        "0,007,7,0\n1,NA,é,1\n2,7,NA,3\n",
        "Calls from Ann to Bob by date\n\n" + CLEAN,
        "Calls from Ann to Bob by date\n" + CLEAN.replace(",", " "),
        "Exported on 2024-01-31 by Ann\n\n" + CLEAN.replace(",", " "),
        "Calls, Oslo, May 5, 2024\n" + CLEAN,
        "Export of calls\n" + CLEAN.replace(",", ", "),
        "Calls,,\nExported,2024-01-31,\n,,\n" + CLEAN,
        "sep=;\n" + ROWS.replace(",", ";"),
        "# Ann's \"calls\n% from 1 to 3\n" + CLEAN + "#end\n# 1,2,3\n",
        "#t src dst\n0 007 7\n1 NA é\n3 7 NA\n",
        "# Nodes: 4 Edges: 3\n# FromNodeId\tToNodeId\tTime\n" + ROWS.replace(",", "\t"),
        'src,dst,t,note\n007,7,0,"a\n# b, ""c"""\nNA,é,1,\n7,NA,3,x;y;z\n',
    ],
)
def test_forms_of_one_file_give_one_graph(write, text):
    graph = tggbench.load(write(text))
    assert named_events(graph) == EVENTS
    assert graph.node_ids == ("007", "7", "NA", "é")


def test_hashtags_are_ids_and_not_comments(write):
    graph = tggbench.load(write("#python,ann,0\n%rate,ann,1\nann,#python,2\n"))
    assert named_events(graph) == {
        ("#python", "ann", 0),
        ("%rate", "ann", 1),
        ("#python", "ann", 2),
    }


def test_another_encoding_can_be_named(write):
    path = write("src,dst,t\nВера,Лев,0\n".encode("cp1251"))  # noqa: RUF001
    assert tggbench.load(path, encoding="cp1251").node_ids == ("Вера", "Лев")  # noqa: RUF001


def test_a_file_gets_one_notice_and_a_clean_one_none(write, caplog):
    tggbench.load(write(CLEAN.replace("NA", "Na")))
    assert caplog.messages == []
    path = write("Transfers\nDate;From;To;Amount\n13.01.2024;a;b;1,5\n")
    tggbench.load(path, bin="1d")
    assert caplog.messages == [
        f"{path}: reading ['From', 'To', 'Date'] as source, target, time; not ['Amount']. Weights "
        "are ignored without --weights 'Amount'. The header is on line 2; all above it is left "
        "out. The dates only make sense day-first. Direction is ignored."
    ]


@pytest.mark.parametrize("weights", [True, "auto", "amount", 4])
def test_weights_keep_their_direction_and_are_summed(write, weights):
    path = write("src;dst;t;amount\nb;a;0;1.000,5\na;b;0;2\nb;a;0;-0,25\n")
    flows = tggbench.load(path, weights=weights).flows
    assert (flows.events.tolist(), flows.weights.tolist()) == ([[0, 1, 0], [1, 0, 0]], [2, 1000.25])
    assert tggbench.load(path).flows is None


@pytest.mark.parametrize(
    ("text", "message"),
    [(CLEAN, "--weights COLUMN"), ("src,dst,t,w\na,b,0,1\na,b,1,inf\n", "line 3, w: 'inf'")],
)
def test_unusable_weights_are_refused(write, text, message):
    with pytest.raises(tggbench.InputError, match=message):
        tggbench.load(write(text), weights=True)


def test_the_weights_of_a_named_dataset(dataset):
    plain, weighted = dataset("england_covid"), tggbench.load("england_covid", weights=True)
    assert np.array_equal(plain.events, weighted.events)
    assert len(weighted.flows.weights) == plain.counts.rows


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
        ("src,dst,t\na,b,0\na ,a,0\n", {}, "line 3.*only by spaces"),
        ("a,b,c\nx,y,0\n", {}, "--columns"),
        ("a,b,\nc,d,1\n", {"columns": "1,2,3"}, "line 1: the time is missing"),
        ("src;dst;t\na;b;900\na;b;1.500\n", {}, "line 3.*thousands"),
        ("1 2 7 1\n", {}, "--columns"),
        ("src,dst,t,time\nx,y,0,0\n", {}, "--columns"),
        (CLEAN, {"columns": "src,dts,t"}, "Did you mean 'dst'"),
        (CLEAN, {"columns": "1,2,4"}, "no 4"),
        (CLEAN, {"columns": "1,1,3"}, "different"),
        (CLEAN, {"columns": "1,2"}, "three"),
        (CLEAN.encode() + "ü,7,1".encode("cp1252"), {}, "line 5.*--encoding"),
        (CLEAN, {"encoding": "klingon"}, "Unknown encoding"),
        (CLEAN, {"sheet": "One"}, "no sheets"),
        ("src,dst,t\na,b,1,5\nb,c,2,5\n", {}, "line 2: 4 fields"),
        ("My calls\na,b,0\nb,c,1\n", {}, "line 1: 1 fields"),
        ("a,b,0\nsrc,dst,t\nb,c,1\n", {}, "line 2: the time 't'"),
        ("src\tdst\tt\na\tb\t0\nAnn Lee\t5\n", {}, "line 3: 2 fields"),
        ("a, b, 0\na, b 1\nb, c, 2\n", {}, "line 2: 2 fields"),
        ("src,dst,t,amount\na,b,0,5\nTotal,,,5\n", {}, "line 3: the target is missing"),
        ("from,to,Booking date,Value date\na,b,0,1\n", {}, "'Booking date' or 'Value date'"),
        ("who,start,end,days\na,2024-01-01,2024-01-03,2\n", {}, "start and end are dates"),
        ("src,dst,t\na,b,0\n#tag,b,soon\n", {}, "line 3: the time 'soon'"),
        ("t,src,dst\n#DIV/0!,a,b\n", {}, "line 2: the time"),
        ("# nothing here\n", {}, "is empty, but for comments"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", {}, "Save it as .xlsx"),
    ],
)
def test_broken_files_are_refused_with_the_cause(write, text, options, message):
    with pytest.raises(tggbench.InputError, match=message):
        tggbench.load(write(text), **options)


@pytest.mark.parametrize(
    ("source", "message"),
    [("bitcon", "Did you mean 'bitcoin'"), ("x.csv", "no file x.csv"), (3, "int")],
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
        ("src,dst,t\n1,2.0,0\n2,3.0,0\n", {}, "2.0 is read as 2"),
        ("src,dst,t\n1,2.0,0\n2,3,0\n", {}, "'2' and '2.0' differ"),
        ("src,dst,t\nAl,Bo,0\nAL,Bo,0\n", {}, "'Al' and 'AL' differ"),
        ("src,dst,t\n\u00e9,e\u0301,0\n", {}, "differ"),
        ("src,dst,t\nx,y,20240131\n", {}, "as dates like 20240131"),
        ("src,dst,t\nx,y,45322\n", {}, "--time-format serial"),
        ("src,dst,t\nx,y,0\ny,x,1\n", {}, "Direction is ignored"),
        ("from,to,ts,Amount\nx,y,0,2\n", {}, "Weights are ignored without --weights 'Amount'"),
        ("Calls\n\nsrc,dst,t\nx,y,0\n", {}, "The header is on line 3"),
        ("src,dst,t\n# x,y,1\nx,y,0\n", {}, "Comment lines left out: 1, from line 2"),
        ("src,dst,t\n#x,y,1\nx,y,0\n", {}, "read as data: 1, from line 2"),
        ("src,dst,t\n1.23457E+11,y,0\n", {}, "spoiled ids"),
        ("src,dst,t\n#N/A,y,0\n", {}, "spoiled ids"),
        ("src,dst,t\n'=1+1,y,0\n", {}, "keeps its apostrophe"),
        (CLEAN.encode("cp1252"), {}, "Windows-1252"),
    ],
)
def test_guesses_are_announced(write, caplog, text, options, notice):
    tggbench.load(write(text), **options)
    assert notice in caplog.text


def test_a_bin_of_self_loops_is_empty(write):
    graph = tggbench.load(write("a,b,0\nc,c,1\na,b,2\nc,c,3\n"), drop_empty=True)
    assert (graph.edges_per_snapshot.tolist(), graph.counts.self_loops) == ([1, 1], 2)
