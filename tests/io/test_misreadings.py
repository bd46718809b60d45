"""Small files of the kinds that were once misread in silence, or refused with bad advice."""

import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

import tggbench
from tggbench import InputError

CASES = Path(__file__).with_name("cases")
PACIFIC = "America/Los_Angeles"


def sizes(source, **options):
    return tggbench.load(source, **options).edges_per_snapshot.tolist()


def lines(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def test_contacts_with_the_time_first(caplog):
    graph = tggbench.load(CASES / "times_first.dat")
    assert "['column 2', 'column 3', 'column 1'] as source, target, time" in caplog.text
    assert graph == tggbench.load(CASES / "times_first.dat", columns="2,3,1")
    assert graph.num_nodes == 12


def test_one_spoiled_time_does_not_turn_the_times_into_nodes(write):
    with pytest.raises(InputError, match="--columns 2,3,1"):
        tggbench.load(write("NULL\t1000\t1001\n" + (CASES / "times_first.dat").read_text()))


@pytest.mark.parametrize("step", [1, 7, 300, 3600])
@pytest.mark.parametrize("is_sorted", [True, False])
@pytest.mark.parametrize(("nodes", "rows"), [(12, 40), (500, 900), (80, 3000)])
def test_times_never_become_nodes_and_nodes_never_times(write, step, is_sorted, nodes, rows):
    rng = random.Random(rows)
    calls = [(step * rng.randrange(9 * nodes), *rng.sample(range(nodes), 2)) for _ in range(rows)]
    calls = sorted(calls) if is_sorted else calls
    right = tggbench.load(write(lines(calls)), columns="2,3,1")
    try:
        outcome = tggbench.load(write(lines(calls))) == right
    except InputError as error:
        outcome = "--columns 2,3,1" in str(error)
    assert outcome
    assert tggbench.load(write(lines((u, v, t) for t, u, v in calls))) == right


@pytest.mark.parametrize("is_sorted", [True, False])
@pytest.mark.parametrize(("nodes", "snapshots"), [(300, 20), (60, 8), (30, 30)])
def test_snapshot_numbers_in_front_are_not_taken_for_nodes(write, is_sorted, nodes, snapshots):
    rng = random.Random(nodes)
    calls = [(rng.randrange(snapshots), *rng.sample(range(nodes), 2)) for _ in range(900)]
    calls = sorted(calls) if is_sorted else calls
    with pytest.raises(InputError, match="--columns 2,3,1"):
        tggbench.load(write(lines(calls)))
    for edges in ([(u, v, t) for t, u, v in calls], sorted((u, v, t) for t, u, v in calls)):
        assert tggbench.load(write(lines(edges))).num_snapshots == snapshots


def test_a_star_that_gains_a_partner_each_step_is_read_as_written(write):
    assert sizes(write(lines((0, t + 1, t) for t in range(50)))) == [1] * 50


def test_users_and_items_whose_numbers_are_like_the_times_are_read_as_written(write):
    rng = random.Random(0)
    visits = sorted((1000 + rng.randrange(90), *rng.choices(range(20), k=2)) for _ in range(400))
    path = write(lines(visits))
    assert tggbench.load(path) == tggbench.load(path, columns="1,2,3")


def test_one_column_of_ids_as_floats():
    assert tggbench.load(CASES / "ids_as_floats.csv") == tggbench.load(CASES / "ids.csv")


@pytest.mark.parametrize(("kind", "large"), [("float64", 2**53), ("float32", 2**24)])
def test_floats_too_large_to_be_ids(tmp_path, kind, large):
    frame = pd.DataFrame({"src": [1, 2], "dst": np.array([large, large + 1], kind), "t": [0, 0]})
    frame.to_parquet(tmp_path / "g.parquet")
    for source in (frame, tmp_path / "g.parquet"):
        with pytest.raises(InputError, match=r"row 1: .* lost their last digits"):
            tggbench.load(source)
    exact = frame.assign(dst=np.array([large - 2, large - 1], kind))
    assert tggbench.load(exact).num_nodes == 4
    with pytest.raises(InputError, match="lost their last digits"):
        tggbench.load(exact, labels=pd.DataFrame({"id": frame.dst, "label": ["a", "b"]}))


def test_placeholders_among_ids(caplog, write):
    assert tggbench.load(CASES / "placeholders.csv").num_nodes == 9
    assert "NA or NULL or \\N is read as a node: 4. --skip-incomplete" in caplog.text
    assert tggbench.load(CASES / "placeholders.csv", skip_incomplete=True).node_ids == ("1", "2")
    assert "Incomplete rows skipped: 4, from line 3" in caplog.text
    countries = write("src,dst,t\nNA,ZA,0\nZA,NULL,0\n")
    assert tggbench.load(countries, skip_incomplete=True).node_ids == ("NA", "ZA")


def test_placeholders_among_labels(caplog, write):
    labels = write("id,label\n1,bank\n2,NULL\n3,\\N\n4,NA\n", "labels.csv")
    assert tggbench.load(CASES / "ids.csv", labels=labels).labels == ("bank", "NULL", "\\N", "NA")
    assert "\\N: 3. It is a class; --skip-incomplete" in caplog.text
    graph = tggbench.load(CASES / "ids.csv", labels=labels, skip_incomplete=True)
    assert graph.labels == ("bank", None, None, None)


def test_a_row_with_no_target(caplog):
    with pytest.raises(InputError, match=r"line 3: the target is missing.*--skip-incomplete"):
        tggbench.load(CASES / "no_target.csv")
    for source in (CASES / "no_target.csv", pd.read_csv(CASES / "no_target.csv")):
        graph = tggbench.load(source, skip_incomplete=True)
        assert (graph.num_nodes, graph.edges_per_snapshot.tolist()) == (3, [1, 1])
    assert caplog.text.count("Incomplete rows skipped: 1") == 2


@pytest.mark.parametrize("row", [",b,1,5", "a,b,,5", "a,b,NULL,5", "a,b,1,", "a,b,1,\\N"])
def test_any_column_that_is_read_may_be_incomplete(write, row):
    path = write(f"src,dst,t,amount\nx,y,0,1\n{row}\ny,x,1,two\n")
    with pytest.raises(InputError, match=r"line 3.*--skip-incomplete"):
        tggbench.load(path, weights=True)
    with pytest.raises(InputError, match="line 4, amount: 'two'"):
        tggbench.load(path, weights=True, skip_incomplete=True)


def test_start_and_end_that_are_times_are_never_offered_or_taken_as_nodes(write):
    with pytest.raises(InputError, match="--columns SRC,DST,TIME"):
        tggbench.load(CASES / "ledger.csv")
    for text in (
        "account_id,party_id,start,end,date\n10,11,1,1,2024-01-01\n11,12,2,4,2024-01-02\n",
        "a,b,start,end,day\nx,y,1700000000,1700000060,1\n",
    ):
        with pytest.raises(InputError, match="may be times and not nodes"):
            tggbench.load(write(text))


@pytest.mark.parametrize("columns", [None, "Source,Target,timeset"])
def test_gephis_table_is_sent_back_for_gexf(columns):
    with pytest.raises(InputError, match="Export the graph as GEXF"):
        tggbench.load(CASES / "timeset.csv", columns=columns)


def test_the_zone_that_a_gexf_file_declares():
    assert sizes(CASES / "zone.gexf", bin="1d") == [1, 1]
    assert sizes(CASES / "zone.gexf", bin="1d", time_zone=PACIFIC) == [2]
    assert sizes(CASES / "zone.gexf", bin="1d", time_zone="Asia/Tokyo") == [2]


def test_days_as_people_count_them():
    assert sizes(CASES / "evening.csv", bin="1d") == [1, 2]
    assert sizes(CASES / "evening.csv", bin="1d", time_zone=PACIFIC) == [2, 1]
    assert sizes(CASES / "evening.csv", bin="1d", time_zone="-08:00") == [2, 1]


@pytest.mark.parametrize(
    ("width", "period"),
    [("1d", "%F"), ("1w", "%G %V"), ("1mo", "%Y %m"), ("12h", "%F %p"), ("1h", "%F %H %z")],
)
@pytest.mark.parametrize(
    ("zone", "start"),
    [(PACIFIC, "2024-02-28"), (PACIFIC, "2024-10-29"), ("America/Havana", "2024-10-29")],
)
def test_local_bins_follow_the_clocks(write, tmp_path, width, period, zone, start):
    first = datetime.fromisoformat(start).replace(tzinfo=UTC)
    moments = [first + timedelta(minutes=30 * i) for i in range(600)]
    periods = [moment.astimezone(ZoneInfo(zone)).strftime(period) for moment in moments]
    expected = [periods.count(name) for name in dict.fromkeys(periods)]
    for spell in (lambda moment: int(moment.timestamp() * 1000), datetime.isoformat):
        path = write(lines((i, "hub", spell(moment)) for i, moment in enumerate(moments)))
        graph = tggbench.load(path, bin=width, time_zone=zone, interactions=True)
        assert graph.edges_per_snapshot.tolist() == expected
    for written in (graph, graph.with_events(graph.events)):
        tggbench.save(written, tmp_path / "out.csv", times="original")
        assert tggbench.load(tmp_path / "out.csv") == written


def test_dates_with_no_zone_are_in_the_one_given_also_in_generated_files(write):
    path = write("src,dst,t\na,b,2024-03-09 23:30\nb,c,2024-03-10 23:30\n")
    graph = tggbench.load(path, bin="1d", time_zone=PACIFIC, interactions=True)
    assert np.diff(graph.interactions.ticks) * graph.interactions.resolution == 23 * 3600
    assert graph.bins.start(1) == datetime(2024, 3, 10, 8, tzinfo=UTC)
    assert tggbench.load_generated(path, graph) == graph


@pytest.mark.parametrize(
    ("zone", "message"),
    [("America/LosAngeles", f"such as {PACIFIC}"), ("../x", "Unknown"), ("UTC", "for dates")],
)
def test_a_zone_that_cannot_apply(zone, message):
    with pytest.raises(InputError, match=message):
        tggbench.load(CASES / "ids.csv", time_zone=zone)


def test_spells_that_end_where_the_next_window_starts(caplog, write):
    path = CASES / "windows.gexf"
    assert sizes(path, bin=900) == [1, 2, 2, 1]
    assert "are in it too: 3. --spell-ends open" in caplog.text
    caplog.clear()
    assert sizes(path, bin=900, spell_ends="closed") == [1, 2, 2, 1]
    assert sizes(path, bin=900, spell_ends="open") == [1, 1, 1]
    assert sizes(path, bin=1000) == [2, 2, 1]
    assert "--spell-ends" not in caplog.text
    moment = write(path.read_text().replace('end="2700"', 'end="1800.0"'), "g.gexf")
    assert sizes(moment, bin=900, spell_ends="open") == [1, 1, 1]
