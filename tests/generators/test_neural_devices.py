"""The networks train wholly on the device that they are given."""

import numpy as np
import pytest
import torch
from torch.utils._pytree import tree_leaves

from tggbench.generators.registry import generator_class
from tggbench.training.learner import Learner

from strategies import random_graph

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
RNG = np.random.default_rng(0)
FEATURES = np.dstack([RNG.normal(size=(8, 20)), RNG.integers(2, size=(8, 20))])
REAL = random_graph(20, 8, 160, features=FEATURES)
STEPWISE = [
    ("age", {"variant": "dense"}),
    ("age", {"variant": "block", "window": 4}),
    ("damnets", {"window": 8}),
]
EVERY = [*STEPWISE, ("d2g2", {}), ("d2g2", {"decoder": "dense", "inference": "full"})]


def fit(name, settings, device):
    kind = generator_class(name)
    return kind(**{**kind.check_settings, **settings}).fit(REAL, device=device)


def devices_in(*values):
    return {leaf.device.type for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)}


@pytest.mark.parametrize(("name", "settings"), EVERY, ids=str)
def test_a_step_reads_no_tensor_from_the_default_device(name, settings, monkeypatch):
    """Stands in for a GPU: with ``meta`` as the default, a tensor made without a device strays."""
    seen = []

    def step(module, batch):
        moved = module.transfer_batch_to_device(batch, torch.device("meta"), 0)
        with torch.device("meta"):
            losses, checks = module.losses(batch), module.validation_losses(batch)
        seen.append((devices_in(moved), devices_in(losses, checks)))
        return losses["loss"]

    monkeypatch.setattr(Learner, "training_step", step)
    fit(name, settings | {"steps": 1}, "cpu")
    assert seen == [({"meta"}, {"cpu"})]


@needs_gpu
@pytest.mark.parametrize("device", ["cuda", "auto"])
@pytest.mark.parametrize(("name", "settings"), EVERY, ids=str)
def test_every_step_is_on_the_gpu(name, settings, device, monkeypatch):
    seen, plain_step = [], Learner.training_step

    def step(module, batch):
        seen.append(devices_in(batch, [*module.parameters(), *module.buffers()]))
        return plain_step(module, batch)

    monkeypatch.setattr(Learner, "training_step", step)
    model = fit(name, settings | {"steps": 4}, device)
    assert seen == [{"cuda"}] * 4
    assert model.sample().num_snapshots == REAL.num_snapshots


@needs_gpu
@pytest.mark.parametrize(("name", "settings"), STEPWISE, ids=str)
def test_without_dropout_the_gpu_follows_the_cpu(name, settings):
    on_cpu, on_gpu = (fit(name, settings | {"dropout": 0}, d).curves for d in ("cpu", "cuda"))
    for curve in ("train/loss", "validation/loss"):
        assert on_gpu[curve] == pytest.approx(on_cpu[curve], rel=1e-3)
