"""What ``privacy/replayed`` gives on made-up data: for honest graphs, and for copies in disguise.

Each process is run at four sizes. The honest columns hold the highest value, the others the lowest.
The first argument is the first seed.
"""

import sys
from pathlib import Path

import tggbench
from tggbench.metrics.interactions.replay import Replay

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from ledgers import PROCESSES, disguised, drawn, mixed, redrawn

SEEDS_BY_SIZE = {60: 10, 500: 10, 5_000: 4, 50_000: 1}
HONEST = ("independent", "redrawn")


def candidates(real, other, seed):
    yield "independent", other
    if real.bins.width > real.interactions.resolution:  # or no time could change
        yield "redrawn", redrawn(real, seed)
    yield "copy", disguised(real, seed)
    for name in ("times", "amounts")[: 1 + (real.interactions.amounts is not None)]:
        shuffled = tggbench.generator(f"shuffle-{name}").fit(real).sample(seed)
        yield f"shuffled {name}", disguised(shuffled, seed)
    if len(real.interactions) >= 5_000:
        yield "30% real", mixed(real, other, 0.3, seed)
        yield "30%, disguised", disguised(mixed(real, other, 0.3, seed), seed)


def main(first_seed=100):
    for process in PROCESSES:
        found = {}
        for size, seeds in SEEDS_BY_SIZE.items():
            for seed in range(first_seed, first_seed + seeds):
                real, other = drawn(process, size, 2 * seed), drawn(process, size, 2 * seed + 1)
                replay = Replay(real, real.interactions)
                for name, graph in candidates(real, other, seed):
                    value = replay.score(graph).scores["privacy/replayed"]
                    found.setdefault(name, []).append(value)
        cells = (f"{n} {(max if n in HONEST else min)(v):.3f}" for n, v in found.items())
        print(f"{process:22}", " | ".join(cells), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
