"""Work that may fail, hang or exhaust memory, run in a child process within limits."""

import gc
import logging
import multiprocessing
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import psutil

from tggbench.errors import reason_for
from tggbench.experiments.params import Limits

_POLL_SECONDS = 0.2
_EXIT_SECONDS = 10
_ask: ContextVar[Callable[[Any], Any]] = ContextVar("ask")


class WorkFailedError(Exception):
    """Its text is the reason."""


class Worker:
    """A child process that calls ``work``, which must be picklable, as often as it is asked.

    ``work`` keeps its state between calls, unless a call kills the child or breaks a limit.
    """

    def __init__(self, work: Callable[..., Any], limits: Limits) -> None:
        self._work, self._limits = work, limits
        self._child: BaseProcess | None = None

    def call(
        self,
        *arguments: Any,
        answer: Callable[[Any], Any] | None = None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> Any:
        """``answer`` replies to ``ask_parent``. Raises ``WorkFailedError``."""
        try:
            kind, content = self._converse(arguments, answer, should_stop)
        except BaseException:
            self.close()
            raise
        if kind == "failed":
            raise WorkFailedError(content)
        return content

    def close(self) -> None:
        if self._child is not None:
            for process in _family(self._child):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self._child.join()
            self._pipe.close()
            self._child = None

    def _converse(
        self,
        arguments: tuple[Any, ...],
        answer: Callable[[Any], Any] | None,
        should_stop: Callable[[], bool],
    ) -> tuple[str, Any]:
        deadline = time.monotonic() + self._limits.minutes * 60
        child = self._child or self._start()
        try:
            self._pipe.send(arguments)
            while True:
                self._enforce_limits(child, deadline)
                if should_stop():
                    raise WorkFailedError("Stopped.")
                if self._pipe.poll(_POLL_SECONDS):
                    kind, content = self._pipe.recv()
                    if kind != "question":
                        return kind, content
                    self._pipe.send(answer(content) if answer else None)
                elif not child.is_alive() and not self._pipe.poll():
                    raise EOFError  # its own children may still hold the pipe open
        except (EOFError, ConnectionError):
            child.join(_EXIT_SECONDS)
        if sys.platform != "win32" and child.exitcode == -signal.SIGKILL:
            raise WorkFailedError("Killed by the system, probably for lack of memory.")
        raise WorkFailedError(f"The process ended early, with status {child.exitcode}.")

    def _start(self) -> BaseProcess:
        context = multiprocessing.get_context("spawn")
        self._pipe, childs_end = context.Pipe()
        self._child = context.Process(target=_serve, args=(self._work, childs_end))
        self._child.start()
        childs_end.close()
        return self._child

    def _enforce_limits(self, child: BaseProcess, deadline: float) -> None:
        limits = self._limits
        if time.monotonic() > deadline:
            raise WorkFailedError(f"Out of time: over {limits.minutes:g} minutes (limits.minutes).")
        if _resident_bytes(child) > limits.memory_gb * 1e9:
            raise WorkFailedError(
                f"Out of memory: over {limits.memory_gb:g} GB (limits.memory_gb)."
            )


@dataclass(frozen=True)
class LocalWorker:
    """Stands in for a ``Worker`` where no other process could find the work. It has no limits."""

    work: Callable[..., Any]

    def call(
        self,
        *arguments: Any,
        answer: Callable[[Any], Any] | None = None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> Any:
        """It can stop only when the work asks something, as a fit does at each logged step."""

        def ask(question: Any) -> Any:
            if should_stop():
                raise WorkFailedError("Stopped.")
            return answer(question) if answer else None

        token = _ask.set(ask)
        try:
            return self.work(*arguments)
        except WorkFailedError:
            raise
        except Exception as error:
            raise WorkFailedError(reason_for(error)) from error
        finally:
            _ask.reset(token)

    def close(self) -> None:
        """It holds nothing."""


def run_limited(
    work: Callable[[], None], limits: Limits, answer: Callable[[Any], Any] | None = None
) -> str | None:
    """Run ``work`` once in a worker. Returns why it failed, or None.

    Inside a worker it runs right there, under that one's limits, and saves importing torch anew.
    """
    with closing(LocalWorker(work) if _ask.get(None) else Worker(work, limits)) as worker:
        try:
            worker.call(answer=answer)
        except WorkFailedError as error:
            return str(error)
    return None


def ask_parent(question: Any) -> Any:
    """From inside a worker's call. Outside one, nobody answers."""
    ask = _ask.get(None)
    return ask(question) if ask else None


def peak_memory_mb() -> float:
    """The most that this process has held at once."""
    if sys.platform == "win32":
        return float(psutil.Process().memory_info().peak_wset) / 1e6
    import resource

    # On Linux, ru_maxrss starts from the peak of the process that launched this one.
    with suppress(OSError):
        if own := re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text()):
            return int(own[1]) * 1024 / 1e6
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def show_notices() -> None:
    log = logging.getLogger("tggbench")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)


def _serve(work: Callable[..., Any], pipe: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends us
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # stdout is for the parent's result
    sys.stdout = sys.stderr
    show_notices()

    def ask(question: Any) -> Any:
        pipe.send(("question", question))
        return pipe.recv()

    _ask.set(ask)
    gc.set_threshold(50_000)  # at the default, collecting takes a fifth of importing Lightning
    with suppress(EOFError, ConnectionError):
        while True:
            arguments = pipe.recv()
            try:
                reply = "done", work(*arguments)
            except Exception as error:
                reply = "failed", reason_for(error)
            pipe.send(reply)
            gc.collect()


def _end_with_parent() -> None:
    """After ``kill -9``, an orphan would go on writing into the next run's folders."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _family(child: BaseProcess) -> list[psutil.Process]:
    if not child.is_alive():  # its id may be another's by now
        return []
    try:
        process = psutil.Process(child.pid)
        return [*process.children(recursive=True), process]
    except psutil.NoSuchProcess:
        return []


def _resident_bytes(child: BaseProcess) -> int:
    total = 0
    for member in _family(child):
        with suppress(psutil.NoSuchProcess):
            total += member.memory_info().rss
    return total
