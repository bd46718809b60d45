import csv
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.cli.main import main
from tggbench.io.storage.formats import Format
from tggbench.io.storage.results import RESULTS, fields_in, read_document

from strategies import graphs, named_events, random_graph

SUFFIXES = [".npz", ".csv", ".parquet"]
IDS = st.text(st.sampled_from("07aé,;\"\n\r\t =#%'\0") | st.characters(codec="utf-8"), min_size=1)


@pytest.mark.parametrize(("suffix", "safe"), [*((s, False) for s in SUFFIXES), (".csv", True)])
@settings(max_examples=60)
@given(graphs(max_nodes=6), st.lists(IDS, min_size=6, max_size=6, unique=True))
def test_write_then_read_is_the_identity(tmp_path_factory, suffix, safe, shape, ids):
    graph = shape.with_events(shape.events, node_ids=ids)
    path = tmp_path_factory.getbasetemp() / f"round-trip{suffix}"
    tggbench.save(graph, path, spreadsheet_safe=safe)
    assert tggbench.load(path) == graph


@given(
    st.lists(IDS.filter(lambda i: i == i.strip().strip("\0")), min_size=3, max_size=3, unique=True)
)
def test_csv_keeps_its_ids_without_the_sidecar(tmp_path_factory, ids):
    graph = TemporalGraph([(0, 1, 0), (1, 2, 1)], node_ids=ids)
    path = tmp_path_factory.getbasetemp() / "bare.csv"
    tggbench.save(graph, path)
    path.with_name("bare.csv.meta.json").unlink()
    assert named_events(tggbench.load(path)) == named_events(graph)


def test_spreadsheet_safe_csv(write, tmp_path):
    source, safe = write("src,dst,t\n=1+1,@a,0\n-2,'s,1\n+é,b,1\n"), tmp_path / "safe.csv"
    with pytest.raises(SystemExit, match="0"):
        main(["convert", str(source), "-o", str(safe), "--spreadsheet-safe"])
    with safe.open(encoding="utf-8-sig") as file:
        cells = {cell for row in list(csv.reader(file))[1:] for cell in row[:2]}
    assert cells == {"'=1+1", "'@a", "'-2", "''s", "'+é", "b"}
    graph = tggbench.load(source)
    assert tggbench.load(safe) == tggbench.load_generated(safe, graph) == graph
    assert tggbench.load(safe, snapshots=1).node_ids == graph.node_ids
    with pytest.raises(InputError, match="is for CSV"):
        tggbench.save(graph, tmp_path / "g.npz", spreadsheet_safe=True)


def test_the_stored_sample_of_a_spreadsheet_safe_table():
    graph = tggbench.load(Path(__file__).parents[1] / "samples/table-2.csv")
    assert graph == TemporalGraph([(0, 1, 0), (1, 2, 2)], node_ids=["=1+1", "'s", "é", "alone"])


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("failing_call", [1, 2])
def test_a_failed_write_leaves_the_table_and_its_sidecar(
    tmp_path, monkeypatch, suffix, failing_call
):
    old, path, calls = TemporalGraph([(0, 1, 0)], num_snapshots=9), tmp_path / f"g{suffix}", []
    tggbench.save(old, path)

    def fill_the_disk(descriptor):
        calls.append(descriptor)
        if len(calls) == failing_call:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        tggbench.save(TemporalGraph([(0, 2, 1)]), path)
    assert (tggbench.load(path), len(list(tmp_path.iterdir()))) == (old, 2)


def test_npz_keeps_everything_and_equal_graphs_give_equal_bytes(tmp_path):
    features = np.random.default_rng(0).normal(size=(3, 4, 2))
    graph = random_graph(4, 3, 20, features=features, labels=["a", None, "b", "a"], info={"x": 1})
    for name in ("a.npz", "b.npz"):
        tggbench.save(graph, tmp_path / name)
    back = tggbench.load(tmp_path / "a.npz")
    assert (back, back.counts, back.info) == (graph, graph.counts, {"x": 1})
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("scale", ["snapshots", "original"])
@pytest.mark.parametrize(
    ("times", "options"),
    [
        ([500, 502, 509], {"drop_empty": True}),
        ([0.1, 0.3, 1.1], {"bin": 0.2}),
        ([0, 0.4, 1], {"snapshots": 3}),
        ([1704067199999, 1704067200000, 1714067200000], {"bin": "1mo"}),
        (["2024-01-31", "2024-02-01T12:00", "2024-05-05"], {"bin": "1w", "bipartite": True}),
        (["2024-01-01", "2024-01-01T05:00", "2024-01-02"], {"snapshots": 7}),
    ],
)
def test_bins_and_sides_survive(tmp_path, suffix, scale, times, options):
    frame = pd.DataFrame({"src": [1, 1, 3], "dst": [2, 1, 1], "t": times})
    graph = tggbench.load(frame, **options)
    tggbench.save(graph, tmp_path / f"g{suffix}", times=scale)
    back = tggbench.load(tmp_path / f"g{suffix}")
    assert (back, back.bins) == (graph, graph.bins)


