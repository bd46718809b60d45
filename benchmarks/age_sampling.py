"""AGE's time to draw a snapshot, at our sizes and at those of the DAMNETS authors' baseline.

The snapshot has England Covid's size and, as in that baseline, no features. Time hardly depends on
the weights' values, so the network is untrained. Times are CPU seconds on one thread.
"""

import time

import numpy as np
import torch

from tggbench.generators.age.coins import Coins
from tggbench.generators.age.layout import Layout
from tggbench.generators.age.network import build_network
from tggbench.generators.age.sampling import Sampler
from tggbench.generators.age.settings import AgeSettings
from tggbench.generators.neural.stepwise import Snapshot

NODES, EDGES, DRAWS = 129, 700, 5


def main():
    torch.set_num_threads(1)
    pairs = np.unique(np.sort(np.random.default_rng(0).integers(NODES, size=(EDGES, 2))), axis=0)
    source = Snapshot(pairs[pairs[:, 0] < pairs[:, 1]])
    for preset in ("cpu", "authors"):
        network = build_network(Layout("dense", NODES), AgeSettings(preset=preset), None)
        network.edge_head.offsets.data[0] = -2.4  # about 670 edges
        sampler, coins = Sampler(network), Coins(np.random.default_rng(0))
        sampler.draw(source, coins)  # loads the compiled kernels
        start = time.process_time()
        for _ in range(DRAWS):
            sampler.draw(source, coins)
        seconds = (time.process_time() - start) / DRAWS
        weights = sum(weight.numel() for weight in network.parameters())
        print(f"{preset}, {weights:,} weights: {seconds:.3f} s a snapshot")


if __name__ == "__main__":
    main()
