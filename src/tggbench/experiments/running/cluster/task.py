"""What runs in a Dask worker: one command, as a subprocess, for as long as it is wanted."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import IO, Any, cast

from distributed import Reschedule, Status, get_worker

from tggbench.errors import InputError
from tggbench.experiments.params import ON_CLUSTER
from tggbench.experiments.provenance import package_code
from tggbench.experiments.running.tether import POLL_SECONDS, tethered, thread_limits

_WORKING = (Status.running, Status.paused, Status.closing_gracefully)
_pipes: dict[str, Connection] = {}


@dataclass(frozen=True)
class Site:
    """What the driver sees, and so what a worker must see."""

    marker: Path
    """A file that exists only during this run. Its name is also the topic of the run's events."""
    folder: Path
    code: str
    variables: dict[str, str]

    def check(self) -> None:
        worker = f"A Dask worker on {socket.gethostname()}"
        if not (self.marker.exists() and self.folder.is_dir()):
            raise InputError(
                f"{worker} does not see {self.folder}. Workers need this very folder, at the same "
                "path, on a shared file system."
            )
        if package_code() != self.code:
            raise InputError(
                f"{worker} has other code or library versions, so its results would be recorded "
                "wrongly. Start the workers from the venv that runs this command."
            )

    def environment(self) -> dict[str, str]:
        """Dask counts one core for each task, so that is the default."""
        variables = os.environ | self.variables | {ON_CLUSTER: "1"}
        # Dask sets this for its own sake, and it makes malloc hand back every large array.
        variables.pop("MALLOC_TRIM_THRESHOLD_", None)
        variables["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
        return variables | thread_limits(variables.get("TGGBENCH_THREADS") or 1)


def run_command(name: str, command: str, site: Site, opening: bytes | None) -> int:
    """The exit status. ``name`` is this task's key.

    What the command prints reaches the driver as events. Given an ``opening`` message, its stdin
    is a connection, on which it also talks with the driver.
    """
    site.check()
    worker = get_worker()

    def tell(kind: str, content: bytes) -> None:
        worker.log_event(site.marker.name, {"task": name, "kind": kind, "content": content})

    with _started(name, command, site, opening) as (process, pipe):
        output = cast(IO[bytes], process.stdout).fileno()
        sources: list[Any] = [output, pipe]
        while _is_wanted(worker, name):
            has_ended = process.poll() is not None
            ready = wait(sources, 0 if has_ended else POLL_SECONDS)
            if has_ended and not ready:
                return process.returncode
            for source in ready:
                if not (content := _read(source)):
                    sources.remove(source)
                else:
                    tell("message" if source is pipe else "output", content)
    raise Reschedule  # so that the task of a worker which is closing goes to another


def deliver(name: str, message: bytes) -> None:
    """Pass a short message from the driver to the command of this task, if it still runs."""
    with suppress(KeyError, OSError):
        _pipes[name].send_bytes(message)


@contextmanager
def _started(
    name: str, command: str, site: Site, opening: bytes | None
) -> Iterator[tuple["subprocess.Popen[bytes]", Connection]]:
    pipe, commands_end = Pipe()
    with (
        pipe,
        commands_end,
        tethered(
            command,
            stdin=commands_end.fileno() if opening else subprocess.DEVNULL,
            cwd=site.folder,
            env=site.environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process,
    ):
        commands_end.close()
        _pipes[name] = pipe
        try:
            if opening:
                deliver(name, opening)
            yield process, pipe
        finally:
            del _pipes[name]


def _read(source: Any) -> bytes:
    """Empty once the other end is closed."""
    with suppress(EOFError, ConnectionError):
        return source.recv_bytes() if isinstance(source, Connection) else os.read(source, 2**16)
    return b""


def _is_wanted(worker: Any, name: str) -> bool:
    """Dask cannot interrupt a task. It only marks one whose driver has cancelled it or died."""
    task = worker.state.tasks.get(name)
    return worker.status in _WORKING and task is not None and task.state != "cancelled"
