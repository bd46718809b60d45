"""Time a few steps of D2G2 while another program keeps each core busy.

Exits with 1 if all the cores' threads take over twice the wall time of one thread.
"""

import os
import subprocess
import sys
import time
from statistics import median
from unittest.mock import patch

import tggbench
from tggbench.compiled import thread_count

STEPS = 8
TARGET = 2


def seconds(graph, threads, **variables):
    model = tggbench.generator("d2g2", steps=STEPS)
    with patch.dict(os.environ, TGGBENCH_THREADS=str(threads), **variables):
        start = time.perf_counter()
        model.fit(graph, device="cpu")
        return time.perf_counter() - start


def main():
    graph, cores = tggbench.load("england_covid"), thread_count()
    seconds(graph, 1)
    rivals = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(cores)]
    try:
        pairs = [(seconds(graph, 1), seconds(graph, cores)) for _ in range(3)]
        one, ours = map(median, zip(*pairs, strict=True))
        # This is OpenMP's default, and tggbench leaves the threads alone once it is set.
        spinning = seconds(graph, cores, GOMP_SPINCOUNT="300000")
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    print(f"1 thread: {one:.2f} s. {cores} threads: {ours:.2f} s, or spinning: {spinning:.2f} s.")
    return int(ours > TARGET * one)


if __name__ == "__main__":
    sys.exit(main())
