"""A real Dask cluster of two workers, which can reach nothing but 127.0.0.1."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

from project import wait_until


@dataclass
class RunningCluster:
    address: str
    pid: int

    def kill_worker_of(self, pid):
        """``kill -9`` the Dask worker above this process, and see that all under it ends."""
        (worker,) = (
            parent for parent in psutil.Process(pid).parents() if parent.ppid() == self.pid
        )
        family = worker.children(recursive=True)
        worker.kill()
        wait_for_the_end_of(family)


def wait_for_the_end_of(processes):
    def has_ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    # Well before a hanging cell would end by itself.
    wait_until(lambda: all(map(has_ended, processes)), seconds=60)


@contextmanager
def dask_cluster():
    """It lasts until its stdin closes. Its workers start in another folder than the project's."""
    with subprocess.Popen(
        [sys.executable, __file__],
        cwd=os.sep,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield RunningCluster(process.stdout.readline().strip(), process.pid)


def _keep_to_loopback():
    import distributed.worker

    def refuse_the_rest(event, arguments):
        if event in ("socket.bind", "socket.connect", "socket.sendto"):
            sock, address = arguments[:2]
            is_loopback = sock.type == socket.SOCK_STREAM and address[0] in ("127.0.0.1", "::1")
            if sock.family != socket.AF_UNIX and not is_loopback:
                sys.exit(f"Refused {event} to {address}.")

    sys.addaudithook(refuse_the_rest)
    # Even given its host, a worker would aim a UDP socket at the scheduler's to pick an interface.
    distributed.worker.get_ip = lambda host: host


if __name__ in ("__main__", "__mp_main__"):  # the second is each worker
    _keep_to_loopback()

if __name__ == "__main__":
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2,
        host="127.0.0.1",
        protocol="tcp",
        processes=True,
        threads_per_worker=1,
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        print(cluster.scheduler_address, flush=True)
        sys.stdin.read()
