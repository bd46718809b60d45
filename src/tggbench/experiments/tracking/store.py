"""Opening MLflow's store and its UI."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from filelock import FileLock

from tggbench.errors import InputError
from tggbench.experiments import layout
from tggbench.experiments.params import Tracking
from tggbench.io.storage.files import require_writable

if TYPE_CHECKING:
    from mlflow import MlflowClient

CURRENT_TAG = "current"
_LOCK = "writer.lock"
_VIEW = "tggbench"
_VIEW_TAG = f"mlflow.sharedViewState.{_VIEW}"
_NO_CALLS_HOME = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_DISABLE_AGENT_HINT": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
}
_SHOWN_PARAMS = ("dataset", "model", "mode", "seed")
SHOWN_METRICS = (
    "summary/fidelity_error",
    "privacy/copied",
    "summary/error",
    "utility/link_auc",
    "privacy/snapshot_overlap",
    "kernel/mmd",
    "cost/fit_seconds",
)


def tracking_uri(tracking: Tracking) -> str:
    database = Path(tracking.folder).resolve() / "mlflow.db"
    return os.environ.get("MLFLOW_TRACKING_URI") or _sqlite_uri(database)


def require_writable_store(tracking: Tracking) -> None:
    """The lock is in the folder even when a server holds the runs."""
    require_writable(Path(tracking.folder, _LOCK))
    if not os.environ.get("MLFLOW_TRACKING_URI"):
        require_writable(Path(tracking.folder, "mlflow.db"))


def _sqlite_uri(database: Path) -> str:
    return f"sqlite:///{quote(database.as_posix())}"


@contextmanager
def open_experiment(
    tracking: Tracking, shown: Sequence[str] = SHOWN_METRICS
) -> Iterator[tuple["MlflowClient", str]]:
    """The client and the experiment's id, under a lock: creating the schema is not race-free."""
    for name, value in _NO_CALLS_HOME.items():
        os.environ.setdefault(name, value)
    from mlflow import MlflowClient

    folder = Path(tracking.folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    is_local = not os.environ.get("MLFLOW_TRACKING_URI")
    with FileLock(folder / _LOCK), _plain_errors():
        if is_local:
            _create_database(folder / "mlflow.db")
        client = MlflowClient(tracking_uri(tracking))
        experiment = client.get_experiment_by_name(tracking.experiment)
        if experiment is None:
            identifier = client.create_experiment(
                tracking.experiment,
                artifact_location=(folder / "artifacts").as_uri() if is_local else None,
                tags={"mlflow.experimentKind": "custom_model_development"},
            )
        else:
            identifier = experiment.experiment_id
            if experiment.lifecycle_stage == "deleted":
                client.restore_experiment(identifier)
        client.set_experiment_tag(identifier, _VIEW_TAG, _comparison_view(shown))
        yield client, identifier


@contextmanager
def _plain_errors() -> Iterator[None]:
    from mlflow.exceptions import MlflowException

    try:
        yield
    except MlflowException as error:
        raise InputError(
            f"MLflow refused: {error}\nCheck MLFLOW_TRACKING_URI, or delete a damaged local "
            f"store. No score is lost: they are in {layout.SCORES_CSV}."
        ) from error


def _create_database(database: Path) -> None:
    """Build the schema aside, since one that is killed half-way can never be opened again."""
    if database.exists():
        return
    from mlflow import MlflowClient

    unfinished = database.with_name("unfinished.db")
    for leftover in database.parent.glob(f"{unfinished.name}*"):
        leftover.unlink()
    MlflowClient(_sqlite_uri(unfinished)).search_experiments()
    unfinished.replace(database)


def server_of(tracking: Tracking, port: int = 5000) -> str:
    """The user's tracking server, or else where ``make ui`` serves the store."""
    uri = tracking_uri(tracking)
    return uri if _is_server(uri) else f"http://127.0.0.1:{port}"


def _is_server(uri: str) -> bool:
    return uri.startswith(("http://", "https://"))


def comparison_address(server: str, experiment_id: str) -> str:
    """Without ``workflowType``, a fresh browser lands on a page that shows no runs."""
    query = f"workflowType=machine_learning&viewStateShareKey={_VIEW}"
    return f"{server.rstrip('/')}/#/experiments/{experiment_id}/runs?{query}"


def _comparison_view(metrics: Sequence[str]) -> str:
    """The current runs with their main scores. An address alone cannot choose columns."""
    columns = [f"params.`{name}`" for name in _SHOWN_PARAMS]
    columns += [f"metrics.`{name}`" for name in metrics]
    view = {
        "searchFilter": f"tags.{CURRENT_TAG} = 'true'",
        "orderByKey": "params.`dataset`",
        "orderByAsc": True,
        "selectedColumns": columns,
    }
    return json.dumps(view)


def serve(tracking: Tracking, port: int) -> None:
    """Print where to compare the runs, and become the UI's server unless there is one."""
    uri = tracking_uri(tracking)
    with open_experiment(tracking) as (client, identifier):
        others = client.search_experiments(filter_string=f"tags.`{_VIEW_TAG}` LIKE '%'")
    experiments = {tracking.experiment: identifier} | {e.name: e.experiment_id for e in others}
    for name, number in experiments.items():
        address = comparison_address(server_of(tracking, port), number)
        print(f"Compare the runs of {name} at:\n\n  {address}\n", flush=True)
    if not _is_server(uri):
        os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
        command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", uri]
        command += ["--artifacts-destination", str(Path(tracking.folder).resolve() / "artifacts")]
        # Request logs would scroll the address out of sight.
        command += ["--uvicorn-opts=--no-access-log", "--workers=1"]
        os.execv(sys.executable, [*command, "--host=127.0.0.1", f"--port={port}"])
