"""The field's layouts, each with rows that a wrong choice of columns would read differently."""

import os
from pathlib import Path

import numpy as np
import pytest

import tggbench

from strategies import named_events

EVENTS = {("1", "2", 0), ("2", "3", 1), ("1", "3", 2)}
JODIE = "user_id,item_id,timestamp,state_label,comma_separated_list_of_features\n"


@pytest.mark.parametrize(
    ("name", "text", "taken"),
    [
        ("snap.txt", "# SNAP\n1 2 100\n2 3 120\n3 1 140\n", [1, 2, 3]),
        ("g.txt", "% asym positive\n% 3 3 3\n1 2\t7\t100\n2 3\t5\t120\n3 1\t6\t140\n", [1, 2, 4]),
        ("out.calls", "1 2 7 100\n2 3 5 120\n3 1 6 140\n", [1, 2, 4]),
        ("ia-calls.edges", "1,2,7,100\n2,3,5,120\n3,1,6,140\n", [1, 2, 4]),
        ("g.csv", "2,3,-5,1600000020\n1,2,7,1600000000\n3,1,6,1600000040\n", [1, 2, 4]),
        ("g.csv", "2,3,1600000020,5\n1,2,1600000000,7\n3,1,1600000040,6\n", [1, 2, 3]),
        ("tij.dat", "100 1 2\n120 2 3\n140 3 1\n", [2, 3, 1]),
        ("tij.dat", "1385982020 1 2\n1385982040 2 3\n1385982060 3 1\n", [2, 3, 1]),
        ("school.csv", "7\t1\t2\t3B\t3B\n27\t2\t3\t3B\t5A\n50\t3\t1\t5A\t3B\n", [2, 3, 1]),
    ],
)
def test_layouts_with_no_header(write, caplog, name, text, taken):
    assert named_events(tggbench.load(write(text, name), bin=20)) == EVENTS
    assert f"{[f'column {i}' for i in taken]} as source, target, time" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "year,nation,trading nation,weight\n1986,1,2,9\n1987,2,3,9\n1988,3,1,9\n",
        "ts,source,target,weight\n5,1,2,9\n6,2,3,9\n7,3,1,9\n",
        "day,src,dst,callsign,typecode\n5,1,2,x,y\n6,2,3,x,y\n7,3,1,x,y\n",
        "ts,head,tail,relation_type\n5,1,2,9\n6,2,3,9\n7,3,1,9\n",
        ",u,i,ts,label,idx\n0,1,2,5.0,0,1\n1,2,3,6.0,0,2\n2,3,1,7.0,0,3\n",
    ],
)
def test_tgb(write, text):
    assert named_events(tggbench.load(write(text))) == EVENTS


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (JODIE + "0,0,0.0,0,0.1,0.2,0.3\n1,0,1.0,0,0.1,0.2,0.3\n", {}),
        (JODIE + "0,0,0.0,0,0.1\n1,0,1.0,0,0.1\n", {"columns": "1,2,3"}),
        ("% bip unweighted\n0 0 1 8\n1 0 1 9\n", {}),
        ("ts,user_id,genre,weight\n0,0,0,1\n1,1,0,1\n", {}),
    ],
)
def test_two_id_spaces_stay_apart(write, text, options):
    graph = tggbench.load(write(text), **options)
    assert named_events(graph) == {("dst:0", "src:0", 0), ("dst:0", "src:1", 1)}
    assert graph.sides.tolist() == [1, 0, 0]


def test_round_ids_are_not_taken_for_times(write):
    graph = tggbench.load(write("100 1 0\n200 2 1\n300 1 2\n"))
    assert named_events(graph) == {("1", "100", 0), ("2", "200", 1), ("1", "300", 2)}


@pytest.mark.parametrize(
    ("text", "is_warned_of"),
    [
        ("0 1 3\n1 3 2\n2 2 1\n", True),
        ("300 1 3\n600 3 2\n900 2 1\n", True),
        ("3 1 2\n1 2 0\n2 3 1\n", True),
        ("3 1 0\n1 2 1\n2 3 2\n1 3 3\n2 1 4\n", False),  # only the last column is in order
        ("a 1 2\nb 2 0\n", False),  # the first holds no times
        ("1 2 1600000002\n2 3 1600000000\n", False),
    ],
)
def test_a_short_file_that_could_be_tij_gets_the_option_for_it(write, caplog, text, is_warned_of):
    path = write(text)
    graph = tggbench.load(path)
    assert ("give --columns 2,3,1" in caplog.text) == is_warned_of
    assert graph == tggbench.load(path, columns="1,2,3")


def test_konects_weights(write):
    graph = tggbench.load(write("% sym positive\n1 2 7 0\n2 3 5 1\n"), weights=True)
    assert graph.flows.weights.tolist() == [7, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("% sym positive\n1 2 7\n2 3 5\n", "lacks the time"),
        ("% sym dynamic\n1 2 +1 5\n1 2 -1 6\n", "removals"),
        ("5 2 7 1\n2 3 5 2\n", "--columns 1,2,4"),
        ("0,1,2,5\n1,2,3,6\n", "--columns"),
        ("1600000007 1 2\n1600000010 2 3\n", "--columns 2,3,1"),
        (JODIE + "0,0,0.0,0,0.1,0.2,0.3\n1,0,1.0,0,0.1,0.2\n", "line 3: 6 fields.*line 2 has 7"),
    ],
)
def test_a_layout_in_doubt_is_refused(write, text, message):
    with pytest.raises(tggbench.InputError, match=message):
        tggbench.load(write(text))


def mirrored(name):
    return Path(os.environ.get("TGGBENCH_MIRROR", "no mirror"), name)


def test_the_published_files_of_a_school_need_no_recipe(dataset):
    expected, folder = dataset("primary_school"), mirrored("primary_school")
    labels = folder / "primaryschool_metadata.txt"
    graph = tggbench.load(folder / "primaryschool.csv.gz", bin=3600, drop_empty=True, labels=labels)
    assert graph == expected


def test_a_published_file_of_network_repository():
    path = mirrored("insecta_colony4/insecta-ant-colony4.edges")
    if not path.is_file():
        pytest.skip("needs TGGBENCH_MIRROR")
    days = np.loadtxt(path, dtype=int)[:, 3]
    assert tggbench.load(path).edges_per_snapshot.tolist() == np.bincount(days)[1:].tolist()
