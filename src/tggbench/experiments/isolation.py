"""Work that may fail, hang or exhaust memory, run in a child process within limits."""

import logging
import multiprocessing
import os
import re
import resource
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from tggbench.errors import InputError
from tggbench.experiments.params import Limits

_POLL_SECONDS = 0.05
_MAX_REASON = 500


def run_limited(work: Callable[[], None], limits: Limits) -> str | None:
    """Run ``work``, which must be picklable. Returns why it failed, or None."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_run_child, args=(work, sender))
    deadline = time.monotonic() + limits.minutes * 60
    child.start()
    watched = psutil.Process(child.pid)
    try:
        while child.is_alive():
            if time.monotonic() > deadline:
                return f"Out of time: over {limits.minutes:g} minutes (limits.minutes)."
            if _resident_bytes(watched) > limits.memory_gb * 1e9:
                return f"Out of memory: over {limits.memory_gb:g} GB (limits.memory_gb)."
            child.join(_POLL_SECONDS)
    finally:
        for process in _family(watched):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        child.join()
    if receiver.poll():
        reason: str | None = receiver.recv()
        return reason
    if child.exitcode == -signal.SIGKILL:
        return "Killed by the system, probably for lack of memory."
    return f"The process ended early, with status {child.exitcode}."


def reason_for(error: Exception) -> str:
    """One line on the exception being handled. An unexpected one also prints its traceback."""
    if isinstance(error, InputError):
        return str(error)[:_MAX_REASON]
    traceback.print_exception(error)
    cause = "Out of memory" if isinstance(error, MemoryError) else type(error).__name__
    return f"{cause}: {error}"[:_MAX_REASON]


def peak_memory_mb() -> float:
    """The most that this process has held at once."""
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


def _run_child(work: Callable[[], None], sender: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    show_notices()
    try:
        work()
    except Exception as error:
        sender.send(reason_for(error))
    else:
        sender.send(None)


def _end_with_parent() -> None:
    """After ``kill -9``, an orphan would go on writing into the next run's folders."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _family(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [*process.children(recursive=True), process]
    except psutil.NoSuchProcess:
        return []


def _resident_bytes(process: psutil.Process) -> int:
    total = 0
    for member in _family(process):
        with suppress(psutil.NoSuchProcess):
            total += member.memory_info().rss
    return total
