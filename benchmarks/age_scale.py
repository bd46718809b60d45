"""AGE's cost as graphs grow, and its sampling time at the authors' width and depth.

    python benchmarks/age_scale.py [steps] [large] [sampling]

Times are CPU seconds on one thread. Peak memory is that of the whole run so far.
"""

import sys
import time

import numpy as np
import torch

from tggbench.experiments.isolation import peak_memory_mb
from tggbench.generators.age.batches import make_pair
from tggbench.generators.age.coins import Coins
from tggbench.generators.age.layout import Layout, variant_for
from tggbench.generators.age.module import AgeModule
from tggbench.generators.age.network import build_network
from tggbench.generators.age.sampling import Sampler
from tggbench.generators.age.settings import AgeSettings
from tggbench.generators.neural.stepwise import Snapshot


def random_snapshot(nodes, edges, rng):
    pairs = np.unique(np.sort(rng.integers(nodes, size=(edges, 2))), axis=0)
    return Snapshot(pairs[pairs[:, 0] < pairs[:, 1]])


def step_seconds(nodes, edges, batch_size, repeats):
    """Builds the module itself, because a fit would drop the nodes that never have an edge."""
    rng, settings = np.random.default_rng(0), AgeSettings()
    series = [random_snapshot(nodes, edges, rng) for _ in range(batch_size + 1)]
    layout = Layout(variant_for(nodes, series), nodes)
    batch = [make_pair(series[t], series[t + 1], layout) for t in range(batch_size)]
    module = AgeModule(build_network(layout, settings, None), settings)
    optimiser = module.configure_optimizers()["optimizer"]
    times = []
    for _ in range(repeats):
        start = time.process_time()
        optimiser.zero_grad()
        module.losses(batch)["loss"].backward()
        optimiser.step()
        times.append(time.process_time() - start)
    print(
        f"{nodes:,} nodes, {edges:,} edges a snapshot, {layout.variant}, batch of {batch_size}: "
        f"{min(times):.3f} s a step, peak {peak_memory_mb():,.0f} MB"
    )
    return min(times)


def steps():
    small, big = (step_seconds(nodes, 60, batch_size=4, repeats=4) for nodes in (2_000, 20_000))
    print(f"Ten times the nodes take {big / small:.1f} times as long.")


def large():
    step_seconds(150_000, 21_000, batch_size=1, repeats=1)


def sampling():
    """One snapshot of England Covid's size. Time hardly depends on the weights' values."""
    source = random_snapshot(129, 700, np.random.default_rng(0))
    for preset in ("cpu", "authors"):
        network = build_network(Layout("dense", 129), AgeSettings(preset=preset), None)
        network.edge_head.offsets.data[0] = -2.4  # about 670 edges
        sampler, coins = Sampler(network), Coins(np.random.default_rng(0))
        sampler.draw(source, coins)  # loads the compiled kernels
        start = time.process_time()
        for _ in range(5):
            sampler.draw(source, coins)
        weights = sum(weight.numel() for weight in network.parameters())
        print(
            f"{preset}, {weights:,} weights: {(time.process_time() - start) / 5:.3f} s a snapshot"
        )


def main():
    torch.set_num_threads(1)
    parts = {"steps": steps, "large": large, "sampling": sampling}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
