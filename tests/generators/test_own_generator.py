"""A plain class with fit and sample, and the faults that the battery must notice in one."""

import random
import re

import numpy as np
import pytest
import torch

import tggbench
from tggbench import InputError
from tggbench.generators.adapter import adapt
from tggbench.generators.battery import run_battery

from strategies import random_graph


class Thinning:
    def __init__(self, keep=0.5):
        self.keep = keep

    def fit(self, graph):
        self.events = graph.events

    def sample(self, seed):
        return self.events[np.random.default_rng(seed).random(len(self.events)) < self.keep]

    def get_state(self):
        return {"events": self.events}

    def set_state(self, state):
        self.events = state["events"]


class Unseeded(Thinning):
    draws = np.random.default_rng(0)

    def sample(self):
        return super().sample(self.draws.integers(1 << 30))


class Constant(Thinning):
    def sample(self, seed):
        return super().sample(0)


class Repeating(Thinning):
    def sample(self, seed):
        return np.repeat(super().sample(seed), 2, axis=0)


class Forgetful(Thinning):
    def set_state(self, state):
        self.events = state["events"][1:]


class Fragile(Thinning):
    def fit(self, graph):
        super().fit(graph)
        self.second = graph.events[1]


class Vandal(Thinning):
    def fit(self, graph):
        super().fit(graph)
        if graph.features is not None:
            graph.features.flags.writeable = True
            graph.features[0] = 0


class Short(Thinning):
    def sample(self, seed):
        events = super().sample(seed)
        return tggbench.TemporalGraph(events[events[:, 2] == 0])


class Wordy(Thinning):
    def sample(self, seed):
        return "a graph"


class Mistuned(Thinning):
    search_space = {"kept": (0.1, 0.9)}  # noqa: RUF012


class Seeding(Thinning):
    """Repeatable, at its caller's cost."""

    def __init__(self, library="random"):
        super().__init__()
        self.library = library

    def sample(self, seed):
        seeders = {"random": random.seed, "NumPy": np.random.seed, "torch": torch.manual_seed}
        seeders[self.library](seed)
        return super().sample(seed)


def failures(plain):
    return {o.check: o.reason for o in run_battery(adapt(plain), {}) if o.state == "failed"}


def test_a_plain_class_takes_settings_and_is_saved(tmp_path):
    address, real = f"{__name__}:Thinning", random_graph(20, 4, 100)
    assert not failures(Thinning)
    model = tggbench.generator(address, keep=1).fit(real)
    assert model.sample() == real
    model.save(tmp_path / "own.ckpt")
    assert tggbench.load_generator(tmp_path / "own.ckpt", address).sample() == real
    with pytest.raises(InputError, match="Did you mean 'keep'"):
        tggbench.generator(address, kep=1)


@pytest.mark.parametrize(
    ("plain", "check", "reason"),
    [
        (Unseeded, "equal seeds give equal graphs", "One seed gave two"),
        (Constant, "different seeds give different graphs", "Two seeds gave one"),
        (Repeating, "the output has no loops or repeats", "repeated edges"),
        (Forgetful, "a reload changes nothing", "samples differently"),
        (Fragile, "tiny or gappy input works or is refused clearly", "one edge.*IndexError"),
        (Vandal, "the input is untouched", "changed the graph"),
        (Short, "the output is as declared", "1 snapshots for 6"),
        (Wordy, "it fits and samples in every mode", "a str, not a TemporalGraph"),
        (Mistuned, "the search space holds valid settings", "Did you mean 'keep'"),
    ],
)
def test_the_battery_notices(plain, check, reason):
    assert re.search(reason, failures(plain)[check])


@pytest.mark.parametrize("library", ["random", "NumPy", "torch"])
def test_the_battery_notices_a_change_to_global_random_state(library):
    (failed,) = [o for o in tggbench.check(Seeding, {"library": library}) if o.state == "failed"]
    assert failed.check == "global random state is untouched"
    assert f"global generator of {library}," in failed.reason
