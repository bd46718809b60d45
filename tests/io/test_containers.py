"""Archives, folders, workbooks and Parquet, and the limits on what they unpack to."""

import gzip
import io
import os
import struct
import tracemalloc
import zipfile
from datetime import datetime
from threading import Thread

import numpy as np
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.io.readers import packing
from tggbench.loading import source_files

from strategies import named_events

CLEAN = "src,dst,t\n007,1.0,0\nNA,é,1\n7,NA,3\n"
EVENTS = {("007", "1.0", 0), ("NA", "é", 1), ("7", "NA", 3)}
CELLS = [["src", "dst", "t"], ["007", "1.0", 0], ["NA", "é", 1], [7, "NA", 3.0]]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(edit=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def with_sheet_xml(edit):
    with zipfile.ZipFile(io.BytesIO(workbook(One=CELLS))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = "xl/worksheets/sheet1.xml"
    return zipped({**members, name: edit(members[name])})


def parquet(**columns):
    pyarrow.parquet.write_table(pyarrow.table(columns), buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.fixture
def folder(tmp_path):
    def folder(files, name="graph"):
        (tmp_path / name).mkdir()
        for member, text in files.items():
            (tmp_path / name / member).write_text(text, encoding="utf-8")
        return tmp_path / name

    return folder


FORMS = {
    "g.csv.gz": lambda: gzip.compress(CLEAN.encode("utf-16")),
    "misnamed.csv": lambda: gzip.compress(CLEAN.encode()),
    "g.zip": lambda: zipped({"a/g.csv": CLEAN, "a/README.txt": "x", "__MACOSX/a/._g.csv": "x"}),
    "tgb.zip": lambda: zipped({"x_edgelist.csv": CLEAN, "x_node_labels.csv": "x"}),
    "snapshots.zip": lambda: zipped({"0.txt": "007 1.0", "1.txt": "NA é", "3.txt": "7 NA"}),
    "g.xlsx": lambda: workbook(Notes=[["By Ann"]], Calls=[["Calls"], [], *CELLS, [None, " "]]),
    "headless.xlsx": lambda: workbook(One=CELLS[1:]),
    "wrong-size.xlsx": lambda: with_sheet_xml(lambda xml: xml.replace(b"A1:C4", b"A1:C2")),
    "g.parquet": lambda: parquet(
        tags=[[1], [], None], ts=[0, 1, 3], to=["1.0", "é", "NA"], source=["007", "NA", "7"]
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_containers_give_the_clean_graph(write, name):
    graph = tggbench.load(write(FORMS[name](), name))
    assert named_events(graph) == EVENTS
    assert graph == tggbench.load(write(CLEAN))
    assert tggbench.load_generated(write(FORMS[name](), name), graph) == graph


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    Thread(target=path.write_bytes, args=[CLEAN.encode()], daemon=True).start()
    assert named_events(tggbench.load(path)) == EVENTS


def test_a_workbooks_dates_and_padded_numbers(write):
    def pad(book):
        book["One"]["A2"].number_format = "000"

    rows = [["from", "to", "date"], [7, 7, datetime(2024, 1, 31)], [7, 8, datetime(2024, 2, 2, 9)]]
    graph = tggbench.load(write(workbook(pad, One=rows), "g.xlsx"), bin="1d")
    assert named_events(graph) == {("007", "7", 0), ("7", "8", 2)}


@pytest.mark.parametrize("kind", ["xlsx", "zip"])
def test_one_of_several_tables_must_be_chosen(write, kind):
    several = {
        "xlsx": lambda: workbook(Old=[["a", "b", 0]], New=CELLS),
        "zip": lambda: zipped({"Old": "a,b,0", "New": CLEAN}),
    }
    path = write(several[kind](), f"g.{kind}")
    with pytest.raises(InputError, match=r"'Old', 'New'.*--sheet"):
        tggbench.load(path)
    with pytest.raises(InputError, match="Choose from: Old, New"):
        tggbench.load(path, sheet="Nw")
    assert named_events(tggbench.load(path, sheet="New")) == EVENTS


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: workbook(One=[*CELLS, ["a", "#N/A", 1]]), "row 5: the target is missing"),
        (lambda: workbook(One=[*CELLS, ["a", "b", "=C2+1"]]), "row 5: the time is missing"),
        (lambda: with_sheet_xml(lambda xml: xml[:-40]), "as a workbook"),
        (lambda: with_sheet_xml(lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml), "entities"),
        (lambda: zipped({"g.csv": CLEAN}, zipfile.ZIP_BZIP2), "Unpack it first"),
        (lambda: zipped({"g.gz": gzip.compress(CLEAN.encode())}), "within an archive"),
        (lambda: zipped({"g.csv": CLEAN})[:-9], "Cannot read"),
        (lambda: gzip.compress(CLEAN.encode())[:-9], "Cannot read"),
        (lambda: parquet(src=["a"], dst=[None], t=[0]), "row 1: the target is missing"),
    ],
)
def test_broken_containers_are_refused(write, make, message):
    with pytest.raises(InputError, match=message):
        tggbench.load(write(make(), "graph"))


def understated(archive):
    """The zip, saying that its one member unpacks to ten bytes."""
    at = archive.index(b"PK\x01\x02") + 24
    return archive[:at] + struct.pack("<I", 10) + archive[at + 4 :]


BOMB = 8 * 2**20
BOMBS = {
    "gzip": lambda: gzip.compress(b"1" * BOMB),
    "zip": lambda: zipped({"g.csv": b"1" * BOMB}),
    "understated": lambda: understated(zipped({"g.csv": b"1" * BOMB})),
    "xlsx": lambda: with_sheet_xml(lambda xml: xml + b" " * BOMB),
    "parquet": lambda: parquet(**dict.fromkeys(["src", "dst", "t"], np.zeros(BOMB // 8, "i1"))),
}


@pytest.mark.parametrize("kind", BOMBS)
def test_bombs_are_refused_before_they_are_unpacked(write, monkeypatch, kind):
    monkeypatch.setattr(packing, "ALWAYS_UNPACKED", 2**10)
    monkeypatch.setattr(packing, "CHUNK", 2**16)
    path = write(BOMBS[kind](), "bomb")
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="would unpack to more than"):
            tggbench.load(path)
        assert tracemalloc.get_traced_memory()[1] < BOMB / 8
    finally:
        tracemalloc.stop()


def test_a_stored_graph_has_a_limit_too(tmp_path, monkeypatch):
    tggbench.save(TemporalGraph([(0, 1, 0)], features=np.zeros((1, 2, 999))), tmp_path / "g.npz")
    monkeypatch.setattr(packing, "MAX_UNPACKED", 9999)
    with pytest.raises(InputError, match="more than 9,999 bytes"):
        tggbench.load(tmp_path / "g.npz")


@pytest.mark.parametrize(
    ("files", "options", "expected"),
    [
        ({"t9.txt": "a b", "t10.txt": "a b\nb c", "t11.txt": "", "README": "x"}, {}, [1, 2, 0]),
        ({"0.csv": "src,dst\n", "1.csv": "Target,Source\na,b", "3.csv": "a,b"}, {}, [0, 1, 0, 1]),
        ({"0.csv": "", "1.csv": "a,b", "3.csv": "a,b"}, {"drop_empty": True}, [1, 1]),
        ({"s100.txt": "1 2 {}", "s250.txt": "", "s900.txt": "1 2 {}\n2 3 {}"}, {}, [1, 0, 2]),
        ({"2023-12-31.csv": "a,b", "2024-01-01.csv": "a,b\nb,c"}, {}, [1, 2]),
        ({"m_2023_12.csv": "a,b", "m_2024_01.csv": "a,b\nb,c"}, {}, [1, 2]),
        ({"2024-01-01.csv": "a,b", "2024-01-02.csv": "b,c"}, {"bin": "1w"}, [2]),
        ({"1.txt": "1 2 7\n2 3 5", "2.txt": "1 2 3"}, {"columns": "1,2"}, [2, 1]),
        ({"part1.csv": "src,dst,t\na,b,7\na,b,5", "part2.csv": "t,src,dst\n5,b,c"}, {}, [2, 0, 1]),
    ],
)
def test_folders(folder, files, options, expected):
    assert tggbench.load(folder(files), **options).edges_per_snapshot.tolist() == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "neither one edge list nor a folder"),
        ({"1.csv": "a,b", "nodes.csv": "a,b"}, "differ in one number"),
        ({"1.txt": "1 2 7\n2 3 5", "2.txt": "1 2 3"}, "--columns 1,2 if"),
        ({"1.csv": "ant,mate\n1,2", "2.csv": "ant,mate\n1,2"}, "header or an edge"),
        ({"1.csv": "a,b", "2.csv": "a,b\nc,"}, "2.csv, line 2: the target is missing"),
        ({"1.csv": "src,dst,t\na,b,0", "2.csv": "src,dst,t\na,b,x"}, "2.csv, line 2: the time"),
        ({"1.csv": "a,b", "2.csv": "src,dst,t\na,b,0"}, "a time column, or none"),
    ],
)
def test_doubtful_folders_are_refused(folder, files, message):
    with pytest.raises(InputError, match=message):
        tggbench.load(folder(files))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"1.txt": "a b", "2.txt": "a b\nb c", "3.txt": ""}, [1, 2, 0]),
        ({"1.txt": "a b", "2.txt": "a b"}, [0, 1, 1]),
        ({"0.txt": "a b", "1.txt": "a b", "3.txt": "a b"}, [1, 1, 0, 1]),
    ],
)
def test_generated_folders(folder, write, files, expected):
    real = tggbench.load(write("a,b,500\na,b,502\n"))
    fake = tggbench.load_generated(folder(files), real, columns="1,2,3")
    assert fake.edges_per_snapshot.tolist() == expected


def test_the_files_that_a_source_depends_on(folder, write, tmp_path):
    path, labels = folder({"0.csv": "a,b", "1.csv": "a,b", ".DS_Store": ""}), write("", "l.csv")
    assert source_files(path, labels=labels) == [path / "0.csv", path / "1.csv", labels]
    tggbench.save(tggbench.load(path), tmp_path / "g.csv")
    assert [file.name for file in source_files(tmp_path / "g.csv")] == ["g.csv", "g.csv.meta.json"]
    assert source_files("collegemsg") == []
