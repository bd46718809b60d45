"""Submitting commands to the cluster, and hearing from them."""

import logging
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from tggbench.errors import InputError

try:
    from distributed import Client, KilledWorker
except ModuleNotFoundError as missing:
    raise InputError(
        "A scheduler needs Dask. Install tggbench with its extra: pip install '.[dask]'."
    ) from missing

from tggbench.experiments.params import Limits
from tggbench.experiments.provenance import package_code
from tggbench.experiments.running.cluster.task import Site, deliver, run_command
from tggbench.experiments.running.isolation import WorkFailedError
from tggbench.experiments.running.tether import POLL_SECONDS
from tggbench.io.storage.files import write_text

log = logging.getLogger(__name__)

_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}")
_RELAY = "python -m tggbench.experiments.running.cluster.relay"


@contextmanager
def connect(address: str, jobs: int | None, shared: Path) -> Iterator["Cluster"]:
    """``shared`` is a folder for a file by which workers show that they see our files."""
    if not _ADDRESS.fullmatch(address):
        raise InputError(f"{address!r} is not a scheduler's address, such as tcp://HOST:8786.")
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}: {error}. Give the address that "
            "`dask scheduler` printed."
        ) from error
    marker = shared.resolve() / f"cluster-{uuid.uuid4().hex}"
    try:
        write_text(marker, address)
        yield Cluster(client, jobs, marker)
    finally:
        client.close()
        marker.unlink(missing_ok=True)


class Cluster:
    """Runs commands for ``slots`` threads at once. Dask reruns one whose worker dies."""

    def __init__(self, client: Any, jobs: int | None, marker: Path) -> None:
        self._client, self._marker = client, marker
        self._inboxes: dict[str, SimpleQueue[dict[str, Any]]] = {}
        with _plain_errors():
            if not client.nthreads():
                log.info("Waiting for a Dask worker to join %s.", client.scheduler.address)
                client.wait_for_workers(1)
            client.run(self._site(Path.cwd()).check)
            client.subscribe_topic(marker.name, self._on_event)
            self.slots: int = jobs or max(1, sum(client.nthreads().values()))
        log.info("Running on %s, %d at a time.", client.scheduler.address, self.slots)

    def run(
        self,
        command: str,
        folder: Path,
        should_stop: Callable[[], bool],
        opening: object = None,
        on_message: Callable[[Any, Callable[[Any], None]], None] | None = None,
    ) -> int:
        """The exit status. ``on_message`` is given each message, and a function to reply with."""
        name = f"tggbench-{uuid.uuid4().hex}"
        inbox = self._inboxes[name] = SimpleQueue()
        pickled = None if opening is None else pickle.dumps(opening)
        with self._submitted(name, command, self._site(folder), pickled) as future:
            while not should_stop():
                has_ended = future.done()  # its events arrive before its end does
                try:
                    event = inbox.get(not has_ended, POLL_SECONDS)
                except Empty:
                    if has_ended:
                        with _plain_errors():
                            return int(future.result())
                    continue
                if event["kind"] == "output":
                    sys.stderr.write(event["content"].decode(errors="replace"))
                elif on_message:
                    on_message(pickle.loads(event["content"]), self._replier(event))
        raise WorkFailedError("Stopped.")

    @contextmanager
    def _submitted(self, name: str, *arguments: Any) -> Iterator[Any]:
        with _plain_errors():
            future = self._client.submit(run_command, name, *arguments, key=name)
        try:
            yield future
        finally:
            # This stops a running task. Dask would also rerun a finished one if its worker died.
            future.release()

    def _replier(self, event: dict[str, Any]) -> Callable[[Any], None]:
        def reply(message: Any) -> None:
            sent = event["task"], pickle.dumps(message)
            with _plain_errors():
                self._client.run(deliver, *sent, workers=[event["worker"]], on_error="ignore")

        return reply

    def _on_event(self, timed_event: tuple[float, dict[str, Any]]) -> None:
        _, event = timed_event
        self._inboxes[event["task"]].put(event)

    def _site(self, folder: Path) -> Site:
        variables = {name: v for name, v in os.environ.items() if name.startswith("TGGBENCH_")}
        return Site(self._marker, folder, package_code(), variables)


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Round calls to Dask, which has many kinds of error for a cluster that is down or unfit."""
    try:
        yield
    except InputError:
        raise
    except KilledWorker as error:
        raise WorkFailedError("Each Dask worker that ran it died.") from error
    except Exception as error:
        raise InputError(
            f"The Dask cluster failed. {type(error).__name__}: {error}\nCheck that it is up, and "
            "was started from the venv that runs this command. Finished work is kept."
        ) from error


@dataclass(frozen=True)
class ClusterWorker:
    """Stands in for an ``isolation.Worker``, but each call gets a new process."""

    cluster: Cluster
    work: Callable[..., Any]
    limits: Limits

    def call(
        self, *arguments: Any, answer: Callable[[Any], Any], should_stop: Callable[[], bool]
    ) -> Any:
        endings = {}

        def on_message(message: tuple[str, Any], reply: Callable[[Any], None]) -> None:
            kind, content = message
            if kind == "question":
                reply(answer(content))
            else:
                endings[kind] = content

        opening = self.work, self.limits, arguments
        status = self.cluster.run(_RELAY, Path.cwd(), should_stop, opening, on_message)
        if "done" in endings:
            return endings["done"]
        early = f"The process ended early, with status {status}."
        raise WorkFailedError(endings.get("failed", early))

    def close(self) -> None:
        """Nothing outlives a call."""
