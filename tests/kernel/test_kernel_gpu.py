"""The torch tiles against the compiled ones: on the CPU, and on a GPU where there is one."""

import numpy as np
import pytest
import torch
from plain_kernel import random_events

from tggbench import InputError, TemporalGraph
from tggbench.kernel import TempG3NTK, forecast, gpu, gram
from tggbench.metrics.fidelity.mmd import Mmd

from strategies import random_graph

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
GRAPHS = [random_events(np.random.default_rng(size), events=size) for size in range(20)]


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def torch_calls(request, monkeypatch):
    """Sends what asks for a GPU to torch on this device, and lists the calls."""
    calls, sum_tiles = [], gpu.sum_tiles

    def on_device(first, second, settings, device):
        calls.append(device)
        return sum_tiles(first, second, settings, request.param)

    monkeypatch.setattr(gpu, "sum_tiles", on_device)
    monkeypatch.setattr(gpu, "_TILE", 32)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr("tggbench.training.runtime._gpu_fault", lambda: None)
    return calls


@pytest.mark.parametrize(
    "options",
    [{}, {"layers": 3, "skip": True, "jumping_knowledge": True}, {"landmarks": 20}],
)
def test_torch_gives_the_same_kernel(torch_calls, monkeypatch, options):
    monkeypatch.setattr(gram, "_PAIRS_FOR_A_GPU", 0)
    expected = TempG3NTK(**options, device="cpu").fit_transform(GRAPHS)
    kernel = TempG3NTK(**options, device="cuda")
    assert kernel.fit_transform(GRAPHS) == pytest.approx(expected, rel=1e-9)
    assert kernel.transform(GRAPHS[:7]) == pytest.approx(expected[:7], rel=1e-9)
    assert torch_calls == ["cuda", "cuda"]


@pytest.mark.parametrize("device", ["auto", "cuda"])
def test_a_gpu_is_taken_for_large_work_only(torch_calls, monkeypatch, device):
    real, fake = random_graph(20, 8, 99), random_graph(20, 8, 50)
    expected = Mmd(real, device=device).score(fake).scores
    assert not torch_calls
    monkeypatch.setattr(gram, "_PAIRS_FOR_A_GPU", 1)
    assert Mmd(real, device=device).score(fake).scores == pytest.approx(expected, abs=1e-8)
    assert torch_calls


def test_torch_gives_the_same_forecast(torch_calls, monkeypatch):
    events = random_graph(12, 20, 400).events
    graph = TemporalGraph(events, weights=np.random.default_rng(0).random(len(events)))
    monkeypatch.setattr(gram, "_PAIRS_FOR_A_GPU", 0)
    expected = forecast(graph, device="cpu", recent=5, layers=2)["ndcg"]
    assert not torch_calls
    found = forecast(graph, device="cuda", recent=5, layers=2)
    assert (found["ndcg"], found["device"]) == (pytest.approx(expected), "cuda")
    assert torch_calls


def test_asking_for_an_absent_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="no CUDA GPU"):
        TempG3NTK(device="cuda").fit(GRAPHS)
