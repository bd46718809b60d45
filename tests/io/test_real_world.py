"""Files as people have them, each of which a plausible shortcut reads as another graph."""

from itertools import permutations

import openpyxl
import pandas as pd
import pytest

import tggbench

from strategies import named_events

EVENTS = {("1", "2", 0), ("2", "3", 1), ("1", "3", 2)}
ROWS = [(1, 2, 0), (2, 3, 1), (3, 1, 2)]


def lines(form):
    return "".join(form.format(u=u, v=v, t=t, n=t + 1) + "\n" for u, v, t in ROWS)


@pytest.fixture
def folder(tmp_path, write):
    def folder(files):
        for name, text in files.items():
            write(text, name)
        return tmp_path

    return folder


@pytest.mark.parametrize(
    ("top", "form", "width"),
    [
        ("Date,Sender IBAN,Recipient IBAN\n", "2024-01-0{n},{u},{v}", "1d"),
        ("Date,From Account Number,To Account Number\n", "2024-01-0{n},{u},{v}", "1d"),
        ("Date,Payer,Beneficiary\n", "2024-01-0{n},{u},{v}", "1d"),
        ("SOURCE_SUBREDDIT\tTARGET_SUBREDDIT\tTIMESTAMP\n", "{u}\t{v}\t2024-01-0{n}", "1d"),
        ("Account,12345,EUR,\n,,,\nFrom,To,Date,Amount\n", "{u},{v},2024-01-0{n},5", "1d"),
        ("Account,12345,EUR\nYears,2023,2024\nFrom,To,Date,Sum\n", "{u},{v},2024-01-0{n},5", "1d"),
        ("Booking date;Time;From;To\n", "31.01.2024;0{n}:30;{u};{v}", "1h"),
        ("Date,Time,From,To\n", "1/31/2024,{n}:30 PM,{u},{v}", "1h"),
        ("", "{u} {v} 2024-01-31 0{n}:30:00", "1h"),
        ("", "2024-01-31 0{n}:30:00 {u} {v}", "1h"),
        ("", "{u} {v} 1,5 160000000{t},5\n{v} {u} 2,5 160000000{t},5", 1),
        ("0,1,2\n", "{u},{v},160000000{t}", 1),
        ("#Nodes 3 3\n", "{u} {v} {t}\n#7 8 9", 1),
    ],
)
def test_reads_to_the_clean_graph(write, top, form, width):
    assert named_events(tggbench.load(write(top + lines(form)), bin=width)) == EVENTS


CONTACTS = [(t, u, v) for t in range(3) for u, v in permutations(range(10, 25), 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Date,Sender,Receiver,Source\n" + lines("{t},{u},{v},web"), "cannot tell the source"),
        ("From,To,Booking date,Year\n" + lines("{u},{v},2024-01-0{n},2024"), "or 'Year'"),
        ("t,Payer,Payee,From,To\n" + lines("{t},{u},{v},2024-01-01,2024-02-01"), "are dates"),
        ("t,Who,Whom,Start,End\n" + lines("{t},{u},{v},09:00,10:00"), "are dates or times"),
        ("%%MatrixMarket matrix coordinate\n3 3 3\n" + lines("{u} {v} {t}"), "Matrix Market"),
        ("# time ego alter\n" + lines("1{t} {u} {v}"), "--columns 2,3,1"),
        ("28820 1 7\n28840 2 8\n28860 3 9\n", "--columns 2,3,1"),
        ("".join(f"{t} {u} {v}\n" for t, u, v in CONTACTS), "--columns 2,3,1"),
        ("".join(f"{3 * i},{i % 5},{i % 4},1600000000\n" for i in range(20)), "do not show"),
        ("1,2,0,\nsrc,dst,t,note\n2,3,1,x\n", "do not show"),
    ],
    ids=range(10),
)
def test_doubt_stops_the_reading(write, text, message):
    with pytest.raises(tggbench.InputError, match=message):
        tggbench.load(write(text))


def test_a_first_row_like_the_header_of_pandas_is_kept_with_a_notice(write, caplog):
    assert ("0", "1", 2) in named_events(tggbench.load(write("0,1,2\n" + lines("{u},{v},{t}"))))
    assert "remove it if it numbers the columns" in caplog.text


