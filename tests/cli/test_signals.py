"""A stopped command must never look as if it had passed, or as if a condition had failed."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import torch

import tggbench
from tggbench.experiments import layout
from tggbench.io.storage.results import STATUS
from tggbench.results import OK, outcome
from tggbench.stopping import ending_on_signals
from tggbench.training.learner import Learner, train

ROOT = Path(__file__).parents[2]
SIGNALS = pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=lambda n: n.name)
# The program itself, but for telling the test when a network has taken its first step. It forks
# for each line of stdin, so that Lightning is imported once, and answers with an id and a status.
_PROGRAM = """
import json, os, signal, sys
from pathlib import Path
from tggbench.training.learner import Learner
from tggbench.cli.main import main

signal.signal(signal.SIGINT, signal.default_int_handler)
step = Learner.training_step
Learner.training_step = lambda self, batch: Path("../busy").touch() or step(self, batch)
for folder, arguments in map(json.loads, sys.stdin):
    if not (child := os.fork()):
        os.chdir(folder)
        for number, name in enumerate(["../stdout", "../stderr"], 1):
            os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT), number)
        main(arguments)
    print(child, flush=True)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""
_STUCK = """
import subprocess, time
from pathlib import Path

class Stuck:
    search_space = {"level": (0, 1)}
    def __init__(self, level=0): ...
    def sample(self, seed): ...
    def fit(self, graph):
        subprocess.Popen(["sleep", "600"])
        Path("../busy").touch()
        time.sleep(600)
"""
_ENDLESS = "--model d2g2 --set steps=100000"
_COMMANDS = {
    "evaluate": "real.csv real.csv --metrics overlap,utility --report report.html --json "
    "--require privacy/snapshot_overlap<0.3 --set encoder.steps=100000 "
    "--set encoder.check_every=100000",
    "generate": f"real.csv {_ENDLESS} -o fake.csv --save fit.ckpt --json",
    "audit": f"real.csv {_ENDLESS} --require privacy/membership_auc<0.6 --json",
}


@pytest.fixture
def folder(tmp_path):
    (work := tmp_path / "work").mkdir()
    shutil.copy(ROOT / "data/example.csv", work / "real.csv")
    (work / "stuck.py").write_text(_STUCK)
    return work


def stopped(folder, number, *arguments):
    """Signals the command alone, once it is busy. Returns the processes that it had started."""
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts its background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            while not (folder.parent / "busy").exists():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.05)
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(number)
            printed, notices = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, printed) == (128 + number, "")
    assert "Traceback" not in notices
    alive = psutil.wait_procs(children, timeout=5)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert list(folder.rglob("*.part")) == []
    return children


@pytest.fixture(scope="module")
def launcher():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", _PROGRAM], **pipes) as process:
        yield process


@SIGNALS
@pytest.mark.parametrize("command", _COMMANDS)
def test_a_command_stopped_while_a_network_trains(folder, launcher, command, number):
    before, busy = set(folder.iterdir()), folder.parent / "busy"
    line = json.dumps([str(folder), [command, *_COMMANDS[command].split()]])
    print(line, file=launcher.stdin, flush=True)
    process = psutil.Process(int(launcher.stdout.readline()))
    while not busy.exists() and process.is_running():
        time.sleep(0.05)
    children = process.children()
    process.send_signal(number)
    status = int(launcher.stdout.readline())
    printed, notices = (busy.with_name(name).read_text() for name in ("stdout", "stderr"))
    assert (status, printed, children, "Traceback" in notices) == (128 + number, "", [], False)
    assert set(folder.iterdir()) == before


@pytest.fixture
def profile(folder, empty_store):
    params = (ROOT / "params.yaml").read_text().partition("# Floors and ceilings")
    head = "grid: {datasets: [real], seeds: [0], fit_seed: 0}\ndatasets: {real: {path: real.csv}}\n"
    models = "models: {stuck: {generator: 'stuck:Stuck'}}\n"
    (folder / "params.yaml").write_text(head + models + "".join(params[1:]))
    (folder / "tuned.yaml").touch()
    shutil.copytree(empty_store, folder / "mlruns")
    return folder


@SIGNALS
def test_a_stopped_study(profile, number):
    command = "-m tggbench tune real --model stuck --objective summary/error --json"
    assert stopped(profile, number, *command.split())
    assert (profile / "tuned.yaml").read_text() == ""


@SIGNALS
def test_a_stopped_stage(profile, number):
    tggbench.save(tggbench.load(profile / "real.csv"), profile / layout.prepared("real"))
    STATUS.write(profile / layout.status("prepare", "real"), outcome(OK))
    assert stopped(profile, number, "-m", "tggbench.experiments", "generate", "real", "stuck")
    assert list(profile.glob("outputs/*/generate/**/*.json")) == []
    assert list(profile.glob("outputs/generated/**/*.*")) == []


class Signalling(Learner):
    def __init__(self, number):
        super().__init__()
        self.weight, self.number = torch.nn.Parameter(torch.ones(())), number

    def losses(self, batch):
        signal.raise_signal(self.number)
        return {"loss": self.weight**2}

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)


def train_with_signals(number):
    return train(Signalling(number), range(3), steps=3, check_every=3, device="cpu", label="toy")


@pytest.fixture
def handle():
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield signal.signal
    for number, handler in before.items():
        signal.signal(number, handler)


@SIGNALS
def test_a_callers_own_handler_decides(handle, number):
    seen = []
    handle(number, lambda *_: seen.append(signal.getsignal(number)))
    own = signal.getsignal(number)
    with ending_on_signals():
        assert train_with_signals(number)["step"] == [3]
    assert [*seen, signal.getsignal(number)] == [own] * 4


def test_ctrl_c_reaches_a_python_caller_and_works_again(handle):
    handle(signal.SIGINT, signal.default_int_handler)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            train_with_signals(signal.SIGINT)


def swallowed():
    try:
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(5)
    except BaseException:
        sys.exit(0)


def lost_in_a_finaliser():
    type("Finalised", (), {"__del__": lambda self: signal.raise_signal(signal.SIGTERM)})()
    time.sleep(5)
    Path("went_on").touch()


@pytest.mark.parametrize("work", [swallowed, lost_in_a_finaliser])
def test_a_signal_cannot_be_lost(handle, work, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    handle(signal.SIGTERM, signal.SIG_DFL)
    with pytest.raises(SystemExit) as ended, ending_on_signals():
        work()
    assert (ended.value.code, list(tmp_path.iterdir())) == (143, [])
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
