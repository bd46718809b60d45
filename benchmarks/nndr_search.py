"""Time the NNDR search against tslearn's ``cdist_dtw``, in one process.

The series are a dataset's embeddings and those of 128 nodes of a perturbed copy. Building our index
is on the clock. tslearn's time is scaled up from a sample of the rows, and on those the two nearest
distances must agree. Exits with 1 if a ratio, of CPU times on one thread, is under the target.
"""

import os
import sys

import numpy as np
import torch
from snapshot_statistics import fastest
from threadpoolctl import threadpool_limits
from tslearn.metrics import cdist_dtw

import tggbench
from tggbench.graph import linked_part
from tggbench.metrics.networks.encoder_inputs import Inputs
from tggbench.metrics.networks.settings import EncoderSettings, NndrSettings
from tggbench.metrics.privacy.embedder import Embedder
from tggbench.metrics.privacy.nearest.search import SeriesIndex
from tggbench.scores import no_memo

TSLEARN_ROWS = {"england_covid": 128, "twitter_tennis": 4}
QUERIES = 128
TARGET = 20
REPEATS = 3


def embeddings(name):
    real = linked_part(tggbench.load(name))
    perturbed = linked_part(tggbench.generator("rewire").fit(real).sample(seed=0))
    inputs = Inputs(structure=False, features=True)
    embedder = Embedder(real, inputs, EncoderSettings(), NndrSettings(), 0, "cpu", no_memo)
    sample = np.random.default_rng(0).permutation(perturbed.num_nodes)[:QUERIES]
    chosen = (perturbed, sample), (real, np.arange(real.num_nodes))
    return [embedder.embed(graph, nodes).series.astype(float) for graph, nodes in chosen]


def compare(name, rows):
    os.environ["TGGBENCH_THREADS"] = "1"
    queries, candidates = embeddings(name)

    def search(threads, device=None):
        os.environ["TGGBENCH_THREADS"] = str(threads)
        *times, found = fastest(
            lambda: SeriesIndex(candidates, device).two_nearest(queries), REPEATS
        )
        if not np.allclose(found[:rows], np.sort(table)[:, :2], rtol=0, atol=1e-9):
            sys.exit(f"{name}: the distances differ from tslearn's.")
        return times

    with threadpool_limits(1):
        sampled, _, table = fastest(lambda: cdist_dtw(queries[:rows], candidates), REPEATS)
        theirs, (ours, _), (_, two_threads) = sampled * len(queries) / rows, search(1), search(2)
    gpu = f"{search(1, 'cuda')[1]:.3f}" if torch.cuda.is_available() else "no GPU"
    size = f"{len(queries)} x {len(candidates)}"
    print(
        f"{name:<16}{size:>12}{theirs:>11.2f}{ours:>12.3f}{theirs / ours:>7.1f}"
        f"{two_threads:>19.3f}{gpu:>13}"
    )
    return theirs / ours


def main():
    print(
        f"{'dataset':<16}{'series':>12}{'tslearn s':>11}{'tggbench s':>12}{'ratio':>7}"
        f"{'2 threads, wall s':>19}{'GPU, wall s':>13}"
    )
    ratios = [compare(name, rows) for name, rows in TSLEARN_ROWS.items()]
    if min(ratios) < TARGET:
        sys.exit(f"A ratio is under the target of {TARGET}.")


if __name__ == "__main__":
    try:
        main()
    except tggbench.InputError as error:
        sys.exit(f"Error: {error}")
