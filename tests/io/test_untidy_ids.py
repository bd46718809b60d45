"""Padding, Unicode forms and stray lines give the clean file's graph, or a named cause."""

import networkx as nx
import pandas as pd
import pytest

import tggbench
from tggbench import InputError

from strategies import named_events

ONE, TWO = "Zo\xe9", "Zoe\u0301"
CLEAN = f"src,dst,t\nann,{ONE},0\n{ONE},cy,1\ncy,ann,1\n"
NAMES = f"ann\nbob\ncy\ndee\n{ONE}\n"
NUMBERS = "1\n2\n3\n4\n5\n"


@pytest.mark.parametrize(
    "text",
    [
        f"src ,dst ,t\nann ,{ONE} ,0\n{ONE} ,cy  ,1\ncy  ,ann ,1\n",
        CLEAN.replace("\nann", "\nann "),
        CLEAN.replace("\nann", '\n" ann"'),
        CLEAN.replace("\nann", "\nann\xa0"),
        CLEAN.replace("\nann", "\nann\0\0"),
        CLEAN.replace(ONE, TWO, 1),
    ],
)
def test_padding_and_unicode_forms_make_no_new_node(write, caplog, text):
    clean, path = tggbench.load(write(CLEAN)), write(text, "untidy.csv")
    for source in (path, pd.read_csv(path)):
        caplog.clear()
        assert tggbench.load(source) == clean
        assert "without their padding, or in another Unicode form" in caplog.text
        assert ("became one node with another" in caplog.text) == ("src ," not in text)
    assert named_events(tggbench.load_generated(path, clean)) == named_events(clean)


def test_new_ids_of_a_generated_file_are_tidied_too(write):
    real, fake = tggbench.load(write(CLEAN)), write("src,dst,t\nx ,y,0\nx  ,z,1\n", "fake.csv")
    assert tggbench.load_generated(fake, real).node_ids == ("x", "y", "z")


def test_a_no_break_space_is_a_space(write):
    path = write("src,dst,t\nAnn Lee,b,0\nAnn\xa0Lee,c,1\n")
    graph = tggbench.load(path, labels=write("id,label\nAnn\xa0Lee,x\n", "labels.csv"))
    assert (graph.node_ids, graph.labels) == (("Ann Lee", "b", "c"), ("x", None, None))


def test_an_id_in_one_unicode_form_is_kept_as_written(write):
    assert TWO in tggbench.load(write(CLEAN.replace(ONE, TWO))).node_ids


def test_spellings_that_are_shown_to_be_two_nodes_are_never_merged(write):
    joined = tggbench.load(write(f"src,dst,t\n{ONE},{TWO},0\n{TWO},b ,0\n"))
    assert set(joined.node_ids) == {ONE, TWO, "b"}
    unjoined = write(f"src,dst,t\n{ONE},b,0\n{TWO},b,0\n")
    assert tggbench.load(unjoined, roster=[ONE, TWO, "b"]).num_edges == 2
    declared = nx.Graph([(ONE, "b", {"t": 0}), (TWO, "b", {"t": 0})])
    assert tggbench.load(declared).num_nodes == 3
    labels = write(f"id,label\n{TWO},x\n", "labels.csv")
    graph = tggbench.load(declared, labels=labels)
    assert dict(zip(graph.node_ids, graph.labels, strict=True)) == {ONE: None, TWO: "x", "b": None}
    with pytest.raises(InputError, match="lacks"):
        tggbench.load(declared, roster=[ONE, "b"])


def test_an_id_of_spaces_alone_is_missing():
    frame = pd.DataFrame({"src": ["a", " "], "dst": ["b", "a"], "t": [0, 0]})
    with pytest.raises(InputError, match="row 2: the source is missing"):
        tggbench.load(frame)
    assert tggbench.load(frame, skip_incomplete=True).node_ids == ("a", "b")


@pytest.mark.parametrize(("in_edges", "in_side"), [(ONE, TWO), (TWO, ONE)])
@pytest.mark.parametrize("header", ["id,x\n", ""])
def test_side_files_find_a_node_in_another_unicode_form(write, caplog, in_edges, in_side, header):
    path = write(CLEAN.replace(ONE, in_edges))
    side = write(f"{header}{in_side},1\nann,2\ncy,3\n", "side.csv")
    graph = tggbench.load(path, labels=side, features=side)
    assert (graph.node_ids[0], graph.labels) == (in_edges, ("1", "2", "3"))
    assert graph.features[0, :, 0].tolist() == [1, 2, 3]
    assert "but for spaces or Unicode form: 1" in caplog.text
    listed = tggbench.load(path, roster=[in_side, "ann", "cy"])
    assert (listed.node_ids[0], listed.events.tolist()) == (in_side, graph.events.tolist())


def test_a_label_in_two_unicode_forms_is_one_class(write):
    labels = write(f"id,label\nann,{ONE}\ncy,{TWO}\n", "labels.csv")
    assert tggbench.load(write(CLEAN), labels=labels).labels == (None, ONE, ONE)


@pytest.mark.parametrize(
    ("roster", "stray"),
    [
        ("Year 9 spring\n" + NAMES, "line 1: 'Year 9 spring' is unlike"),
        ("choir\n\n" + NAMES, "line 1: 'choir' is set off"),
        ("Students\n" + NAMES, "line 1: 'Students' reads like a title"),
        (NAMES + "Total\n", "line 6: 'Total' reads like a title or a total"),
        ("id\n" + NAMES + "5\n", "line 7: '5' is unlike"),
        ("id\n" + NAMES + "id\neve\n", "line 7: 'id' repeats the header"),
        ("id\n" + NUMBERS + "Summe\n", "line 7: 'Summe' is unlike"),
        ("Klasse 9\n" + NUMBERS, "line 1: 'Klasse 9' is unlike"),
        (NUMBERS + "\n15\n", "line 7: '15' is set off"),
        (NUMBERS + "(5 rows)\n", r"line 6: '\(5 rows\)'"),
        ("id,age\n1,30\n2,31\n3,9\nTotal,70\n", "line 5: 'Total'"),
    ],
)
def test_a_title_or_footer_never_becomes_a_node(write, roster, stray):
    path = write(CLEAN if "ann" in roster else "src,dst,t\n1,2,0\n")
    with pytest.raises(InputError, match=f"{stray}.* move it to the middle"):
        tggbench.load(path, roster=write(roster, "roster.csv"))


@pytest.mark.parametrize(
    "roster",
    [
        NUMBERS + "bank\n",  # it is in an edge
        "1\n2\nhead office\n3\nbank\n",
        "1\n\nbank\n\n3\n\n4\n\n5\n",
        "bank\n1\nAnn Page\nBo Li\nCy Count\n",
    ],
)
def test_odd_ids_that_are_nodes(write, roster):
    graph = tggbench.load(write("src,dst,t\n1,bank,0\n"), roster=write(roster, "roster.csv"))
    assert set(graph.node_ids) == set(filter(None, roster.split("\n")))
