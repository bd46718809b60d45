"""Shell commands that cannot outlive the process which started them."""

import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

_THREAD_VARIABLES = (
    "TGGBENCH_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)
# Only the starter holds the other end of stdin, so `read` returns once it is gone, however that
# came about. `kill 0` then ends the process group, which is the command's own.
_WATCHED = 'exec 3<&0 </dev/null; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & sh -c "$1" 3<&-'


def thread_limits(threads: int) -> dict[str, str]:
    return dict.fromkeys(_THREAD_VARIABLES, str(threads))


@contextmanager
def tethered(
    command: str, folder: Path, environment: Mapping[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    """The running command. It and all that it started end with the block, or with this process."""
    with subprocess.Popen(
        ["sh", "-c", _WATCHED, "sh", command],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        yield process
