"""The estimates that large graphs get, against exact values; and very long series."""

import json
from contextlib import nullcontext

import networkx as nx
import numpy as np
import pytest

import tggbench
from tggbench import TemporalGraph
from tggbench.cli.main import main
from tggbench.datasets import large_shapes
from tggbench.metrics import steps
from tggbench.metrics.fidelity import density, paths, snapshots, spectrum, temporal
from tggbench.metrics.fidelity.quality import snapshot_statistics

from oracles import DECILES
from strategies import random_graph

SHAPES = {
    "tree": lambda n: nx.barabasi_albert_graph(n, 1, seed=0),
    "sparse": lambda n: nx.gnm_random_graph(n, n, seed=0),  # small components beside a giant one
    "dense": lambda n: nx.gnm_random_graph(n, 4 * n, seed=0),
    "cliques": lambda n: nx.Graph(large_shapes.cliques(n, 1, 2 * n).snapshot(0).tolist()),
}
FROM_PATHS = {"closeness", "diameter", "average_path_length"}


def statistics(snapshot):
    graph = TemporalGraph([(u, v, 0) for u, v in snapshot.edges])
    return snapshot_statistics(graph, DECILES, "active")


@pytest.mark.parametrize("shape", SHAPES)
def test_the_estimated_spectrum_is_near_the_exact_one(monkeypatch, shape):
    snapshot = nx.Graph(SHAPES[shape](1_200).edges)
    expected = np.quantile(nx.normalized_laplacian_spectrum(snapshot), DECILES)
    monkeypatch.setattr(spectrum, "MAX_EXACT", 300)
    found = statistics(snapshot)
    assert found.estimated == {"spectral"}
    errors = np.abs(found["spectral"][0] - expected)
    assert 0 < errors.max() < 0.01
    assert errors[[0, -1]].max() < 1e-3
    assert errors[np.isclose(expected, 1)].max(initial=0) < 1e-12


@pytest.mark.parametrize("shape", SHAPES)
def test_estimated_path_lengths_are_near_the_exact_ones(monkeypatch, shape):
    snapshot = SHAPES[shape](6_000)
    monkeypatch.setattr(density, "_PROBE_ENTRIES", 0)
    monkeypatch.setattr(spectrum, "MAX_EXACT", 300)
    exact = statistics(snapshot)
    monkeypatch.setattr(paths, "MAX_EXACT", 2_000)
    found = statistics(snapshot)
    assert found.estimated - exact.estimated == FROM_PATHS
    assert found["diameter"] == exact["diameter"]
    for name in ("closeness", "average_path_length"):
        assert 0 < np.abs(found[name] / exact[name] - 1).max() < 0.015


def test_estimated_temporal_closeness_is_near_the_exact_one(monkeypatch):
    graph = large_shapes.cliques(20_000, 28, 40_000)
    exact = temporal.closeness(graph)
    monkeypatch.setattr(temporal, "MAX_EXACT", 10_000)
    monkeypatch.setattr(temporal, "SAMPLED_SOURCES", 8_192)
    assert 0 < abs(temporal.closeness(graph) / exact - 1) < 0.05


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(density, "_PROBE_ENTRIES", 0)
    for module in (spectrum, paths, temporal):
        monkeypatch.setattr(module, "MAX_EXACT", 50)
    for module in (paths, temporal):
        monkeypatch.setattr(module, "SAMPLED_SOURCES", 20)


