import pytest

from tggbench.experiments.params import Tracking
from tggbench.experiments.store import open_experiment


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """Creating MLflow's schema takes seconds."""
    folder = tmp_path_factory.mktemp("mlruns")
    with open_experiment(Tracking(experiment="other", folder=str(folder))):
        return folder
