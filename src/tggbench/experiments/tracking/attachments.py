"""A run's private files: the generated graph, the fitted model and the report."""

import re
import shutil
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from tggbench.experiments.params import Tracking
from tggbench.experiments.tracking.cells import guarantee_of
from tggbench.experiments.tracking.runs import (
    RunContent,
    as_text,
    budget_tags,
    create_run,
    find_runs,
    log_content,
)
from tggbench.experiments.tracking.store import Experiment, open_experiment
from tggbench.experiments.tracking.views import CURRENT_TAG, View
from tggbench.io.storage.files import sha256_of
from tggbench.io.storage.stored import read_stored
from tggbench.io.storage.writing import write_first_rows
from tggbench.results import Result
from tggbench.settings import flattened
from tggbench.versions import versions

if TYPE_CHECKING:
    from mlflow.entities import LoggedModel, Run

FILES_TAG = "files"
WITHHELD = "withheld: they are private, and upload_private is off"
_LOGGED = "logged"
_REPORT_TAG = "report"
_DESCRIPTION_TAG = "mlflow.note.content"
_PREVIEW_ROWS = 1000


def attach_files(experiment: Experiment, run: "Run", result: Result) -> None:
    """Unless the run has them. A file that is not the result's own is left for another time."""
    client, run_id, state = experiment.client, run.info.run_id, run.data.tags.get(FILES_TAG)
    if state == _LOGGED or not result.graph:
        return
    if not experiment.takes_private:
        if state != WITHHELD:
            client.set_tag(run_id, FILES_TAG, WITHHELD)
        return
    files = {result.graph: result.graph_sha256, result.checkpoint: result.checkpoint_sha256}
    if not all(Path(f).is_file() and sha256_of(Path(f)) == sha for f, sha in files.items() if f):
        return
    with TemporaryDirectory() as name:
        shutil.copyfile(result.graph, Path(name, "graph.npz"))
        preview = Path(name, f"graph-first-{_PREVIEW_ROWS}-rows.csv")  # the UI cannot show .npz
        write_first_rows(read_stored(Path(result.graph)), preview, _PREVIEW_ROWS)
        client.log_artifacts(run_id, name)
    if result.checkpoint:
        _attach_model(experiment, run_id, result)
    client.set_tag(run_id, FILES_TAG, _LOGGED)


def link_report(tracking: Tracking, page: Path, runs: list["Run"]) -> None:
    """The page is of all the runs, and large. It is stored once, and each run links to it."""
    from mlflow.entities import RunTag

    sha256 = sha256_of(page)
    with open_experiment(tracking.beside("reports"), View((), ())) as reports:
        if not reports.takes_private:
            return
        client = reports.client
        content = RunContent(f"report {sha256[:8]}", "FINISHED", files=[page], seconds=0)
        same = find_runs(client, [reports.id], f"tags.report_sha256 = '{sha256}'")
        tags = {"report_sha256": sha256, CURRENT_TAG: "true"}
        report = same[0] if same else create_run(client, reports.id, content, tags)
        if report.info.status != content.status:
            log_content(client, report, content)

        place = f"{report.info.run_id}/artifacts/{page.name}"
        link = f"[Open the report](#/experiments/{reports.id}/runs/{place})"
        uri = f"runs:/{report.info.run_id}/{page.name}"
        for run in (run for run in runs if run.data.tags.get(_REPORT_TAG) != uri):
            # The description is also where people write their own notes.
            notes = run.data.tags.get(_DESCRIPTION_TAG, "")
            text, found = re.subn(r"\[Open the report\]\(.*?\)", link, notes)
            text = text if found else f"{link}\n\n{notes}".rstrip()
            changed = [RunTag(_REPORT_TAG, uri), RunTag(_DESCRIPTION_TAG, text)]
            client.log_batch(run.info.run_id, tags=changed)


def _attach_model(experiment: Experiment, run_id: str, result: Result) -> None:
    """All the samples of a fit share one logged model."""
    from mlflow.entities import LoggedModelOutput, LoggedModelStatus

    client, name = experiment.client, _model_name(result)
    same = f"name = '{name}' AND tags.checkpoint_sha256 = '{result.checkpoint_sha256}'"
    model = next(iter(client.search_logged_models([experiment.id], same)), None)
    if model is None:
        # Nothing measured on the original goes on the model, which a guarantee may cover.
        tags = {"checkpoint_sha256": str(result.checkpoint_sha256)}
        if guarantee := guarantee_of(result):
            tags |= budget_tags(guarantee)
        about = {"generator": result.generator, "fit_seed": result.fit_seed}
        about |= flattened("settings", result.settings or {})
        params = {key: as_text(value) for key, value in about.items()}
        model = client.create_logged_model(experiment.id, name, run_id, tags, params)
    if model.status != LoggedModelStatus.READY:
        with TemporaryDirectory() as folder:
            _save_model(Path(folder, "model"), model, result)
            client.log_model_artifacts(model.model_id, str(Path(folder, "model")))
        client.finalize_logged_model(model.model_id, LoggedModelStatus.READY)
    outputs = client.get_run(run_id).outputs
    if not (outputs and outputs.model_outputs):
        client.log_outputs(run_id, [LoggedModelOutput(model.model_id, step=0)])
    client.set_tag(run_id, "model_uri", model.model_uri)


def _model_name(result: Result) -> str:
    name = f"{result.model}-{Path(result.dataset).name}-fit-{result.fit_seed}"
    return re.sub(r"[^\w-]+", "_", name)[-200:]


def _save_model(folder: Path, model: "LoggedModel", result: Result) -> None:
    """With a loader module, which is the kind of pyfunc that needs no pickle."""
    from mlflow.models import Model, ModelSignature
    from mlflow.pyfunc import save_model
    from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

    from tggbench.experiments.tracking import sampler

    options = [
        ParamSpec(name, "string", "") if name == "mode" else ParamSpec(name, "long", 0)
        for name in sampler.OPTIONS
    ]
    with warnings.catch_warnings():
        # With an example, MLflow would draw a whole sample to check it.
        warnings.filterwarnings("ignore", ".*An input example was not provided")
        save_model(
            str(folder),
            loader_module=sampler.__name__,
            data_path=result.checkpoint,
            model_config={"generator": result.generator},
            mlflow_model=Model(run_id=model.source_run_id, model_id=model.model_id),
            signature=ModelSignature(
                Schema([ColSpec("long", "seed")]), params=ParamSchema(options)
            ),
            pip_requirements=[f"tggbench=={versions()['tggbench']}"],
        )
