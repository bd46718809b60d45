from itertools import repeat

import pytest
import torch

from tggbench import InputError, evaluate
from tggbench.training.learner import Learner, train
from tggbench.training.listening import listening
from tggbench.training.memory import require_memory
from tggbench.training.runtime import count_weights, seeded

from strategies import random_graph


class Walker(Learner):
    """Its one weight rises by 1 at each step, and validation wants it at the batch's value."""

    def __init__(self, breaks_at=None):
        super().__init__()
        self.position, self.breaks_at = torch.nn.Parameter(torch.zeros(())), breaks_at

    def losses(self, batch):
        broken = self.position.item() == self.breaks_at
        return {"loss": self.position * (torch.nan if broken else -1)}

    def validation_losses(self, batch):
        return {"loss": (self.position - batch).abs()}

    def batch_weight(self, batch):
        return float(batch)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=1)


def walk(module, **options):
    return train(module, repeat(torch.ones(())), check_every=2, device="cpu", label="it", **options)


def test_curves_are_weighted_means_and_include_the_last_steps():
    curves = walk(Walker(), steps=5, validation=torch.tensor([10.0, 30.0]).unbind())
    assert curves == {
        "step": [2, 4, 5],
        "train/loss": [-0.5, -2.5, -4],
        "validation/loss": [23, 21, 20],
    }


def test_early_stopping_keeps_the_best_weights_and_tells_a_listener():
    module, heard = Walker(), []
    with listening(lambda *report: heard.append(report)):
        walk(module, steps=100, validation=[torch.tensor(4.0)], patience=2)
    assert heard == [(0, 2), (1, 0), (2, 2), (3, 4)]
    assert (module.position.item(), module.training) == (4, False)


def test_no_steps_leave_the_weights_alone():
    module = Walker()
    assert (walk(module, steps=0), module.position.item()) == ({}, 0)


def test_a_loss_that_turns_nan_stops_the_fit():
    with pytest.raises(InputError, match=r"it diverged: the loss .* by step 4\. Lower"):
        walk(Walker(breaks_at=3), steps=10)


def test_a_terminal_gets_a_progress_bar_on_stderr(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    walk(Walker(), steps=5)
    printed = capsys.readouterr()
    assert (printed.out, "5/5" in printed.err) == ("", True)


def test_seeding_leaves_the_callers_state_alone():
    before = torch.get_rng_state()
    draws = []
    for seed in (2**70, 2**70, 1):
        with seeded(seed):
            draws.append(torch.rand(()).item())
    assert draws[0] == draws[1] != draws[2]
    assert torch.equal(torch.get_rng_state(), before)
    assert not torch.are_deterministic_algorithms_enabled()


def test_a_network_too_large_to_hold_is_measured_and_refused():
    weights = count_weights(lambda: torch.nn.Linear(10**8, 10**7, bias=False))
    with pytest.raises(InputError, match=r"It needs about 4,000,000.0 GB .* Shrink it"):
        require_memory(4 * weights, "It", "Shrink it.")


def test_a_measuring_network_that_cannot_be_trained_costs_no_other_score(monkeypatch):
    monkeypatch.setattr("tggbench.training.memory._host_bytes", lambda: 1000)
    graph = random_graph(20, 6, 150)
    result = evaluate(graph, graph, "quality,utility,nndr")
    assert result.scores["quality/degree"] == 0
    assert all("memory" in result.reasons[n] for n in ("utility/link_auc", "privacy/nndr_dtw"))
