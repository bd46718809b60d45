"""The docstrings' examples write files and name datasets, as a user's code would."""

from collections.abc import Iterator

import pytest


@pytest.fixture(autouse=True, scope="module")
def _scratch_folder_and_no_network(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    folder = tmp_path_factory.mktemp("examples")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("TGGBENCH_OFFLINE", "1")
        patch.setenv("TGGBENCH_CACHE", str(folder / "cache"))
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        patch.setenv("MLFLOW_DISABLE_AGENT_HINT", "true")
        patch.setenv("MLFLOW_MODEL_CATALOG_URI", "")
        for name in ("MLFLOW_TRACKING_URI", "TGGBENCH_MIRROR"):
            patch.delenv(name, raising=False)
        yield
