"""Whole commands on a synthetic series with as many snapshots as the study's unbinned Reddit."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from tggbench.datasets import large_shapes
from tggbench.experiments.running.tether import thread_limits

SNAPSHOTS = 588_915
COMMANDS = (
    "describe 0.csv",
    "evaluate 0.csv 1.csv --metrics temporal",
    "evaluate 0.csv 1.csv --metrics temporal --set band=100",
    "evaluate 0.csv 1.csv --metrics quality,temporal --set band=100",
)


def write_series(path, seed):
    """The edges of the Reddit shape, in their order, at one or two to a snapshot."""
    edges = large_shapes.visits(seed=seed).events
    times = np.arange(len(edges)) * SNAPSHOTS // len(edges)
    rows = np.column_stack([edges[:, :2], times])
    np.savetxt(path, rows, fmt="%d", delimiter=",", header="src,dst,t", comments="")


def run(command, folder):
    """Its CPU seconds and peak megabytes."""
    arguments = [sys.executable, "-m", "tggbench", *command.split(), "--bin", "1"]
    one_thread = os.environ | thread_limits(1)
    process = subprocess.Popen(arguments, cwd=folder, env=one_thread, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"`{command}` failed.")
    return used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6


def main():
    with tempfile.TemporaryDirectory() as folder:
        # Elsewhere, because a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as pool:
            for seed in (0, 1):
                pool.submit(write_series, Path(folder) / f"{seed}.csv", seed).result()
        for command in COMMANDS:
            seconds, megabytes = run(command, folder)
            print(f"{command:<66}{seconds:>7.1f} CPU s{megabytes:>7.0f} MB", flush=True)


if __name__ == "__main__":
    main()
