"""``make ui``: MLflow's own server, with one more page that makes our view last.

MLflow applies a shared view only until it has rewritten the address, so a reload or Back loses it.
What does last is the view that the browser has stored, which only a page of this server can set.
"""

import json
import os
import socket
import warnings
from typing import TYPE_CHECKING

from tggbench.errors import InputError
from tggbench.experiments.params import Tracking
from tggbench.experiments.tracking.commits import fill_in_commits
from tggbench.experiments.tracking.store import folder_of, open_experiment, server_of, tracking_uri
from tggbench.experiments.tracking.views import (
    OPENING_PATH,
    VIEW_TAG,
    comparison_address,
    runs_page,
)

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Experiment

_HOST = "127.0.0.1"
_OPENING_PAGE = """<!doctype html><title>tggbench</title><script>
for (const [id, view] of Object.entries({{ views | tojson }})) {
  const key = `MLflowLocalStorage-1.1-ExperimentPage-["${id}"]-ReactComponentState`;
  const own = JSON.parse(localStorage.getItem(key) ?? "{}");
  const isWanted = id === {{ wanted | tojson }};
  const state = isWanted ? {...own, datasetsFilter: [], ...view} : {...view, ...own};
  localStorage.setItem(key, JSON.stringify(state));
}
localStorage.setItem("mlflow.workflowType_v1", '"machine_learning"');
// The panel of MLflow's assistant would cover the scores.
localStorage.setItem("mlflow.assistant.fab.autoOpenedOnFirstLoad_v1", "true");
location.replace({{ page | tojson }});
</script>"""


def serve(tracking: Tracking, port: int) -> None:
    """Print where to compare the runs, and become the UI's server unless there is one."""
    server = server_of(tracking)
    listener = None if server else _listen(port)
    with open_experiment(tracking) as experiment:
        client = experiment.client
        fill_in_commits(client)
        others = {each.name: each.experiment_id for each in _with_views(client)}
    for name, number in ({tracking.experiment: experiment.id} | others).items():
        address = comparison_address(server, number, port)
        print(f"Compare the runs of {name} at:\n\n  {address}\n", flush=True)
    if listener:
        _run_server(tracking, client, listener)
    else:
        print('To keep these columns after a reload, press "Override my view" there once.')


def _listen(port: int) -> socket.socket:
    """Before an address is printed, which would otherwise be that of another program."""
    try:
        return socket.create_server((_HOST, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot serve on port {port}: {error}. Give another as PORT.") from error


def _with_views(client: "MlflowClient") -> list["Experiment"]:
    return client.search_experiments(filter_string=f"tags.`{VIEW_TAG}` LIKE '%'")


def _run_server(tracking: Tracking, client: "MlflowClient", listener: socket.socket) -> None:
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    # What `mlflow server` tells its workers. It has no option that adds a page.
    os.environ |= {
        "_MLFLOW_SERVER_FILE_STORE": tracking_uri(tracking),
        "_MLFLOW_SERVER_ARTIFACT_ROOT": (folder_of(tracking) / "artifacts").as_uri(),
        "_MLFLOW_SGI_NAME": "uvicorn",
    }
    warnings.filterwarnings("ignore", "starlette.middleware.wsgi is deprecated")
    import uvicorn
    from flask import render_template_string
    from mlflow.server import app as pages
    from mlflow.server.fastapi_app import app

    def opening_page(wanted: str) -> str:
        views = {
            each.experiment_id: json.loads(each.tags[VIEW_TAG]) for each in _with_views(client)
        }
        page = f"/{runs_page(wanted)}"
        return render_template_string(_OPENING_PAGE, views=views, wanted=wanted, page=page)

    pages.add_url_rule(f"{OPENING_PATH}/<wanted>", view_func=opening_page)
    # Request logs would scroll the address out of sight.
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
