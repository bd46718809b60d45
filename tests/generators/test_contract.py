"""What every generator and control promises."""

import numpy as np
import pytest
from hypothesis import given, settings

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.generators.registry import generator_class, registered

from strategies import graphs, random_graph

every_generator = pytest.mark.parametrize("name", registered())
FEATURES = np.random.default_rng(0).normal(size=(6, 25, 2))
REAL = random_graph(25, 6, 200, features=FEATURES, labels=list("abcde") * 5)


class Outsider(tggbench.Generator):
    def _fit(self, graph, seed):
        self.events = graph.events[:1]

    def _sample(self, seed, mode):
        return self.template.with_events(self.events)

    def _state(self):
        return {"events": self.events}

    def _restore(self, state):
        self.events = state["events"]


@every_generator
def test_seeds_refits_and_checkpoints(name, tmp_path, caplog):
    model = tggbench.generator(name).fit(REAL)
    first, other = model.sample(1), model.sample(2)
    assert model.sample(1) == first
    assert (first == other) == (name in ("copy", "previous"))
    assert (first.node_ids, first.num_snapshots) == (REAL.node_ids, REAL.num_snapshots)
    assert (first.features is not None) == model.makes_features

    model.save(tmp_path / "model.ckpt")
    assert "private data" in caplog.text
    assert tggbench.load_generator(tmp_path / "model.ckpt").sample(1) == first
    assert model.fit(random_graph(9, 2, 20)).fit(REAL).sample(1) == first


@every_generator
@settings(max_examples=40)
@given(graphs())
def test_awkward_graphs_work_or_are_refused_clearly(name, graph):
    model = tggbench.generator(name)
    if name == "dymond" and len(graph.linked_nodes) < 3:
        with pytest.raises(InputError, match="triples"):
            model.fit(graph)
        return
    sample = model.fit(graph).sample()
    assert sample.num_snapshots == graph.num_snapshots
    assert sample.counts.self_loops == 0
    assert set(sample.linked_nodes) <= set(graph.linked_nodes)


@every_generator
def test_a_tiny_graph_keeps_its_three_snapshots(name):
    tiny = TemporalGraph([(0, 1, 0), (1, 2, 0), (0, 1, 2)])
    assert tggbench.generator(name).fit(tiny).sample().num_snapshots == 3


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: tggbench.generator("dimond"), "Did you mean 'dymond'"),
        (lambda: tggbench.generator("no.such:Class"), "Cannot import"),
        (lambda: tggbench.generator("pathlib:Path"), "not a subclass"),
        (lambda: tggbench.generator("rewire", rte=1), "Did you mean 'rate'"),
        (lambda: tggbench.generator("rewire", rate=2), "rate.*not 2"),
        (lambda: tggbench.generator("copy").sample(), "Call fit"),
        (lambda: tggbench.generator("copy").fit("collegemsg"), "use load"),
        (lambda: tggbench.generator("copy").fit(TemporalGraph([])), "no edges"),
        (lambda: tggbench.generator("copy").fit(REAL, device="gpu"), "cuda"),
        (lambda: tggbench.generator("copy").fit(REAL).sample(-1), "seed"),
        (lambda: tggbench.generator("copy").fit(REAL).sample(mode="one-step"), "Use: full"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_a_checkpoint_cannot_choose_code_to_import(tmp_path):
    address = f"{__name__}:Outsider"
    tggbench.generator(address).fit(REAL).save(tmp_path / "model.ckpt")
    with pytest.raises(InputError, match="if you trust it"):
        tggbench.load_generator(tmp_path / "model.ckpt")
    with pytest.raises(InputError, match="not of 'copy'"):
        tggbench.load_generator(tmp_path / "model.ckpt", "copy")
    assert tggbench.load_generator(tmp_path / "model.ckpt", address).sample().num_edges == 1


def test_entry_points_add_names_but_replace_none(tmp_path, monkeypatch):
    package = tmp_path / "outsider-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: outsider\nVersion: 1.0\n")
    points = "".join(f"{name} = {__name__}:Outsider\n" for name in ("outsider", "copy"))
    (package / "entry_points.txt").write_text(f"[tggbench.generators]\n{points}")
    monkeypatch.syspath_prepend(tmp_path)
    assert generator_class("outsider") is Outsider
    assert generator_class("copy").is_control
