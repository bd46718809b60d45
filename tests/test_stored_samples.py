"""Files written by each released format version still open whole. Never rewrite a sample."""

import json
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

import tggbench
from tggbench.experiments import layout
from tggbench.experiments.stages import reporting
from tggbench.experiments.stages.memo import MEMO
from tggbench.generators.guarantee import Guarantee
from tggbench.io.storage.results import ANALYSIS, CELL, STATUS
from tggbench.report.handover import RELEASE, Handover

SAMPLES = Path(__file__).with_name("samples")
EVENTS = [[0, 1, 0], [0, 3, 0], [1, 2, 2]]


@pytest.mark.parametrize("name", ["graph-1.npz", "table-1.csv", "table-1.parquet"])
def test_graphs(name):
    graph = tggbench.load(SAMPLES / name)
    assert graph.node_ids == ("007", "é", "7", "a,b", "alone")
    assert (graph.events.tolist(), graph.num_snapshots) == (EVENTS, 4)
    assert graph.sides.tolist() == [0, 1, 0, 1, 1]
    assert graph.bins.start(2) == datetime(2024, 3, 1, tzinfo=UTC)


def test_the_archive_also_holds_features_labels_and_counts():
    graph = tggbench.load(SAMPLES / "graph-1.npz")
    assert np.array_equal(graph.features, np.arange(20).reshape(4, 5, 1))
    assert (graph.labels, graph.info) == (("x", "y", "x", None, None), {"note": 1})
    assert vars(graph.counts) == {"rows": 4, "self_loops": 0, "merged": 1}


def test_weights(tmp_path):
    graph = tggbench.load(SAMPLES / "graph-2.npz")
    assert graph.flows.events.tolist() == [[0, 1, 0], [1, 0, 0], [2, 2, 1]]
    assert graph.flows.weights.tolist() == [0.5, 3, -4]
    assert (graph.events.tolist(), graph.node_ids) == ([[0, 1, 0]], ("a", "é", "loop"))
    assert vars(graph.counts) == {"rows": 4, "self_loops": 1, "merged": 2}
    for version in (1, 2):
        stored = tggbench.load(SAMPLES / f"graph-{version}.npz")
        tggbench.save(stored, tmp_path / "again.npz")
        assert tggbench.load(tmp_path / "again.npz") == stored
        with np.load(tmp_path / "again.npz") as archive:
            assert json.loads(archive["header"].tobytes())["version"] == version


@pytest.mark.parametrize("name", ["graph-3.npz", "table-3.csv"])
def test_interactions(name):
    graph = tggbench.load(SAMPLES / name)
    rows = graph.interactions
    assert (graph.node_ids, graph.edges_per_snapshot.tolist()) == (("007", "7", "é"), [1, 0, 1])
    assert (rows.sources.tolist(), rows.targets.tolist()) == ([2, 2, 0, 1], [0, 0, 2, 1])
    assert (rows.resolution, (rows.ticks - 28_445_160).tolist()) == (60, [0, 0, 42_930, 42_931])
    assert rows.amounts.tolist() == [-1250, -1250, 12345678901234567890125, 10]
    assert rows.decimals == 2


def test_checkpoints():
    graph = tggbench.load(SAMPLES / "graph-1.npz")
    for name, settings in (("dymond", {"rate_scale": 5}), ("rewire", {"rate": 0.5})):
        stored = tggbench.load_generator(SAMPLES / f"{name}-1.ckpt")
        assert stored.data_fingerprint == graph.fingerprint
        assert stored.sample(1) == tggbench.generator(name, **settings).fit(graph).sample(1)
        assert stored.sample(1).num_edges


@pytest.mark.parametrize(("name", "fitted_on"), [("etn-gen", "graph-1"), ("mtm", "graph-3")])
def test_checkpoints_of_counts(name, fitted_on):
    graph = tggbench.load(SAMPLES / f"{fitted_on}.npz")
    stored = tggbench.load_generator(SAMPLES / f"{name}-1.ckpt")
    assert stored.data_fingerprint == graph.fingerprint
    assert stored.sample(1) == tggbench.generator(name).fit(graph).sample(1)
    assert stored.sample(1).num_edges


@pytest.mark.parametrize("name", ["likeness-2.ckpt", "likeness-1.json"])
def test_summaries(name):
    graph, stored = tggbench.load(SAMPLES / "graph-3.npz"), tggbench.load_generator(SAMPLES / name)
    assert stored.could_be_of(graph)
    assert [row.edges for row in stored.summary.snapshots] == graph.edges_per_snapshot.tolist()
    sample = stored.sample(1)
    assert sample == tggbench.generator("likeness").fit(graph).sample(1)
    assert (sample.bins, sample.interactions.decimals) == (graph.bins, 2)


def test_a_release_names_its_guarantee_and_files():
    stored = RELEASE.read_json(SAMPLES / "release-1.json")
    assert Guarantee(**stored["guarantee"]).epsilon == 3
    assert {*stored["sha256"], "release.json"} == {*Handover.FILES}


def test_pipeline_files(monkeypatch, capsys):
    assert STATUS.read(SAMPLES / "status-1.json").as_json() == {"state": "ok", "reason": None}
    cell = CELL.read(SAMPLES / "cell-1.json")
    assert (cell.settings, cell.scores["quality/edges"]) == ({"rate": 0.25}, 0)
    monkeypatch.setattr(layout, "RESULTS", SAMPLES / "results-1.json")
    assert reporting.finish() == 0
    assert f"{cell.scores['summary/error']:.4g}" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["tigger", "tigger-i", "damnets", "age", "d2g2"])
def test_neural_checkpoints(name, tmp_path):
    stored = tggbench.load_generator(SAMPLES / f"{name}-1.ckpt")
    sample = stored.sample(1)
    assert (stored.name, sample.num_snapshots) == (name, stored.template.num_snapshots)
    # As an earlier release drew it from this checkpoint.
    assert sample.events.tolist() == json.loads((SAMPLES / "neural-samples.json").read_text())[name]
    stored.save(tmp_path / "again.ckpt")
    with np.load(SAMPLES / f"{name}-1.ckpt") as old, np.load(tmp_path / "again.ckpt") as new:
        assert all(np.array_equal(old[key], new[key]) for key in old if key != "header")


def test_analyses_and_memos():
    (row,) = ANALYSIS.read(SAMPLES / "analysis-1.json").rows
    assert (row.step, row.scores["privacy/edge_overlap"]) == (0, 1)
    assert MEMO.read_archive(SAMPLES / "memo-1.npz")[1]["w"].tolist() == [0, 1, 2]


@pytest.mark.parametrize(("stored_as", "name"), [(CELL, "cell"), (ANALYSIS, "analysis")])
def test_a_record_is_written_again_with_nothing_lost_or_added(stored_as, name, tmp_path):
    stored_as.write(tmp_path / "again", stored_as.read(sample := SAMPLES / f"{name}-1.json"))
    assert json.loads((tmp_path / "again").read_text()) == json.loads(sample.read_text())


def test_results_are_written_again_with_nothing_lost(tmp_path):
    tggbench.Results.load(sample := SAMPLES / "results-1.json").save(tmp_path / "again")
    again = json.loads((tmp_path / "again").read_text())
    assert again == {"analyses": []} | json.loads(sample.read_text())
