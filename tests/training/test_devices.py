"""Each network on a pretend GPU, and the record of the device."""

import numpy as np
import pytest
import torch
from pretend_gpu import GPU, WrongDeviceError, pretend_gpu
from pytorch_lightning import Trainer
from tiny import NEURAL, REAL, plain, tiny

import tggbench
from tggbench.analyses.fitting import Fit
from tggbench.generators.d2g2.latents import Gaussian
from tggbench.metrics.networks import encoder, link, pyg_cells
from tggbench.training import runtime
from tggbench.training.learner import Learner

FAKE = tggbench.generator("rewire").fit(REAL).sample()
BRIEF = {"steps": 2, "check_every": 1, "width": 4, "truncation": 4}
VARIANTS = [
    ("age", {"variant": "dense"}),
    ("age", {"variant": "block", "window": 4}),
    ("damnets", {"window": 8, "steps": 2}),
    ("d2g2", {"decoder": "dense", "inference": "full", "steps": 2}),
    ("tigger", {"node_choice": "two-level"}),
]


@pytest.fixture
def places(monkeypatch):
    """Where the weights of each kind of module were at its steps."""
    seen, count = {}, Learner.on_train_batch_end

    def note(module, *_, **__):
        seen.setdefault(type(module).__name__, set()).update(w.device for w in module.parameters())
        count(module)

    monkeypatch.setattr(Learner, "on_train_batch_end", note)
    return seen


def test_the_pretend_gpu_keeps_the_rules_of_cuda():
    with pretend_gpu():
        here, there = torch.arange(3), torch.arange(3, device="cuda")
        assert {t.device for t in (there[here], there * here[1], here.to(there))} == {GPU}
        assert (here.device.type, there.cpu().numpy().tolist()) == ("cpu", [0, 1, 2])
        for refused in (
            lambda: here + there,
            lambda: here[there],
            lambda: there.index_select(0, here),
            lambda: torch.cat([there, here]),
            lambda: torch.zeros(()).add_(there[0]),
            lambda: np.asarray(there.float()[1:]),
            lambda: torch.nn.Linear(3, 1)(there.float()),
        ):
            with pytest.raises(WrongDeviceError):
                refused()


@pytest.mark.parametrize(("name", "settings"), [*((n, {}) for n in NEURAL), *VARIANTS], ids=str)
def test_a_generator_trains_on_the_gpu_as_on_the_cpu(name, settings, places):
    with pretend_gpu() as gpu:
        fit = Fit(tiny(name, **settings), REAL, 0, "auto")
        assert list(places.values()) == [{GPU}] * (3 if name == "tigger-i" else 1)
        gpu.calls.clear()
        sample, result = fit.sample(0, "full")
    assert (result.fit_device, gpu.calls) == ("cuda", {})
    on_cpu = tiny(name, **settings).fit(REAL, device="cpu") if settings else plain(name)
    assert (sample, fit.model.curves) == (on_cpu.sample(0), on_cpu.curves)


@pytest.mark.parametrize(
    ("metrics", "settings", "is_large"),
    [
        ("utility,nndr", {"nndr": {"task": "node"}}, False),
        ("utility,nndr", {}, True),
        ("nndr", {"encoder": BRIEF | {"cell": "GConvGRU"}}, False),
    ],
    ids=str,
)
def test_scores_on_the_gpu_are_those_on_the_cpu(metrics, settings, is_large, places, monkeypatch):
    if "encoder" in settings and not pyg_cells.is_installed():
        pytest.skip("needs PyG Temporal")
    if is_large:
        monkeypatch.setattr(encoder, "_NODES_FOR_A_FOCUS", 0)
        for module in ("privacy.embedder", "utility.link_forecasting"):
            monkeypatch.setattr(f"tggbench.metrics.{module}.replays", lambda *_: True)
        for name in ("gains_by_shortlist", "is_large"):
            monkeypatch.setattr(f"tggbench.metrics.privacy.nndr.{name}", lambda *_: True)

    def scored(device):
        given = {"encoder": BRIEF} | settings
        return tggbench.Evaluator(REAL, metrics, device=device, **given).result(FAKE)

    with pretend_gpu():
        on_gpu = scored("auto")
        assert set().union(*places.values()) == {GPU}
    on_cpu = scored("cpu")
    assert (on_gpu.scoring_device, on_cpu.scoring_device) == ("cuda", "cpu")
    assert on_gpu.scores == pytest.approx(on_cpu.scores, abs=1e-6)
    assert on_gpu.scores["privacy/nndr_dtw"] is not None


