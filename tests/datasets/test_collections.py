import gzip
import re
import zipfile

import numpy as np
import pytest

import tggbench
from tggbench import DatasetUnavailableError, InputError
from tggbench.datasets import load_collection
from tggbench.datasets.catalogue import DATASETS
from tggbench.datasets.collections import COLLECTIONS
from tggbench.io.parsing.binning import Binning

PARTS = {
    "A": "4, 5\n1, 2\n2, 1\n3, 3\n3, 1\n5, 4\n4, 5\n5, 4\n",
    "edge_attributes": "2\n7\n7\n1\n7\n2\n2\n2\n",
    "graph_indicator": "1\n1\n1\n2\n2\n",
    "graph_labels": "-1\n1\n",
    "node_labels": "0, 0\n0, 0, 6, 1\n1\n0, 0\n0, 1\n",
}


def folder_with(folder, **changes):
    for part, text in (PARTS | changes).items():
        if text is not None:
            (folder / f"my_set_{part}.txt").write_bytes(text.encode())
    return folder


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n",
        lambda text: text.replace(", ", "\t"),
        lambda text: re.sub(r"-?\d+", lambda number: f'"{int(number[0]):.18e}"', text),
        lambda text: text.replace("0, 0\n", "0,0,,\n"),
        lambda text: text.replace(", ", ";").replace("\n", ".0\n"),
    ],
)
def test_a_folder(tmp_path, spell):
    found = load_collection(folder_with(tmp_path, **{k: spell(v) for k, v in PARTS.items()}))
    assert (found.name, found.classes.tolist()) == ("my_set", [-1, 1])
    expected = [[[2, 2, 1], [0, 1, 7], [0, 2, 7]], [[3, 4, 2], [3, 4, 2]]]
    assert [events.tolist() for events in found.graphs] == expected
    assert found.labels_at(np.array([1, 1, 2, 3]), np.array([5, 6, 1, 9])).tolist() == [0, 1, 1, 0]


def test_parts_may_be_gzipped_and_node_labels_absent(tmp_path, caplog):
    folder_with(tmp_path, A=None, node_labels=None, graph_labels="0\n1\n0\n")
    (tmp_path / "my_set_A.txt.gz").write_bytes(gzip.compress(PARTS["A"].encode()))
    found = load_collection(tmp_path)
    assert (list(map(len, found.graphs)), found.label_changes) == ([3, 2, 0], None)
    assert "1 of the 3 graphs have no edges" in caplog.text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": None}, "must hold one set"),
        ({"graph_labels": None}, "no file .*graph_labels.txt"),
        ({"graph_labels": "\n"}, "is empty"),
        ({"graph_labels": "class\n0\n1\n"}, "line 1: 'class' is not a whole number"),
        ({"graph_labels": "0\n"}, "line 4: there is no graph 2"),
        ({"graph_indicator": "1\n1\n\n1\n2\n2\n"}, "line 3: '' is not"),
        ({"graph_indicator": "1\n1\n2\n2\n2\n"}, "line 5: these nodes lie in different graphs"),
        ({"A": "0, 1\n"}, "no node 0.*from 1 to 5"),
        ({"A": "1, 2, 3\n"}, "expected 2 whole numbers"),
        ({"edge_attributes": "1\n"}, "has 1 lines and my_set_A.txt has 8"),
        ({"edge_attributes": "1\n2.5\n"}, "line 2: '2.5'"),
        ({"edge_attributes": "1.000\n"}, "line 1: '1.000'"),
        ({"edge_attributes": "9" * 30}, "not a whole number"),
        ({"edge_attributes": "1.5e0\n"}, "line 1: '1.5e0'"),
        ({"node_labels": ", 0\n0\n0\n0\n0\n"}, "line 1: '' is not"),
        ({"node_labels": "0\n"}, "has 1 lines"),
        ({"node_labels": "0\n0\n0, 0, 1\n0\n0\n"}, "line 3: expected pairs"),
        ({"node_labels": "5, 1, 0, 0\n0\n0\n0\n0\n"}, "in order of time"),
    ],
)
def test_mistakes_are_named(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load_collection(folder_with(tmp_path, **changes))


def test_names_are_checked_and_so_are_copies(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Did you mean 'dblp_ct1'"):
        load_collection("dblp_ct")
    monkeypatch.setenv("TGGBENCH_MIRROR", str(tmp_path))
    (tmp_path / "mit_ct1").mkdir()
    (tmp_path / "mit_ct1/mit_ct1_A.txt").write_text(PARTS["A"])
    with pytest.raises(DatasetUnavailableError, match="checksum"):
        load_collection("mit_ct1")


@pytest.mark.parametrize(
    ("name", "sizes", "edges", "loops", "last"),
    [
        ("infectious_ct1", [100, 100], 45972, 0, 48),
        ("dblp_ct1", [377, 378], 120837, 0, 46),
        ("facebook_ct1", [497, 498], 133793, 87, 104),
        ("tumblr_ct1", [186, 187], 37260, 0, 89),
        ("highschool_ct1", [90, 90], 49033, 0, 203),
        ("mit_ct1", [48, 49], 71254, 0, 5576),
    ],
)
def test_counts_of_the_real_sets(name, sizes, edges, loops, last):
    if not COLLECTIONS[name].is_local:
        pytest.skip(f"needs {name}: set TGGBENCH_MIRROR to a folder that holds it")
    found = load_collection(name)
    u, v, t = np.vstack(found.graphs).T
    assert np.bincount(found.classes).tolist() == sizes
    assert ((u < v).sum(), (u == v).sum(), t.max()) == (edges, loops, last)


def test_tgbn_trade_from_a_small_file_of_its_format(tmp_path, monkeypatch):
    def load(table):
        with zipfile.ZipFile(tmp_path / "tgbn_trade/tgbn-trade.zip", "w") as archive:
            archive.writestr("tgbn-trade_edgelist.csv", table)
            archive.writestr("tgbn-trade_node_labels.csv", table)
            archive.writestr("__MACOSX/._tgbn-trade_edgelist.csv", "\0")
        return DATASETS["tgbn_trade"].load(Binning(), weights=True)

    monkeypatch.setenv("TGGBENCH_MIRROR", str(tmp_path))
    (tmp_path / "tgbn_trade").mkdir()
    table = (
        "year,nation,trading nation,weight\n"
        '1987,Peru,"China, mainland",1.0\n'
        "1986,Peru,Côte d'Ivoire,2.5e-1\n"
        "1986,Peru,Peru,0.75\n"
    )
    graph = load(table)
    assert graph.node_ids == ("China, mainland", "Côte d'Ivoire", "Peru")
    assert graph.flows.events.tolist() == [[2, 1, 0], [2, 2, 0], [2, 0, 1]]
    assert (graph.flows.weights.tolist(), graph.bins.start(1)) == ([0.25, 0.75, 1], 1987)
    assert tggbench.load("tgbn_trade") == graph.with_events(graph.events)
    with pytest.raises(InputError, match="n/a"):
        load(table.replace("0.75", "n/a"))
