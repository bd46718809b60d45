"""Time the NNDR search against tslearn's ``cdist_dtw``, in one process on one thread.

The series are England Covid's embeddings and those of a perturbed copy. Building our index is on
the clock. Exits with 1 if the two nearest distances differ, or if the ratio is under the target.
"""

import os
import sys

import numpy as np
from snapshot_statistics import fastest
from threadpoolctl import threadpool_limits
from tslearn.metrics import cdist_dtw

import tggbench
from tggbench.metrics.embedder import Embedder
from tggbench.metrics.encoder_inputs import Inputs, linked_part
from tggbench.metrics.nearest import SeriesIndex
from tggbench.models.settings import EncoderSettings, NndrSettings
from tggbench.scores import no_memo

TARGET = 10


def main():
    os.environ["TGGBENCH_THREADS"] = "1"
    real = linked_part(tggbench.load("england_covid"), "The original")
    perturbed = tggbench.generator("rewire").fit(real).sample(seed=0)
    inputs = Inputs(structure=False, features=True)
    embedder = Embedder(real, inputs, EncoderSettings(), NndrSettings(), 0, "cpu", no_memo)
    nodes = np.arange(real.num_nodes)
    queries, candidates = (embedder.embed(g, nodes).series.astype(float) for g in (perturbed, real))
    with threadpool_limits(1):
        theirs, table = fastest(lambda: cdist_dtw(queries, candidates))
        ours, found = fastest(lambda: SeriesIndex(candidates).two_nearest(queries))
    gap = np.abs(found - np.sort(table)[:, :2]).max()
    print(f"{len(queries)} x {len(candidates)} series of {queries.shape[1]} x {queries.shape[2]}")
    print(
        f"tslearn {theirs:.2f} s, tggbench {ours:.3f} s, ratio {theirs / ours:.1f}, gap {gap:.1e}"
    )
    if not gap < 1e-5:
        sys.exit("The distances differ from tslearn's.")
    if theirs / ours < TARGET:
        sys.exit(f"The ratio is under the target of {TARGET}.")


if __name__ == "__main__":
    try:
        main()
    except tggbench.InputError as error:
        sys.exit(f"Error: {error}")