def test_the_kernel_is_said_to_use_the_gpu_only_if_it_does(monkeypatch):
    with pretend_gpu():
        small = tggbench.Evaluator(REAL, "kernel", device="cuda").result(FAKE)
        monkeypatch.setattr("tggbench.kernel.gram._PAIRS_FOR_A_GPU", 0)
        large = tggbench.Evaluator(REAL, "kernel", device="cuda").result(FAKE)
    assert (small.scoring_device, large.scoring_device) == ("cpu", "cuda")
    assert large.scores == pytest.approx(small.scores, abs=1e-6)


def test_a_tensor_left_behind_in_training_is_caught(monkeypatch):
    def sample(self):
        return self.mean + torch.randn(self.mean.shape) * (self.log_variance / 2).exp()

    monkeypatch.setattr(Gaussian, "sample", sample)
    tiny("d2g2", steps=1).fit(REAL, device="cpu")
    with pretend_gpu(), pytest.raises(WrongDeviceError, match="mul"):
        tiny("d2g2").fit(REAL, device="cuda")


def test_a_tensor_left_behind_in_scoring_is_caught(monkeypatch):
    logits = link.LinkPredictor.logits

    def forgetful(self, hidden, rows):
        return logits(self, hidden, rows if torch.is_grad_enabled() else rows.cpu())

    monkeypatch.setattr(link.LinkPredictor, "logits", forgetful)
    with pretend_gpu(), pytest.raises(WrongDeviceError, match="index_select"):
        tggbench.evaluate(REAL, FAKE, "utility", encoder=BRIEF)


def test_a_gpu_that_fails_the_probe_is_passed_over_or_refused(monkeypatch, caplog):
    def fail(*_):
        raise RuntimeError("CUDA error: no kernel image is available.\nMore on debugging.")

    runtime._say_that_auto_falls_back.cache_clear()
    with pretend_gpu():
        with monkeypatch.context() as patch:
            patch.setattr(torch.Tensor, "__matmul__", fail)
            assert runtime.resolve_device("auto") == "cpu"
        assert tiny("tigger").fit(REAL).fit_device == "cpu"
        with pytest.raises(tggbench.InputError, match="fails a small test: CUDA error"):
            tiny("tigger").fit(REAL, device="cuda")
    assert caplog.messages == [
        "The GPU fails a small test, so the CPU is used: CUDA error: no kernel image is available."
    ]


@pytest.mark.filterwarnings("ignore")
def test_a_trainer_on_another_device_than_the_fit_is_refused():
    def on_cpu(module, batches):
        Trainer(accelerator="cpu", logger=False, enable_checkpointing=False).fit(module, batches)

    with pretend_gpu(), pytest.raises(tggbench.InputError, match="The Trainer is on cpu"):
        tiny("tigger").fit(REAL, train_with=on_cpu)


def test_results_and_checkpoints_say_where_they_were_made(tmp_path):
    with pretend_gpu():
        results = tggbench.compare(REAL, [tiny("tigger")], metrics="quality", fits=1)
        tiny("tigger").fit(REAL).save(tmp_path / "fit")
    results.save(tmp_path / "results")
    stored = tggbench.Results.load(tmp_path / "results")
    assert {(r.control, r.fit_device, r.scoring_device) for r in stored} == {
        (False, "cuda", "cpu"),
        (True, "cpu", "cpu"),
    }
    assert tggbench.load_generator(tmp_path / "fit").fit_device == "cuda"
