import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings

from tggbench import TemporalGraph
from tggbench.graph import linked_part
from tggbench.metrics.networks.encoder import Encoder
from tggbench.metrics.networks.encoder_inputs import (
    STRUCTURE,
    Inputs,
    Reader,
    structural_features,
)
from tggbench.metrics.networks.link import LinkPredictor
from tggbench.metrics.networks.node import NodeClassifier
from tggbench.metrics.networks.series import Vertices
from tggbench.metrics.networks.settings import EncoderSettings
from tggbench.training.runtime import seeded

from strategies import graphs, random_graph

SMALL = EncoderSettings(width=5, truncation=3)


def series_of(graph):
    linked = linked_part(graph)
    return Reader(STRUCTURE, linked).series(linked)


def test_settings_import_without_torch():
    code = "import sys, tggbench.metrics.networks.settings; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@given(graphs())
@settings(max_examples=30)
def test_structural_features_match_networkx(graph):
    expected = []
    for t in range(graph.num_snapshots):
        snapshot = nx.Graph(graph.snapshot(t).tolist())
        nodes = sorted(snapshot)
        if nodes:
            adjacency = nx.to_numpy_array(snapshot, nodes)
            walk = adjacency / adjacency.sum(axis=1, keepdims=True)
            for node, back in zip(nodes, np.diag(walk @ walk), strict=True):
                degree, clustering = snapshot.degree[node], nx.clustering(snapshot, node)
                expected.append([np.log(degree), clustering, np.log(back)])
    np.testing.assert_allclose(structural_features(Vertices.of(graph)), expected, atol=1e-12)


def dense_states(cell, inputs, graph):
    def conv(gates, x, h, laplacian):
        given = torch.cat([x, laplacian @ x, torch.ones(len(x), 1)], dim=1)
        return given @ gates.given + h @ gates.own + laplacian @ h @ gates.near

    h, states = torch.zeros(graph.num_nodes, SMALL.width), []
    for t, x in enumerate(inputs):
        adjacency = torch.zeros(graph.num_nodes, graph.num_nodes)
        for u, v in graph.snapshot(t).tolist():
            adjacency[u, v] = adjacency[v, u] = 1
        scale = adjacency.sum(dim=1).clamp(min=1) ** -0.5
        laplacian = -scale[:, None] * adjacency * scale
        z, r = torch.sigmoid(conv(cell.update_and_reset, x, h, laplacian)).chunk(2, dim=1)
        h = z * h + (1 - z) * torch.tanh(conv(cell.candidate, x, r * h, laplacian))
        states.append(h)
    return torch.stack(states)


