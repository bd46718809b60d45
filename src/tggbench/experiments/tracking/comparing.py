"""A call of ``compare`` in MLflow: a run for each fit or finished graph, logged as it is made."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from tggbench.analyses.compare import Scored
from tggbench.errors import reason_for
from tggbench.experiments.params import Tracking
from tggbench.experiments.tracking.attachments import attach_files, link_report
from tggbench.experiments.tracking.cells import begun_run, cell_run
from tggbench.experiments.tracking.live import Stream
from tggbench.experiments.tracking.runs import as_metrics, create_run, log_content
from tggbench.experiments.tracking.store import open_experiment, require_writable_store, server_of
from tggbench.experiments.tracking.variants import commit_tags
from tggbench.experiments.tracking.views import CURRENT_TAG, VARIANT_TAG, View, comparison_address
from tggbench.generators.base import Generator
from tggbench.generators.registry import is_built_in, load_generator
from tggbench.graph import TemporalGraph
from tggbench.io.storage.files import sha256_of
from tggbench.io.storage.stored import write_stored
from tggbench.plugins import is_importable
from tggbench.report.results import Results
from tggbench.results import Result
from tggbench.training.listening import watching

if TYPE_CHECKING:
    from mlflow.entities import Run

log = logging.getLogger(__name__)


class ComparisonLog:
    """A store that cannot be opened is an error. One that fails later loses no result."""

    def __init__(self, tracking: Tracking) -> None:
        require_writable_store(tracking)
        with open_experiment(tracking, View(has_variants=True)) as self._experiment:
            address = comparison_address(server_of(tracking), self._experiment.id)
        log.info("Follow it in MLflow (make ui): %s", address)
        self._tracking, self._client, self._has_failed = tracking, self._experiment.client, False
        self._tags = commit_tags() | {CURRENT_TAG: "true", "mlflow.source.name": "compare"}
        self._tags[VARIANT_TAG] = time.strftime("%Y-%m-%d %H:%M:%S")
        self._runs: list[tuple[str, Run]] = []

    def follow(self, about: Result, work: Callable[[], Scored]) -> Scored:
        if (run := self._begin(about)) is None:
            return work()
        run_id = run.info.run_id
        try:
            with Stream(lambda: (self._client, run_id)) as stream, watching(stream.add):
                scored = work()
        except BaseException as error:
            with self._surviving():
                self._client.set_terminated(
                    run_id, "FAILED" if isinstance(error, Exception) else "KILLED"
                )
            raise
        with self._surviving(), TemporaryDirectory() as folder:
            run = self._client.get_run(run_id)
            attach_files(self._experiment, run, _with_files(scored, Path(folder)))
            log_content(self._client, run, replace(cell_run(scored.result), seconds=None))
            self._runs.append((about.name, run))
        return scored

    def finish(self, results: Results) -> None:
        if self._has_failed:
            return
        with self._surviving(), TemporaryDirectory() as folder:
            places = {place.pop("name"): place for place in results.ranking()}
            for name, run in self._runs:
                place = places.get(name, {})
                points = [(f"ranking/{k}", v, 0) for k, v in place.items() if v is not None]
                self._client.log_batch(run.info.run_id, as_metrics(points, run.info.start_time))
            if self._experiment.takes_private:
                page, *_ = results.write_report(Path(folder, "report.html"))
                runs = [self._client.get_run(run.info.run_id) for _, run in self._runs]
                link_report(self._tracking, page, runs)

    def _begin(self, about: Result) -> "Run | None":
        if not self._has_failed:
            with self._surviving():
                run = create_run(self._client, self._experiment.id, begun_run(about), self._tags)
                log_content(self._client, run, begun_run(about))
                return run
        return None

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # no file holds these results, and they may have taken hours
            self._has_failed = True
            log.error("Logging to MLflow stops here, and the comparison goes on. %s", error)


def _with_files(scored: Scored, folder: Path) -> Result:
    result, graph, model = scored
    if graph is None:
        return result
    write_stored(graph, stored := folder / "graph.npz")
    result |= Result(graph=str(stored), graph_sha256=sha256_of(stored))
    if model is None or model.is_control:
        return result
    if why := _why_not_saved(model, checkpoint := folder / "model.npz", result, graph):
        log.warning("MLflow gets no model of %s. %s", result.name, why)
        return result
    return result | Result(checkpoint=str(checkpoint), checkpoint_sha256=sha256_of(checkpoint))


def _why_not_saved(model: Generator, path: Path, about: Result, graph: TemporalGraph) -> str | None:
    if not is_importable(getattr(model, "wrapped", type(model))):
        return "Other processes cannot find its class. Put that in a module."
    try:
        model._write_checkpoint(path)
        if is_built_in(model.name):
            return None
        # A user's instance may hold more than its settings and its state.
        again = load_generator(path, about.generator).sample(about.seed or 0, mode=about.mode)
    except Exception as error:
        return reason_for(error)
    return None if again.fingerprint == graph.fingerprint else "Once loaded, it samples otherwise."
