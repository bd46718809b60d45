"""Time a set's five Gram matrices against a plain NumPy loop over pairs of graphs, on one thread.

Both sides start from the events and compute the same values in float64, which is checked. Exits
with 1 if the ratio is under the target. Where there is a GPU, its time is added.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

import tggbench
from tggbench.datasets import load_collection
from tggbench.kernel import TempG3NTK
from tggbench.kernel.collection import STAGES, stage_of

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from plain_kernel import plain_gram

TARGET = 5


def timed(gram, stages, clock=time.process_time):
    start = clock()
    matrices = np.array([gram(graphs) for graphs in stages])
    return clock() - start, matrices


def gap_on_gpu(stages, expected):
    """Prints seconds by the wall clock, since CPU time would leave out the GPU's work."""
    if not torch.cuda.is_available():
        print("There is no GPU to time.")
        return 0
    on_gpu = TempG3NTK(device="cuda").fit_transform
    on_gpu(stages[-1])  # starts the GPU, off the clock
    seconds, found = timed(on_gpu, stages, time.perf_counter)
    gap = np.abs(found / expected - 1).max()
    print(f"{torch.cuda.get_device_name()}: {seconds:.3f} s, largest gap {gap:.1e}")
    return gap


def main(name="infectious_ct1"):
    os.environ["TGGBENCH_THREADS"] = "1"
    graphs = load_collection(name).graphs
    stages = [[stage_of(events, stage + 1) for events in graphs] for stage in range(STAGES)]
    tiled = TempG3NTK(device="cpu").fit_transform
    tiled(graphs[:2])  # compiles, off the clock
    with threadpool_limits(1):
        theirs, expected = timed(plain_gram, stages)
        ours, found = timed(tiled, stages)
    gap = np.abs(found / expected - 1).max()
    print(f"{'set':<16}{'loop CPU s':>12}{'tggbench CPU s':>16}{'ratio':>8}{'largest gap':>14}")
    print(f"{name:<16}{theirs:>12.2f}{ours:>16.3f}{theirs / ours:>8.1f}{gap:>14.1e}")
    if not np.max([gap, gap_on_gpu(stages, expected)]) < 1e-6:
        sys.exit("The values differ from the loop's.")
    if theirs / ours < TARGET:
        sys.exit(f"The ratio is under the target of {TARGET}.")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:2])
    except tggbench.InputError as error:
        sys.exit(f"Error: {error}")