def test_the_header_of_pandas_above_an_index_is_no_row(write):
    path = write(",0,1,2\n" + lines("{t},{u},{v},{t}"))
    assert named_events(tggbench.load(path, columns="2,3,4")) == EVENTS


def test_numbers_with_a_mark_are_ids_if_another_column_has_them(write):
    assert tggbench.load(write("#1,2,0\n2,#3,1\n")).node_ids == ("2", "#1", "#3")


def test_a_workbook_with_a_number_in_its_title(tmp_path):
    book = openpyxl.Workbook()
    for row in [("Account", 12345, "EUR"), ("Day", "From", "To", "Amount")]:
        book.active.append(row)
    for u, v, t in ROWS:
        book.active.append((t, u, v, 9.5))
    book.save(tmp_path / "bank.xlsx")
    assert named_events(tggbench.load(tmp_path / "bank.xlsx")) == EVENTS


@pytest.mark.parametrize(
    "stems", ["2020_11 2020_12 2020_13", "2000_00 2000_01 2000_02", "31-1-2024 1-2-2024 2-2-2024"]
)
def test_names_of_snapshots_that_are_no_iso_dates(folder, stems):
    files = {
        f"{stem}.csv": f"{u},{v}\n" for stem, (u, v, _) in zip(stems.split(), ROWS, strict=True)
    }
    assert named_events(tggbench.load(folder(files))) == EVENTS


def test_a_short_file_is_split_as_the_rest_of_its_folder(folder):
    graph = tggbench.load(folder({"0.csv": "Ann,Bo\nBo,Cy\n", "1.csv": "Ann,Cy; Ltd\n"}))
    assert graph.node_ids == ("Ann", "Bo", "Cy", "Cy; Ltd")


def test_an_unusual_header_in_every_file_is_no_edge(folder):
    path = folder({"0.csv": "ego,alter\nann,bo\n", "1.csv": "ego,alter\nbo,cy\n"})
    with pytest.raises(tggbench.InputError, match="a header or an edge"):
        tggbench.load(path)
    assert tggbench.load(path, columns="ego,alter").node_ids == ("ann", "bo", "cy")


def test_the_files_beside_an_edge_list_are_named(folder, caplog):
    tggbench.load(folder({"train_edgelist.csv": "src,dst,t\na,b,0\n", "test.csv": "b,c,1\n"}))
    assert "Files left out: 1, such as 'test.csv'" in caplog.text


def test_an_open_end_among_fractions_loses_only_an_instant(write):
    text = '<gexf><graph><edge source="a" target="b" start="0.5" endopen="2.0"/></graph></gexf>'
    assert tggbench.load(write(text), bin=0.5).edges_per_snapshot.tolist() == [1, 1, 1]


def test_the_time_of_an_edge_outranks_the_spells_of_its_nodes(write):
    edge = '<edge source="{u}" target="{v}"><attvalue for="0" value="{t}"/></edge>'
    text = (
        '<gexf><graph><attributes class="edge"><attribute id="0" title="time"/></attributes>'
        f'<node id="1" start="0"/>{lines(edge)}</graph></gexf>'
    )
    assert named_events(tggbench.load(write(text))) == EVENTS


@pytest.mark.parametrize("header", ["id,account,age", ",customer,age"])
def test_row_numbers_are_neither_ids_nor_features(write, header):
    side = write(f"{header}\n2,3,30\n1,1,10\n0,2,20\n3,9,90\n", "side.csv")
    with pytest.raises(tggbench.InputError, match="column 1 or 2 could hold the ids"):
        tggbench.load(write(lines("{u},{v},{t}")), features=side)
    side = write(f"{header}\n0,bo,30\n1,ann,10\n", "side.csv")
    assert tggbench.load(write("ann,bo,0\n"), features=side).features.tolist() == [[[10], [30]]]


def test_the_decimal_comma_of_the_edges_leaves_typed_features_alone(write):
    features = pd.DataFrame({"id": ["a", "b"], "x": [1.125, 2]})
    graph = tggbench.load(write("a;b;1,500\n"), decimal="comma", features=features)
    assert graph.features.tolist() == [[[1.125], [2]]]
