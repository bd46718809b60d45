"""Time an epoch of the link predictor with our cell and with PyG Temporal's GConvGRU.

Both have the same weights, batches and decoder, and their losses are checked to agree. An epoch
is the forward and backward pass through every window. Exits with 1 if a ratio is under the target.
"""

import os
import sys
from functools import partial
from itertools import takewhile
from pathlib import Path

import numpy as np
from snapshot_statistics import fastest

import tggbench
from tggbench.metrics.encoder_inputs import STRUCTURE, Reader, linked_part
from tggbench.models.link import LinkPredictor
from tggbench.models.settings import EncoderSettings
from tggbench.training.runtime import seeded

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/models"))
from equal_weights import stacked

DATASETS = ("england_covid", "collegemsg", "twitter_tennis")
TARGET = 2


def epoch(predictor, batches):
    losses = []
    for batch in batches:
        predictor.zero_grad()
        loss = predictor.losses(batch)["loss"]
        loss.backward()
        losses.append(loss.item())
    return np.array(losses)


def compare(name):
    graph = linked_part(tggbench.load(name), name)
    series = Reader(STRUCTURE, graph).series(graph)
    ours = LinkPredictor(series.num_inputs, EncoderSettings())
    theirs = LinkPredictor(series.num_inputs, EncoderSettings(cell="GConvGRU"))
    ours.encoder.cell.load_state_dict(stacked(theirs.encoder.cell.step))
    ours.decoder.load_state_dict(theirs.decoder.state_dict())
    endless, _ = ours.batches(series, np.random.default_rng(0))
    first = next(endless)
    batches = [first, *takewhile(lambda batch: batch.window is not first.window, endless)]
    (slow, expected), (fast, found) = (fastest(partial(epoch, p, batches)) for p in (theirs, ours))
    gap = np.abs(found - expected).max()
    if not gap < 1e-5:
        sys.exit(f"{name}: the losses differ by {gap}.")
    print(f"{name:<16}{slow:>16.3f}{fast:>12.3f}{slow / fast:>8.1f}{gap:>14.1e}")
    return slow / fast


def main():
    os.environ["TGGBENCH_THREADS"] = "1"
    print(f"{'dataset':<16}{'PyG Temporal s':>16}{'tggbench s':>12}{'ratio':>8}{'largest gap':>14}")
    with seeded(0):
        ratios = [compare(name) for name in sys.argv[1:] or DATASETS]
    if min(ratios) < TARGET:
        sys.exit(f"A ratio is under the target of {TARGET}.")


if __name__ == "__main__":
    try:
        main()
    except tggbench.InputError as error:
        sys.exit(f"Error: {error}")
