"""Time whole processes with a warm compile cache. Exits with 1 if one is over its target.

Each figure is the best of a few runs, after one that fills the caches.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DATASET = "england_covid"
REPEATS = 3


def run(*arguments):
    """The wall and CPU seconds of one command."""
    start, before = time.perf_counter(), os.times()
    command = [sys.executable, "-m", "tggbench", *arguments]
    ended = subprocess.run(command, capture_output=True, text=True)
    if ended.returncode:
        sys.exit(ended.stderr)
    after = os.times()
    cpu = after.children_user + after.children_system
    return time.perf_counter() - start, cpu - before.children_user - before.children_system


def main():
    with tempfile.TemporaryDirectory() as folder:
        sample = str(Path(folder) / "random.npz")
        run("generate", DATASET, "--model", "random", "-o", sample)
        commands = {
            ("--help",): 0.5,
            ("evaluate", DATASET, sample, "--metrics", "quality,temporal"): 3.0,
        }
        print(f"{'command':<10}{'wall s':>8}{'CPU s':>8}{'target':>8}")
        over = []
        for arguments, target in commands.items():
            run(*arguments)
            wall, cpu = min(run(*arguments) for _ in range(REPEATS))
            print(f"{arguments[0]:<10}{wall:>8.2f}{cpu:>8.2f}{target:>8.1f}", flush=True)
            if wall >= target:
                over.append(arguments[0])
    if over:
        sys.exit(f"Over the target: {', '.join(over)}.")


if __name__ == "__main__":
    main()
