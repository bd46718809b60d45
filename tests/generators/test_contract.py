"""What every generator and control promises."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.generators.battery import run_battery
from tggbench.generators.registry import generator_class, registered

from strategies import graphs, random_graph

every_generator = pytest.mark.parametrize("name", registered())
FEATURES = np.random.default_rng(0).normal(size=(6, 25, 2))
REAL = random_graph(25, 6, 200, features=FEATURES, labels=list("abcde") * 5)
UNVARIED = ("copy", "previous", "shuffle-times", "shuffle-amounts")


class Outsider(tggbench.Generator):
    def _fit(self, graph, seed):
        self.events = graph.events[:1]

    def _sample(self, seed, mode):
        return self.template.with_events(self.events)

    def _state(self):
        return {"events": self.events}

    def _restore(self, state):
        self.events = state["events"]


def tiny(name):
    return tggbench.generator(name, **generator_class(name).check_settings)


@cache
def fitted(name):
    return tiny(name).fit(REAL)


@every_generator
def test_the_shared_battery(name):
    kind = generator_class(name)
    outcomes = {o.check: o for o in run_battery(kind, {}) if o.state != "passed"}
    skipped = ["different seeds give different graphs"] * (name in UNVARIED)
    skipped += ["the search space holds valid settings"] * kind.is_control
    assert {check: o.state for check, o in outcomes.items()} == dict.fromkeys(skipped, "skipped")


@every_generator
def test_a_checkpoint_warns_and_opens_by_itself(name, tmp_path, caplog):
    model = fitted(name)
    model.save(tmp_path / "model.ckpt")
    assert "private data" in caplog.text
    loaded = tggbench.load_generator(tmp_path / "model.ckpt")
    assert (loaded.sample(1), loaded.curves) == (model.sample(1), model.curves)
    if model.keeps_node_ids:
        assert loaded.sample().node_ids == REAL.node_ids
    assert ("validation/loss" in model.curves) == model.has_validation_loss


@pytest.mark.parametrize("name", [n for n in registered() if generator_class(n).uses_gpu])
def test_two_threads_get_the_graph_of_a_fit_made_alone(name):
    alone = fitted(name)
    expected = alone.sample(1)

    def use(_):
        model = tiny(name).fit(REAL)
        return model.curves, model.sample(1), alone.sample(1)

    with ThreadPoolExecutor(2) as threads:
        assert [*threads.map(use, range(2))] == [(alone.curves, expected, expected)] * 2


@every_generator
@settings(max_examples=20)
@given(graphs())
def test_awkward_graphs_work_or_are_refused_clearly(name, graph):
    model = tiny(name)
    try:
        model.fit(graph)
    except InputError:
        assert not model.is_control
        assert (
            len(graph.linked_nodes) < 3
            or not graph.edges_per_snapshot[1:].all()
            or graph.num_snapshots < 2
        )
        assert not model.curves
        return
    for mode in model.modes:
        sample = model.sample(mode=mode)
        assert sample.num_snapshots == graph.num_snapshots
        assert sample.counts.self_loops == sample.counts.merged == 0
        if model.keeps_node_ids:
            assert set(sample.linked_nodes) <= set(graph.linked_nodes)


@every_generator
def test_a_tiny_graph_keeps_its_three_snapshots(name):
    graph = TemporalGraph([(0, 1, 0), (1, 2, 0), (0, 1, 2)])
    assert tiny(name).fit(graph).sample().num_snapshots == 3


@pytest.mark.parametrize("name", [n for n in registered() if generator_class(n).sample_sizes])
def test_a_sample_may_have_another_size(name):
    model = fitted(name)
    for size in model.sample_sizes:
        assert model.sample(**{size: 40}).describe()[size] == 40
        with pytest.raises(InputError, match=f"{size}, not 0"):
            model.sample(**{size: 0})


@pytest.mark.parametrize("name", [n for n in registered() if generator_class(n).uses_gpu])
def test_a_fit_on_the_gpu_samples_anywhere(name, tmp_path):
    if not torch.cuda.is_available():
        with pytest.raises(InputError, match="no CUDA GPU"):
            tiny(name).fit(REAL, device="cuda")
        pytest.skip("needs a GPU")
    model = tiny(name).fit(REAL, device="cuda")
    model.save(tmp_path / "model.ckpt")
    assert tggbench.load_generator(tmp_path / "model.ckpt").sample(1) == model.sample(1)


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
        (
            lambda: tggbench.generator("copy").fit(REAL).sample(nodes=5),
            "original's number of nodes",
        ),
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