@given(graphs())
@settings(max_examples=30)
def test_states_and_gradients_match_the_dense_equations(graph):
    series = series_of(graph)
    with seeded(0):
        encoder = Encoder(series.num_inputs, SMALL)
    (whole,) = series.windows(graph.num_snapshots)
    ours, expected = encoder(whole)[0], dense_states(encoder.cell, whole.inputs(), series.graph)
    torch.testing.assert_close(ours, expected)
    torch.testing.assert_close(
        torch.cat([hidden for _, hidden in encoder.unroll(series)]), expected
    )
    gradients = [torch.autograd.grad(h.sin().sum(), encoder.parameters()) for h in (ours, expected)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def saved_bytes(module, batches):
    """The most that autograd keeps for any of the batches."""
    sizes = []

    def count(tensor):
        sizes[-1] += tensor.nbytes
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(count, lambda tensor: tensor):
        for batch in batches:
            sizes.append(0)
            # This would raise if the gradient reached into a batch that is already freed.
            module.losses(batch)["loss"].backward()
    return max(sizes)


@pytest.mark.parametrize("task", ["link", "node"])
def test_memory_of_a_step_is_flat_in_the_number_of_snapshots(task):
    def peak(snapshots, truncation):
        ring = [(u, (u + 1 + t % 3) % 12, t) for t in range(snapshots) for u in range(12)]
        series, rng = series_of(TemporalGraph(ring)), np.random.default_rng(0)
        chosen = EncoderSettings(width=5, truncation=truncation)
        if task == "link":
            module = LinkPredictor(series.num_inputs, chosen)
            batches, _ = module.batches(series, rng)
        else:
            module = NodeClassifier(series.num_inputs, 2, chosen)
            batches, _ = module.batches(series, np.arange(12) % 2, rng)
        return saved_bytes(module, [next(batches) for _ in range(snapshots // truncation + 2)])

    assert peak(60, truncation=3) == peak(12, truncation=3)
    assert peak(60, truncation=30) > 5 * peak(12, truncation=3)


def test_a_forecast_depends_on_earlier_snapshots_alone():
    features = np.random.default_rng(0).normal(size=(9, 12, 2))
    graph = random_graph(12, 9, 200, features=features)
    other = random_graph(12, 9, 300, seed=1)
    reader = Reader(Inputs(structure=True, features=True), graph)
    with seeded(0):
        predictor = LinkPredictor(reader.series(graph).num_inputs, SMALL)

    def given_and_forecast(changed, t):
        """With snapshot ``changed`` replaced: the inputs before t, and the logits for t."""
        events = np.vstack(
            [
                graph.events[graph.events[:, 2] != changed],
                other.events[other.events[:, 2] == changed],
            ]
        )
        shifted = features + (np.arange(9) == changed)[:, None, None]
        series = reader.series(graph.with_events(events, features=shifted))
        pairs = np.array([(u, v, time) for time in (t, 8) for u in range(12) for v in range(u)])
        inputs = torch.cat([window.inputs() for window in series.windows(3)])
        return inputs[:t], predictor.forecast(series, pairs)[:66]

    for t in range(1, 9):
        inputs, logits = given_and_forecast(None, t)
        changed_inputs, changed_logits = given_and_forecast(t, t)
        assert torch.equal(inputs, changed_inputs)
        assert np.array_equal(logits, changed_logits)
        assert not np.allclose(logits, given_and_forecast(t - 1, t)[1])


def test_training_and_validation_forecast_as_the_test_does():
    """The same pairs give the same loss, through empty stretches and across passes."""
    events = random_graph(12, 20, 400).events
    series = series_of(TemporalGraph(events[~np.isin(events[:, 2], [1, 2, 3, 4, 9, 10, 11, 12])]))
    with seeded(0):
        predictor = LinkPredictor(series.num_inputs, SMALL)
    batches, validation = predictor.batches(series, np.random.default_rng(0), holdout=0.3)
    edges = set(map(tuple, series.graph.events.tolist()))

    def check(batch):
        times, ends = np.divmod(batch.rows.numpy(), 12)
        pairs = np.column_stack([np.sort(ends), times[:, 0] + batch.window.start + 1])
        is_edge = np.array([tuple(pair) in edges for pair in pairs.tolist()])
        assert is_edge.tolist() == [True] * (len(pairs) // 2) + [False] * (len(pairs) // 2)
        loss = np.logaddexp(0, predictor.forecast(series, pairs) * np.where(is_edge, -1, 1)).mean()
        assert predictor.losses(batch)["loss"].item() == pytest.approx(loss, abs=1e-6)
        return set(pairs[:, 2].tolist())

    trained, validated = set(), set()
    for _ in range(9):
        predictor.train()
        trained |= check(next(batches))
        predictor.eval()
        validated = validated.union(*map(check, validation))
    assert (sorted(trained), sorted(validated)) == ([5, 6, 7, 8, 13, 14, 15, 16], [17, 18, 19])


def test_the_classifier_is_never_shown_a_label_that_it_is_asked_for():
    series = series_of(random_graph(30, 5, 300))
    classes = np.where(np.arange(30) < 20, np.arange(30) % 2, -1)
    classifier = NodeClassifier(series.num_inputs, 2, SMALL)
    batches, validation = classifier.batches(series, classes, np.random.default_rng(0), 0.2)
    held = validation[0].asked.tolist()
    assert (len(held), validation[0].shown[held].any()) == (4, False)
    subsets = set()
    for _ in range(6):
        batch = next(batches)
        shown = batch.shown.any(dim=1).nonzero().flatten().tolist()
        assert sorted(shown + batch.asked.tolist() + held) == list(range(20))
        assert batch.shown[shown].argmax(dim=1).tolist() == classes[shown].tolist()
        subsets.add(tuple(shown))
    assert len(subsets) == 3  # one for each pass of two windows