def test_estimates_are_marked_and_seeded(low_limits):
    small, large = random_graph(40, 2, 200), random_graph(90, 2, 400)
    marked = {f"quality/{name}" for name in ("spectral", *FROM_PATHS)}
    marked |= {"temporal/closeness", "summary/error"}

    def result(real, fake, **settings):
        return tggbench.evaluate(real, fake, "quality,temporal", **settings)

    assert not result(small, small).notes
    first, reseeded, copied = (
        result(small, large),
        result(small, large, seed=1),
        result(large, large),
    )
    assert first.notes.keys() == marked
    assert first.notes["quality/spectral"] == (
        "A seeded estimate, as the generated graph has a connected component of over 50 distinct "
        "nodes."
    )
    assert "the original" in result(large, small).notes["temporal/closeness"]
    assert "each graph" in copied.notes["quality/diameter"]
    assert copied.scores["summary/error"] == 0
    changed = {name for name, score in first.scores.items() if score != reseeded.scores[name]}
    assert marked - {"quality/diameter"} <= changed <= marked


def test_a_huge_graph_is_estimated_sooner(monkeypatch):
    graph = random_graph(600, 2, 3_000)
    monkeypatch.setattr(spectrum, "MAX_EXACT_IF_HUGE", 100)
    monkeypatch.setattr(temporal, "SOURCES_IF_HUGE", 300)
    evaluator = tggbench.Evaluator(graph, "quality,temporal")
    assert not evaluator.evaluate(graph).notes
    monkeypatch.setattr(snapshots, "HUGE", graph.num_edges - 1)
    found = evaluator.evaluate(graph)  # against the exact description
    assert found.notes["quality/spectral"].endswith("over 100 distinct nodes.")
    assert found.notes["temporal/closeness"].endswith("over 300 nodes.")
    assert 0 < found.scores["quality/spectral"] < 0.02
    exact = found.values["temporal/closeness"]["original"]
    assert 0 < found.scores["temporal/closeness"] < 0.05 * exact


def test_every_step_on_a_large_graph_shows_its_progress(monkeypatch):
    shown = {}

    def progress(label, total):
        shown[label] = total, (done := [])
        return nullcontext(lambda step, _: done.append(step))

    monkeypatch.setattr(steps, "progress", progress)
    for rows, labels in [(500, 0), (25_000, 3)]:
        graph = random_graph(2_000, 100, rows)
        tggbench.evaluate(graph, graph, "quality,temporal")
        assert len(shown) == labels
    assert shown.pop("Scoring") == (3, [0, 1, 2])
    assert all(
        total > 1 and sorted(done) == [*range(1, total + 1)] for total, done in shown.values()
    )


def test_twins_count_once_towards_the_limit(low_limits):
    for snapshot in (nx.star_graph(200), nx.windmill_graph(4, 30)):
        found = statistics(snapshot)
        assert "spectral" not in found.estimated
        expected = np.quantile(nx.normalized_laplacian_spectrum(snapshot), DECILES)
        assert found["spectral"][0] == pytest.approx(expected, abs=1e-12)


def test_588915_snapshots_of_one_edge():
    # One hub meets two items in turn, for two snapshots each.
    length = 588_915
    times = np.arange(length)
    graph = TemporalGraph(np.column_stack([0 * times, 1 + times // 2 % 2, times]))
    result = tggbench.evaluate(graph, graph, "temporal")
    values = {name: both["original"] for name, both in result.values.items()}
    assert values["temporal/correlation"] == pytest.approx(1 / 3)
    assert values["temporal/closeness"] == pytest.approx(
        (1 + 1 + 1 / 3 + 1 / 3 + 1 / 3 + 1 / 5) / 6
    )
    assert "--bin" in result.reasons["temporal/recurrence"]
    assert tggbench.evaluate(graph, graph, "temporal", band=3).scores["temporal/recurrence"] == 0


def test_a_long_series_through_the_command_line(write, capsys):
    rows = "".join(f"u{t % 50},i{t % 7},{t}\n" for t in range(40_000))
    path = str(write(f"src,dst,t\n{rows}"))

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([*arguments, "--bin", "1", "--json"])
        return ended.value.code, capsys.readouterr()

    assert json.loads(run("describe", path)[1].out)["edges_per_snapshot"] == [1] * 40_000
    status, printed = run("evaluate", path, path)
    assert status == 2
    assert "Make fewer with --bin" in printed.err
