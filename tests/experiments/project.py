"""A small copy of the pipeline in a temporary folder."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from ruamel.yaml import YAML

ROOT = Path(__file__).parents[2]
_YAML = YAML(typ="safe", pure=True)
# Behaves as the file `behaviour` says, so that it can fail and recover with no change of settings.
_FLAKY = """
import os, signal, time
from pathlib import Path
import helper, tggbench

class Flaky(tggbench.Generator):
    def _fit(self, graph, seed):
        self.events, self.curves = graph.events, {"hits@10": [3.0, 2.0, float("inf")]}

    def _sample(self, seed, mode):
        behaviour = Path("behaviour").read_text() if seed == 1 else "work"
        if behaviour == "raise":
            raise RuntimeError("no luck")
        if behaviour == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        hoard = b"x" * 600_000_000 if behaviour == "hoard" else None
        if behaviour in ("hang", "hoard"):
            Path("hanging").write_text(str(os.getpid()))
            time.sleep(600)
        return self.template.with_events(self.events[seed::2])
"""


def read_yaml(path):
    return _YAML.load(path)


def wait_until(condition, process=None, seconds=300):
    """``process`` must keep running meanwhile."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert process is None or process.poll() is None, process.stdout.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Project:
    def __init__(self, folder):
        self.folder = folder
        for name in ("dvc.yaml", "data.dvc", ".dvcignore", ".gitignore"):
            shutil.copy(ROOT / name, folder)
        (folder / "data").mkdir()
        shutil.copy(ROOT / "data/example.csv", folder / "data")
        (folder / "flaky.py").write_text(_FLAKY)
        (folder / "helper.py").touch()
        (folder / "mirror").mkdir()
        self.behave("work")
        self.params = read_yaml(ROOT / "params.yaml") | {
            "datasets": {"example": {"path": "data/example.csv", "bin": "1d"}},
            "grid": {"datasets": ["example"], "seeds": [0, 1], "fit_seed": 0},
            "models": {"flaky": {"generator": "flaky:Flaky"}},
            "controls": {"copy": {}, "rewire": {"rate": 0.25}},
        }
        self.params["evaluation"]["metrics"] = ["quality", "temporal"]
        self.params["tracking"]["live_after_seconds"] = None  # or a busy machine would add runs
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "TGGBENCH_MIRROR": str(folder / "mirror"),
            "DVC_SITE_CACHE_DIR": str(folder / ".dvc/tmp/site"),
        }

    def init_dvc(self):
        self.run("git", "init", "-q")
        (self.folder / ".dvc").mkdir()
        shutil.copy(ROOT / ".dvc/config", self.folder / ".dvc")

    def behave(self, behaviour):
        (self.folder / "behaviour").write_text(behaviour)

    def write_params(self):
        _YAML.dump(self.params, self.folder / "params.yaml")

    def start(self, *command):
        self.write_params()
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    def run(self, *command, succeeds=True):
        process = self.start(*command)
        printed, _ = process.communicate()
        assert (process.returncode == 0) == succeeds, printed
        return printed

    def results(self):
        summary = json.loads((self.folder / "outputs/costs/results.json").read_text())
        return {(r["dataset"], r["model"], r["seed"]): r for r in summary["results"]}

    def runs(self, filter_string=""):
        from mlflow import MlflowClient

        # A copy, because the client keeps its connection to a file that tests delete.
        copy = self.folder / f"copy-{len(list(self.folder.glob('copy-*')))}.db"
        shutil.copy(self.folder / "mlruns/mlflow.db", copy)
        client = MlflowClient(f"sqlite:///{copy}")
        experiment = client.get_experiment_by_name("tggbench").experiment_id
        return client.search_runs([experiment], filter_string)
