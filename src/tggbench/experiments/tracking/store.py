"""Finding and opening MLflow's store."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from filelock import FileLock

from tggbench.errors import InputError
from tggbench.experiments.params import Tracking
from tggbench.experiments.tracking.variants import in_workspace
from tggbench.experiments.tracking.views import VIEW_TAG, View
from tggbench.io.storage.files import require_writable

if TYPE_CHECKING:
    from mlflow import MlflowClient

log = logging.getLogger(__name__)

_LOCK = "writer.lock"
_SQLITE = "sqlite:///"
# So that MLflow calls nobody, and leaves stdout to the result.
_QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_DISABLE_AGENT_HINT": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
_PATH_COLUMNS = {
    "experiments": ("artifact_location",),
    "runs": ("artifact_uri",),
    "logged_models": ("artifact_location",),
    "model_versions": ("source", "storage_location"),
}


@dataclass(frozen=True)
class Experiment:
    client: "MlflowClient"
    id: str
    takes_private: bool
    """Whether graphs, checkpoints and reports may go there."""


def folder_of(tracking: Tracking) -> Path:
    return in_workspace(Path(tracking.folder)).resolve()


def tracking_uri(tracking: Tracking) -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or _sqlite_uri(folder_of(tracking) / "mlflow.db")


def server_of(tracking: Tracking) -> str | None:
    """The user's tracking server, if they have named one."""
    uri = tracking_uri(tracking)
    return uri.rstrip("/") if uri.startswith(("http://", "https://")) else None


def require_writable_store(tracking: Tracking) -> None:
    """The lock is in the folder even when a server holds the runs."""
    require_writable(in_workspace(Path(tracking.folder, _LOCK)))
    if _is_in_folder(tracking):
        require_writable(in_workspace(Path(tracking.folder, "mlflow.db")))


@contextmanager
def open_experiment(tracking: Tracking, view: View | None = None) -> Iterator[Experiment]:
    """Under a lock, since creating the schema or a run that may exist is not race-free."""
    for name, value in _QUIET.items():
        os.environ.setdefault(name, value)
    from mlflow import MlflowClient

    folder, uri = folder_of(tracking), tracking_uri(tracking)
    folder.mkdir(parents=True, exist_ok=True)
    is_local, artifacts = uri.startswith(_SQLITE), (folder / "artifacts").as_uri()
    with FileLock(folder / _LOCK), _plain_errors():
        if _is_in_folder(tracking):
            _create_database(folder / "mlflow.db")
        client = MlflowClient(uri)
        if _is_in_folder(tracking):
            _follow_move(client, folder / "mlflow.db", artifacts)
        found = client.get_experiment_by_name(tracking.experiment)
        if found is None:
            tags = {"mlflow.experimentKind": "custom_model_development", VIEW_TAG: View().as_json()}
            found = client.get_experiment(
                client.create_experiment(tracking.experiment, artifacts if is_local else None, tags)
            )
        elif found.lifecycle_stage == "deleted":
            client.restore_experiment(found.experiment_id)
        if view and found.tags.get(VIEW_TAG) != view.as_json():
            client.set_experiment_tag(found.experiment_id, VIEW_TAG, view.as_json())
        stays_here = is_local and found.artifact_location.startswith(("file:", "/"))
        yield Experiment(client, found.experiment_id, stays_here or tracking.upload_private)


def _sqlite_uri(database: Path) -> str:
    return f"{_SQLITE}{quote(database.as_posix())}"


def _is_in_folder(tracking: Tracking) -> bool:
    """Also where the user has named that very database, as they must to load a model."""
    uri = tracking_uri(tracking)
    named = Path(unquote(uri.removeprefix(_SQLITE))).resolve()
    return uri.startswith(_SQLITE) and named == (folder_of(tracking) / "mlflow.db").resolve()


@contextmanager
def _plain_errors() -> Iterator[None]:
    from mlflow.exceptions import MlflowException

    try:
        yield
    except MlflowException as error:
        raise InputError(
            f"MLflow refused: {error}\nCheck MLFLOW_TRACKING_URI, or delete a damaged local "
            "store. The pipeline's results and the studies are kept outside it."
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


def _follow_move(client: "MlflowClient", database: Path, artifacts: str) -> None:
    """MLflow stores absolute paths, and has no call that changes them."""
    from mlflow.entities import ViewType

    ours = client.search_experiments(ViewType.ALL, filter_string=f"tags.`{VIEW_TAG}` LIKE '%'")
    places = {experiment.artifact_location for experiment in ours} - {artifacts}
    for old in (p for p in places if p.startswith("file:") and p.endswith("/artifacts")):
        with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
            for table, columns in _PATH_COLUMNS.items():
                for column in columns:
                    connection.execute(
                        f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                        f"WHERE instr({column} || '/', :old || '/') = 1",
                        {"old": old, "new": artifacts},
                    )
        log.info("MLflow's store has moved, and now finds its files in %s.", database.parent)
