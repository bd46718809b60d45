"""Shell commands that cannot outlive the process which started them."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

POLL_SECONDS = 0.1
_THREAD_VARIABLES = (
    "TGGBENCH_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)
# Only the starter holds the other end of its stdin, so `read` returns once the starter lets go or
# dies. `kill 0` then ends the watchdog's process group, which holds nothing but the command.
_WATCHDOG = "read _; kill -s KILL 0"


def thread_limits(threads: int | str) -> dict[str, str]:
    return dict.fromkeys(_THREAD_VARIABLES, str(threads))


@contextmanager
def tethered(
    command: str, stdin: int = subprocess.DEVNULL, **options: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    """The running command. It and all that it started end with the block, or with this process.

    ``options`` are those of ``Popen``.
    """
    with (
        subprocess.Popen(_WATCHDOG, shell=True, stdin=subprocess.PIPE, process_group=0) as watchdog,
        subprocess.Popen(
            command, shell=True, stdin=stdin, process_group=watchdog.pid, **options
        ) as process,
    ):
        try:
            yield process
        finally:
            watchdog.communicate()
