import gzip
import json

import pandas as pd
import pytest

import tggbench
from tggbench import InputError
from tggbench.cli.main import main
from tggbench.io.parsing import nodes

STATIC = [[[1, 0.5], [2, -1], [3, 1000]]] * 2


@pytest.fixture
def edges(write):
    return write("src,dst,t\n007,7,500\n7,NA,501\n")


@pytest.mark.parametrize(
    "text",
    [
        "id,x,y\nNA,3,1e3\n007,1,0.5\n7,2,-1\n",
        "Ages\n\nyear;Node;y\n3;NA;1.000,0\n1;007;0,5\n2;7;-1\n9;other;9\n",
        ",account,x,y\n0,NA,3,1000\n1,007,1,.5\n2,7,2,-1\n3,7,2,-1\n",
        "id,name,x,y,label\nNA ,Al,3,1e3,0\n007,Bo,1,0.5,1\n7,Cy,2,-1,1\n",
        "NA 3 1000\n007 1 0.5\n7 2 -1\n",
        gzip.compress(b"who,x,y\nNA,3,1e3\n007,1,0.5\n7,2,-1\n"),
    ],
)
def test_static_features_are_joined_by_id(edges, write, text):
    assert tggbench.load(edges, features=write(text, "f.csv")).features.tolist() == STATIC


@pytest.mark.parametrize("first", [500, 0])
def test_features_in_time_on_either_scale(edges, first):
    rows = [
        (first + t, node, 10 * t + i) for t in (1, 0) for i, node in enumerate(["007", "7", "NA"])
    ]
    graph = tggbench.load(edges, features=pd.DataFrame(rows, columns=["t", "who", "x"]))
    assert graph.features[:, :, 0].tolist() == [[0, 1, 2], [10, 11, 12]]


def test_rows_within_a_snapshot_are_averaged(write, caplog):
    days = {"2023-12-31": 99, "2024-01-01": 1, "2024-01-02": 2, "2024-01-08": 5}
    rows = [f"{node},{day},{x}\n" for node in "ab" for day, x in days.items()]
    features = write("id,date,x\n" + "".join(rows), "f.csv")
    graph = tggbench.load(write("a,b,2024-01-03\na,b,2024-01-09\n"), bin="1w", features=features)
    assert graph.features[:, 0, 0].tolist() == [1.5, 5]
    assert "in no snapshot: 2. A node's rows within one snapshot are averaged" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "id,age,class\n7,30,NA\n007,31,user\nother,9,x\n",
        "007,user\n7,NA\nNA,\n",
        "9\tx\tM\n007\tuser\tF\n7\tNA\tM\n",
        "node,t,role\n007,0,user\n007,1,user\n7,1,NA\n",
    ],
)
def test_labels_are_joined_by_id(edges, write, caplog, text):
    assert tggbench.load(edges, labels=write(text, "l.csv")).labels == ("user", "NA", None)
    assert "Nodes with no label: 1" in caplog.text


def test_side_files_join_stored_graphs_and_keep_the_rest(write, tmp_path, capsys):
    weighted = tggbench.load(write("src,dst,t,w\n1,2,0,5\n2,2,0,1\n"), weights=True)
    tggbench.save(weighted, path := tmp_path / "g.npz")
    side = str(write("id,x\n2,4\n1,3\n", "side.csv"))
    assert tggbench.load(path, labels=side) == weighted.with_fields(labels=["3", "4"])
    with pytest.raises(SystemExit, match="0"):
        main(["describe", str(path), "--features", side, "--labels", side, "--json"])
    counts = json.loads(capsys.readouterr().out)
    assert (counts["features"], counts["classes"], counts["self_loops"]) == (1, 2, 1)


def test_lookalike_labels_are_flagged(edges, write, caplog):
    graph = tggbench.load(edges, labels=write("007,staff\n7,Staff\n", "l.csv"))
    assert graph.labels == ("staff", "Staff", None)
    assert "'staff' and 'Staff' differ" in caplog.text


def test_labels_join_a_named_dataset(write):
    graph = tggbench.load("collegemsg", labels=write("id,label\n2,x\n"))
    assert graph.labels[:3] == (None, "x", None)


def test_an_id_on_both_sides_needs_its_prefix(write):
    path = write("1,1,0\n2,1,0\n")
    graph = tggbench.load(path, bipartite=True, labels=write("dst:1,item\n2,bot\n", "l.csv"))
    assert graph.labels == ("item", None, "bot")
    with pytest.raises(InputError, match="src:1 or dst:1"):
        tggbench.load(path, bipartite=True, labels=write("1,x\n", "l.csv"))


@pytest.mark.parametrize(
    ("part", "text", "message"),
    [
        ("features", "id,x\n007,1\n7,2\n", "no row for 'NA'"),
        ("features", "id,t,x\n007,500,1\n7,500,2\nNA,500,3\n", "'007' in snapshot 1"),
        ("features", "id,t,x\n007,9,1\n", "no time is within"),
        ("features", "id,x\n007,1\n7,\nNA,3\n", "line 3, x: ''"),
        ("features", "id,x\n007,1\n7,2\nNA,3\n7,4\n", "line 5: an earlier row"),
        ("features", "id,x,y,z\n007,1,1,1\n", "1 to 12 values"),
        ("labels", "id,label\n7.0,x\n", "Ids are exact text"),
        ("labels", "id,label\n7,x\n7,y\n", "line 3.*one label"),
        ("features", "id,x\n007,1\n7,2\nna,3\n", "no row for 'NA'.*such as 'na'"),
        ("labels", "id,label\n", "no rows of data"),
        ("labels", "id\n7\n007\nAnn Lee\n", "needs one column of labels"),
        ("labels", "id,label\n7,\n", "holds no label"),
        ("labels", "id,a,b\n7,x,y\n", "Name it 'label'"),
        ("labels", ",ant,label\n7,NA,x\n1,5,y\n", "column 1 or 2"),
    ],
)
def test_unusable_side_files_are_refused(edges, write, monkeypatch, part, text, message):
    monkeypatch.setattr(nodes, "MAX_FEATURE_VALUES", 12)
    with pytest.raises(InputError, match=message):
        tggbench.load(edges, **{part: write(text, "side.csv")})