def test_csv_holds_the_users_ids_and_either_time_scale(write, tmp_path):
    graph = tggbench.load(write("1,1,2024-01-03\n2,1,2024-01-16\n"), bin="1w", bipartite=True)
    tggbench.save(graph, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "src,dst,t\n1,1,0\n2,1,2\n"
    tggbench.save(graph, tmp_path / "out.csv", times="original")
    assert (tmp_path / "out.csv").read_text().endswith("\n2,1,2024-01-15\n")


@pytest.mark.parametrize(
    ("times", "options", "written"),
    [
        (["2026-03-02 09:00", "2026-03-03 17:00"], {"bin": "1d"}, ["2026-03-02", "2026-03-03"]),
        (["2026-03-02", "2026-04-30"], {"bin": "1mo"}, ["2026-03-01", "2026-04-01"]),
        (
            ["2026-03-28 23:30", "2026-03-30 00:30"],  # the clocks change in between
            {"bin": "1d", "time_zone": "Europe/Berlin"},
            ["2026-03-28", "2026-03-30"],
        ),
        (
            ["2026-03-02 00:10", "2026-03-02 01:10"],
            {"bin": "1h"},
            ["2026-03-02 00:00:00", "2026-03-02 01:00:00"],
        ),
        (
            ["2026-10-25T00:10Z", "2026-10-25T01:10Z"],  # the clocks show this hour twice
            {"bin": "1h", "time_zone": "Europe/Berlin"},
            ["2026-10-25 02:00:00+02:00", "2026-10-25 02:00:00+01:00"],
        ),
    ],
)
def test_the_starts_of_bins_are_dates_that_spreadsheets_read(tmp_path, times, options, written):
    graph = tggbench.load(pd.DataFrame({"src": [1, 2], "dst": [2, 3], "t": times}), **options)
    tggbench.save(graph, path := tmp_path / "out.csv", times="original")
    assert path.read_text() == "src,dst,t\n1,2,{}\n2,3,{}\n".format(*written)
    assert tggbench.load(path) == graph
    (tmp_path / "out.csv.meta.json").unlink()
    assert tggbench.load(path, **options) == graph
    assert named_events(tggbench.load_generated(path, graph)) == named_events(graph)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_graph_with_no_edges(tmp_path, suffix):
    graph = TemporalGraph([], node_ids=["a", "b"], num_snapshots=3, sides=[1, 0])
    tggbench.save(graph, tmp_path / f"g{suffix}")
    assert tggbench.load(tmp_path / f"g{suffix}") == graph


def test_losing_features_is_announced(tmp_path, caplog):
    tggbench.save(TemporalGraph([(0, 1, 0)], features=np.ones((1, 2, 1))), tmp_path / "g.csv")
    assert "leaves out the node features" in caplog.text


def test_the_sidecar_of_an_edited_file_is_ignored(tmp_path, caplog):
    tggbench.save(TemporalGraph([(0, 1, 0)], num_snapshots=9), tmp_path / "g.csv")
    (tmp_path / "g.csv").write_text("src,dst,t\n0,1,0\n0,1,1\n")
    assert tggbench.load(tmp_path / "g.csv").num_snapshots == 2
    assert "has changed" in caplog.text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write, monkeypatch):
    def fill_the_disk(file, **members):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    path = write("old", "g.npz")
    monkeypatch.setattr(np, "savez_compressed", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        tggbench.save(TemporalGraph([(0, 1, 0)]), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_foreign_damaged_and_later_archives_are_refused(tmp_path):
    path = tmp_path / "g.npz"

    def refused(message):
        with pytest.raises(InputError, match=message):
            tggbench.load(path)

    np.savez(path, x=np.ones(2))
    refused("did not write it")
    header = json.dumps({"format": "tggbench-graph", "version": 1}).encode()
    np.savez(path, header=np.frombuffer(header, np.uint8), events=np.array([{}], dtype=object))
    refused("allow_pickle=False")
    Format("tggbench-graph", 99).write_archive(path, {}, {})
    refused("Upgrade tggbench")
    Format("tggbench-checkpoint", 1).write_archive(path, {}, {})
    refused("is a tggbench-checkpoint file")
    path.write_bytes(path.read_bytes()[:-30])
    refused("cut off")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "it is empty"),
        ("// edited\n{}", "line 1 column 1 .* at '// edited'"),
        ('{"format": "tggbench-results", "version": "1", "results": []}', "a number, not '1'"),
    ],
)
def test_edited_json_is_refused_with_the_cause(write, text, cause):
    path = write(text, "results.json")
    for read in (RESULTS.read_json, lambda path: fields_in(read_document(path))):
        with pytest.raises(tggbench.InputError, match=cause):
            read(path)


def test_reading_options_never_merge_the_id_spaces_of_a_sidecar(write, tmp_path):
    graph = tggbench.load(write("1,1,0\n2,1,2\n"), bipartite=True)
    tggbench.save(graph, tmp_path / "out.csv")
    assert tggbench.load(tmp_path / "out.csv", columns="src,dst,t", bipartite=True) == graph
    dense = tggbench.load(tmp_path / "out.csv", drop_empty=True)
    assert (dense.node_ids, dense.edges_per_snapshot.tolist()) == (graph.node_ids, [1, 1])
