import sys
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from equal_weights import stacked
from hypothesis import given, settings

from tggbench import InputError, TemporalGraph
from tggbench.graph import linked_part
from tggbench.metrics.networks import pyg_cells
from tggbench.metrics.networks.encoder import Encoder
from tggbench.metrics.networks.encoder_inputs import STRUCTURE, Reader
from tggbench.metrics.networks.settings import EncoderSettings, NndrSettings
from tggbench.metrics.privacy.nndr import Nndr
from tggbench.metrics.utility.scorer import Utility
from tggbench.models.pyg_temporal import from_signal, to_signal
from tggbench.training.runtime import seeded

from strategies import graphs, random_graph

needs_library = pytest.mark.skipif(not pyg_cells.is_installed(), reason="needs PyG Temporal")


def test_its_absence_names_the_command_and_spares_the_built_in_cell(monkeypatch):
    monkeypatch.setattr(pyg_cells, "find_spec", lambda name: None)
    Encoder(1, EncoderSettings())
    with pytest.raises(InputError, match="pip install --no-deps torch-geometric-temporal"):
        Encoder(1, EncoderSettings(cell="TGCN"))
    with pytest.raises(InputError, match="not installed"):
        to_signal(TemporalGraph([(0, 1, 0)]))


@needs_library
def test_no_stand_in_is_left_behind():
    pyg_cells.library()
    assert "torch_sparse" not in sys.modules or find_spec("torch_sparse")


@needs_library
@given(graphs())
@settings(max_examples=15)
def test_the_built_in_cell_equals_gconvgru_at_equal_weights(graph):
    graph = linked_part(graph)
    (window,) = Reader(STRUCTURE, graph).series(graph).windows(graph.num_snapshots)
    with seeded(0):
        ours = Encoder(4, EncoderSettings(width=6))
        wrapped = Encoder(4, EncoderSettings(width=6, cell="GConvGRU"))
        theirs = wrapped.cell.step
        for gate in "zrh":
            torch.nn.init.normal_(getattr(theirs, f"conv_x_{gate}").bias)
    ours.cell.load_state_dict(stacked(theirs))

    states = [None]
    for inputs, snapshot in zip(window.inputs(), to_signal(graph), strict=True):
        states.append(theirs(inputs, snapshot.edge_index, H=states[-1]))
    expected, found = torch.stack(states[1:]), ours(window)[0]
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(wrapped(window)[0], expected)
    (expected.sin().sum() + found.sin().sum()).backward()
    gradients = {name: weight.grad for name, weight in ours.cell.named_parameters()}
    torch.testing.assert_close(gradients, stacked(theirs, lambda w: w.grad), atol=1e-4, rtol=1e-4)


@needs_library
@pytest.mark.parametrize("cell", ["GConvGRU", "TGCN", "GConvLSTM"])
def test_each_cell_trains_carries_its_state_and_embeds(cell):
    events = random_graph(12, 7, 120).events
    graph = TemporalGraph(events[events[:, 2] != 2])
    chosen = EncoderSettings(cell=cell, width=4, truncation=2, steps=3)
    encoder, series = Encoder(4, chosen), Reader(STRUCTURE, graph).series(graph)
    in_parts = torch.cat([hidden for _, hidden in encoder.unroll(series)])
    torch.testing.assert_close(in_parts, encoder(series.windows(7)[0])[0])

    values = Utility(graph, chosen).score(graph).values["utility/link_auc"]
    assert values["generated"] == values["original"] is not None
    nndr = Nndr(graph, chosen, NndrSettings())
    assert nndr.score(graph).scores["privacy/nndr_dtw"] == 0
    assert nndr.score(random_graph(12, 7, 120, seed=1)).scores["privacy/nndr_dtw"] > 0.5


@needs_library
@given(graphs())
@settings(max_examples=20)
def test_a_signal_keeps_empty_snapshots_and_unlinked_nodes(graph):
    signal = to_signal(graph)
    assert [snapshot.num_nodes for snapshot in signal] == [graph.num_nodes] * graph.num_snapshots
    assert from_signal(signal) == graph


@needs_library
def test_features_and_labels_travel_both_ways():
    features = np.arange(12.0).reshape(2, 3, 2)
    graph = TemporalGraph([(0, 2, 1)], node_ids="abc", features=features, labels=["y", None, "x"])
    last = to_signal(graph)[1]
    assert last.edge_index.tolist() == [[0, 2], [2, 0]]
    assert (last.x.tolist(), last.y.tolist()) == (features[1].tolist(), [1, -1, 0])
    assert from_signal(to_signal(graph)).labels == ("1", None, "0")
    assert from_signal(to_signal(graph), node_ids="abc", labels=graph.labels) == graph


@needs_library
def test_a_foreign_signal_is_made_simple_and_a_broken_one_refused():
    signal = pyg_cells.library().DynamicGraphTemporalSignal
    arcs, nothing = [np.array([[0, 1, 2], [1, 0, 2]]), None], [None, None]
    graph = from_signal(signal(arcs, nothing, [np.ones(4)] * 2, [np.zeros(4)] * 2))
    assert (graph.events.tolist(), graph.features.shape) == ([[0, 1, 0]], (2, 4, 1))
    assert (graph.counts.self_loops, graph.counts.merged, graph.labels) == (1, 1, None)
    with pytest.raises(InputError, match="one shape"):
        from_signal(signal(arcs, nothing, [np.ones((4, 1)), None], nothing))
    with pytest.raises(InputError, match="2 x E"):
        from_signal(signal([arcs[0].T, None], nothing, nothing, nothing))
    with pytest.raises(InputError, match="not a list"):
        from_signal(arcs)
