import os
import runpy
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tggbench
from tggbench.cli.main import main
from tggbench.datasets.catalogue import DATASETS

STARTUP = Path(__file__).with_name("startup")
runpy.run_path(str(STARTUP / "sitecustomize.py"))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=80,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and parallel workers must agree on each test's name."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    """While one worker compiles the scores' kernels, the others get tests that need few.

    Otherwise each would compile them all, at the same time.
    """
    items.sort(
        key=lambda i: (i.path.stem != "test_awkward_graphs", i.path.parent.name != "generators")
    )


@pytest.fixture(autouse=True, scope="session")
def _quick_children():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(STARTUP), prepend=os.pathsep)
        # Set, it slows each start, and hides a stage that goes stale when a module is imported.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield


@pytest.fixture(autouse=True, scope="session")
def _no_outside_world(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TGGBENCH_OFFLINE", "1")
        patch.setenv("TGGBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("DVC_NO_ANALYTICS", "1")
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        patch.setenv("MLFLOW_DISABLE_AGENT_HINT", "true")
        patch.setenv("MLFLOW_MODEL_CATALOG_URI", "")
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        if mirror := os.environ.get("TGGBENCH_MIRROR"):
            patch.setenv("TGGBENCH_MIRROR", os.path.abspath(mirror))  # noqa: PTH100
        yield


@pytest.fixture(scope="session")
def dataset():
    """Loads a real dataset once, or skips the test."""

    @cache
    def load(name):
        if not DATASETS[name].is_local:
            pytest.skip(f"needs {name}: set TGGBENCH_MIRROR to a folder that holds it")
        return tggbench.load(name)

    return load


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """Creating MLflow's schema takes seconds."""
    from tggbench.experiments.params import Tracking
    from tggbench.experiments.tracking.store import open_experiment

    folder = tmp_path_factory.mktemp("mlruns")
    with open_experiment(Tracking(experiment="other", folder=str(folder))):
        return folder


@pytest.fixture
def command_line(tmp_path, monkeypatch, capsys):
    """Runs a command in the temporary folder, checks its status, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        printed = capsys.readouterr()
        assert ended.value.code == status, printed.err
        return printed

    return run


@pytest.fixture
def write(tmp_path):
    """Writes text, exactly as given, to a new file."""

    def write(text, name="graph.csv"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write
