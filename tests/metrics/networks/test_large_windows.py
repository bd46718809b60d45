"""The routes for large graphs against the plain one, on small graphs."""

from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given, settings

from tggbench.graph import linked_part
from tggbench.metrics.networks import cells, encoder, link
from tggbench.metrics.networks.encoder_inputs import STRUCTURE, Inputs, Reader
from tggbench.metrics.networks.focus import Focus
from tggbench.metrics.networks.link import LinkPredictor
from tggbench.metrics.networks.recording import Recording
from tggbench.metrics.networks.settings import EncoderSettings
from tggbench.training.runtime import seeded

from strategies import graphs, random_graph

SMALL = EncoderSettings(width=5, truncation=3, batch_size=4)
FEATURES = np.random.default_rng(0).normal(size=(10, 80, 2))
SPARSE = linked_part(random_graph(80, 10, 90, features=FEATURES))
SERIES = Reader(Inputs(structure=True, features=True), SPARSE).series(SPARSE)


def as_if_large(work):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoder, "_NODES_FOR_A_FOCUS", 0)
        patch.setattr(cells, "_ROWS_IN_CACHE", 7)
        return work()


def with_biases(kind, *arguments, **options):
    """Without biases, an isolated node would stay at 0 whatever the code did."""
    with seeded(0):
        module = kind(*arguments, **options)
        for weight in module.parameters():
            torch.nn.init.normal_(weight, std=0.4)
    return module


def states(network, series, fixed=None):
    return torch.cat([hidden for _, hidden in network.unroll(series, fixed=fixed)])


@given(graphs())
@settings(max_examples=20)
def test_a_focus_changes_no_state(graph):
    graph = linked_part(graph)
    work = partial(
        states, with_biases(encoder.Encoder, 4, SMALL), Reader(STRUCTURE, graph).series(graph)
    )
    torch.testing.assert_close(as_if_large(work), work())


def test_isolated_nodes_still_read_features_and_labels():
    network = with_biases(encoder.Encoder, SERIES.num_inputs + 3, SMALL).double()
    work = partial(states, network, SERIES, torch.eye(3)[np.arange(SPARSE.num_nodes) % 3])
    torch.testing.assert_close(as_if_large(work), work(), rtol=0, atol=1e-12)


def losses_and_gradients(**options):
    """Of the steps of over one pass."""
    predictor = with_biases(LinkPredictor, SERIES.num_inputs, SMALL, **options)
    batches, _ = predictor.batches(SERIES, np.random.default_rng(0))
    losses = torch.stack([predictor.losses(next(batches))["loss"] for _ in range(5)])
    losses.sum().backward()
    return losses, {name: weight.grad for name, weight in predictor.named_parameters()}


@pytest.mark.parametrize("reconstruction", [0, 1])
def test_a_focus_changes_no_loss_and_no_gradient(reconstruction):
    work = partial(losses_and_gradients, reconstruction=reconstruction)
    torch.testing.assert_close(as_if_large(work), work())


def test_a_fresh_recording_changes_no_loss_and_only_the_cells_gradient():
    (losses, gradients), (expected, exact) = (
        losses_and_gradients(replays=r) for r in (True, False)
    )
    torch.testing.assert_close(losses, expected)
    for name, gradient in gradients.items():
        assert torch.allclose(gradient, exact[name], atol=1e-5) == name.startswith("decoder")
        assert torch.cosine_similarity(gradient.flatten(), exact[name].flatten(), 0) > 0.8


def test_each_window_is_recorded_again_when_its_recording_is_old(monkeypatch):
    made = []

    def record(network, window, state):
        made.append((predictor.global_step, window.start))
        return Recording(network, window, state)

    monkeypatch.setattr(link, "Recording", record)
    chosen = EncoderSettings(width=5, truncation=5, steps=9, check_every=4)
    predictor = LinkPredictor(SERIES.num_inputs, chosen, replays=True)
    predictor.fit(SERIES, np.random.default_rng(0), "cpu")
    assert made == [(0, 0), (1, 4), (4, 0), (5, 4), (8, 0)]


def test_a_sample_of_nodes_estimates_their_mean_without_bias():
    window, values = SERIES.windows(3)[0], torch.arange(float(SPARSE.num_nodes))
    with seeded(0):
        focuses = [Focus(window, torch.arange(10), sample=30) for _ in range(300)]
    assert max(len(focus.nodes) for focus in focuses) <= 40
    estimates = torch.stack([values[focus.nodes] @ focus.shares for focus in focuses])
    assert estimates.mean().item() == pytest.approx(values.mean().item(), rel=0.02)


def test_windows_follow_the_encoder_to_its_device():
    """torch's ``meta`` device has shapes but no values, so it needs no GPU."""
    network = encoder.Encoder(SERIES.num_inputs + 1, SMALL).to("meta")
    found = states(network, SERIES, torch.ones(SPARSE.num_nodes, 1))
    assert (found.device.type, found.shape) == ("meta", (10, SPARSE.num_nodes, 5))
