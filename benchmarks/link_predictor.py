"""Time an epoch of the link predictor with our cell and with PyG Temporal's GConvGRU.

Both have the same weights, batches and decoder, and their losses are checked to agree. An epoch
is the forward and backward pass through every window. The ratio is of CPU times on one thread;
exits with 1 if one is under the target.
"""

import os
import sys
from functools import partial
from itertools import takewhile
from pathlib import Path

import numpy as np
import torch
from pytorch_lightning.utilities import move_data_to_device
from snapshot_statistics import fastest

import tggbench
from tggbench.graph import linked_part
from tggbench.metrics.networks.encoder_inputs import STRUCTURE, Reader
from tggbench.metrics.networks.link import LinkPredictor
from tggbench.metrics.networks.settings import EncoderSettings
from tggbench.training.runtime import seeded

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/metrics/networks"))
from equal_weights import stacked

DATASETS = ("england_covid", "collegemsg", "twitter_tennis")
TARGET = 2
REPEATS = 3


def epoch(predictor, batches):
    losses = []
    for batch in batches:
        predictor.zero_grad()
        loss = predictor.losses(batch)["loss"]
        loss.backward()
        losses.append(loss.item())
    return np.array(losses)


def compare(name):
    graph = linked_part(tggbench.load(name))
    series = Reader(STRUCTURE, graph).series(graph)
    ours = LinkPredictor(series.num_inputs, EncoderSettings())
    theirs = LinkPredictor(series.num_inputs, EncoderSettings(cell="GConvGRU"))
    ours.encoder.cell.load_state_dict(stacked(theirs.encoder.cell.step))
    ours.decoder.load_state_dict(theirs.decoder.state_dict())
    endless, _ = ours.batches(series, np.random.default_rng(0))
    first = next(endless)
    batches = [first, *takewhile(lambda batch: batch.window is not first.window, endless)]

    def timed(predictor, threads, device="cpu"):
        os.environ["TGGBENCH_THREADS"] = str(threads)
        work = partial(epoch, predictor.to(device), move_data_to_device(batches, device))
        with seeded(0, device):
            return fastest(work, REPEATS)

    slow, _, expected = timed(theirs, 1)

    def checked(*where):
        *times, found = timed(ours, *where)
        if not np.allclose(found, expected, rtol=0, atol=1e-5):
            sys.exit(f"{name}: the losses differ by {np.abs(found - expected).max()}.")
        return times

    (fast, _), (_, two_threads) = checked(1), checked(2)
    gpu = f"{checked(1, 'cuda')[1]:.3f}" if torch.cuda.is_available() else "no GPU"
    print(f"{name:<16}{slow:>16.3f}{fast:>12.3f}{slow / fast:>7.1f}{two_threads:>19.3f}{gpu:>13}")
    return slow / fast


def main():
    print(
        f"{'dataset':<16}{'PyG Temporal s':>16}{'tggbench s':>12}{'ratio':>7}"
        f"{'2 threads, wall s':>19}{'GPU, wall s':>13}"
    )
    with seeded(0):
        ratios = [compare(name) for name in sys.argv[1:] or DATASETS]
    if min(ratios) < TARGET:
        sys.exit(f"A ratio is under the target of {TARGET}.")


if __name__ == "__main__":
    try:
        main()
    except tggbench.InputError as error:
        sys.exit(f"Error: {error}")
