"""An interrupted fit ends as one that ran through."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from pretend_gpu import pretend_gpu
from pytorch_lightning.callbacks import LambdaCallback
from tiny import REAL, is_same_fit, plain, tiny

import tggbench
from tggbench.generators.resume_file import PROGRESS
from tggbench.training.learner import Learner

SAMPLE = Path(__file__).parents[1] / "samples/progress-1.npz"


def attempt(model, path, limit=None, graph=REAL, device="cpu", **options):
    """Fits until Ctrl-C comes after ``limit`` steps, and gives the number of steps."""
    taken = []

    def count(*_):
        taken.append(None)
        if len(taken) == limit:
            raise KeyboardInterrupt

    callback = LambdaCallback(on_train_batch_end=count)
    try:
        model.fit(graph, device=device, resume=path, callbacks=callback, **options)
    except KeyboardInterrupt:
        assert len(taken) == limit
    return len(taken)


@pytest.fixture(autouse=True)
def _saving_at_each_check(monkeypatch):
    monkeypatch.setattr("tggbench.training.resuming._WAIT_PER_SECOND_OF_SAVING", 0)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "progress.npz"


@pytest.mark.parametrize(
    ("name", "limits", "left"),
    [
        ("age", [3], 3),
        ("damnets", [4, 9], 2),
        ("d2g2", [3, 3, 3], 2),  # in the first leg, and at the start and middle of the second
        ("tigger", [6], 8),
        ("tigger-i", [3, 4, 8], 4),  # in each of its stages
    ],
)
def test_a_resumed_fit_equals_a_whole_one(name, limits, left, path):
    for limit in limits:
        assert attempt(tiny(name), path, limit) == limit
    assert attempt(model := tiny(name), path) == left
    assert is_same_fit(model, plain(name))
    assert list(path.parent.iterdir()) == []


def test_patience_and_the_best_weights_outlast_an_interruption(path):
    settings = {"steps": 40, "patience": 3, "learning_rate": 0.5, "check_every": 1}
    steps = attempt(whole := tiny("damnets", **settings), path)
    attempt(tiny("damnets", **settings), path, steps - 1)
    assert (steps < 40, attempt(resumed := tiny("damnets", **settings), path)) == (True, 2)
    assert is_same_fit(resumed, whole)


def test_a_long_time_between_checks_is_saved_too(path, monkeypatch):
    monkeypatch.setattr("tggbench.training.resuming._MOST_SECONDS_UNSAVED", -1)
    attempt(tiny("tigger"), path, 7)
    assert attempt(model := tiny("tigger"), path) == 6
    assert is_same_fit(model, plain("tigger"))


def test_a_save_that_costs_too_much_is_put_off(path, monkeypatch):
    monkeypatch.setattr("tggbench.training.resuming._WAIT_PER_SECOND_OF_SAVING", 1e12)
    attempt(tiny("tigger"), path, 7)
    assert attempt(tiny("tigger"), path) == 12


def test_a_fit_resumes_on_the_gpu(path):
    with pretend_gpu():
        attempt(tiny("d2g2"), path, 7, device="cuda")
        assert attempt(model := tiny("d2g2"), path, device="cuda") == 2
    assert is_same_fit(model, plain("d2g2"))


def test_the_file_of_another_fit_is_refused_and_kept(path):
    attempt(tiny("tigger"), path, 1)
    content = path.read_bytes()
    for model, options, difference in [
        (tiny("tigger"), {"seed": 1}, "seed"),
        (tiny("tigger", epochs=4), {}, "settings"),
        (tiny("tigger"), {"graph": REAL.with_events(REAL.events[1:])}, "graph"),
        (tiny("rewire"), {}, "model, settings"),
    ]:
        with pytest.raises(tggbench.InputError, match=rf"differs in: {difference}\. "):
            attempt(model, path, **options)
    assert path.read_bytes() == content


def test_a_file_that_holds_no_progress_is_refused_and_kept(path):
    def cut_off():
        attempt(tiny("tigger"), path, 1)
        path.write_bytes(path.read_bytes()[:-100])

    def pickled():
        np.savez(path, header=np.array([{}], dtype=object))

    for write, cause in [
        (cut_off, "cut off"),
        (pickled, "allow_pickle"),
        (lambda: plain("tigger").save(path), "it is a tggbench-checkpoint file"),
    ]:
        write()
        content = path.read_bytes()
        with pytest.raises(tggbench.InputError, match=cause):
            attempt(tiny("tigger"), path)
        assert path.read_bytes() == content


def test_a_place_that_cannot_be_written_is_refused_before_training(path):
    path.mkdir()
    with pytest.raises(tggbench.InputError, match=r"folder|directory"):
        attempt(tiny("tigger"), path)


def test_the_stored_sample_resumes(path, monkeypatch):
    fit = PROGRESS.read_archive(SAMPLE)[0]["fit"]
    then = {name: fit[f"{name}'s version"] for name in ("tggbench", "torch")}
    shutil.copy(SAMPLE, path)
    graph = tggbench.load(SAMPLE.with_name("graph-1.npz"))
    model = tggbench.generator(fit["model"], **fit["settings"])
    monkeypatch.setattr("tggbench.generators.resume_file.versions", lambda: then | {"torch": "0"})
    with pytest.raises(tggbench.InputError, match="differs in: torch's version"):
        attempt(model, path, graph=graph)
    monkeypatch.setattr("tggbench.generators.resume_file.versions", lambda: then)
    assert attempt(model, path, graph=graph) == 8
    assert model.curves["step"] == [4, 8, 12]


def test_the_command_resumes(command_line, monkeypatch):
    tggbench.save(REAL, "real.npz")
    line = "generate real.npz --model tigger --set epochs=1 --set width=8 --device cpu -o"
    command_line(f"{line} whole.npz")
    steps, step = [], Learner.training_step

    def interrupted(module, batch):
        steps.append(module.steps_taken)
        if len(steps) == 6:
            raise KeyboardInterrupt
        return step(module, batch)

    monkeypatch.setattr(Learner, "training_step", interrupted)
    monkeypatch.setattr("tggbench.training.resuming._MOST_SECONDS_UNSAVED", -1)
    command_line(f"{line} out.npz --resume out.npz", status=2)
    command_line(f"{line} out.npz --resume progress.npz", status=130)
    assert "Resuming from" in command_line(f"{line} out.npz --resume progress.npz").err
    assert steps == [*range(6), *range(5, 10)]
    assert tggbench.load("out.npz") == tggbench.load("whole.npz")
