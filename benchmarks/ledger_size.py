"""Whole commands on a made-up year of a ledger. Exits with 1 if one is over its target.

At --share 1 it has 10 million rows, 1 million accounts and 365 days.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from tggbench.experiments.running.tether import thread_limits

ROWS, NODES, DAYS = 10_000_000, 1_000_000, 365
NEW_YEAR = 1_672_531_200
TIMES_PANDAS, MODEL_SECONDS, MODEL_GIGABYTES = 3, 900, 8
FORMS = ("bank", "numbers")
"""IBANs, dates and amounts; or numbered accounts and Unix times, which pandas reads faster."""
PANDAS = "import pandas; pandas.read_csv('ledger.csv', dtype={'src': str, 'dst': str})"
DESCRIBE = "describe ledger.csv --bin 1d"
MODEL_STEPS = (
    "generate ledger.csv --bin 1d --model likeness -o fake.npz",
    "evaluate ledger.csv fake.npz --bin 1d --metrics quality,temporal,dynamics",
)


def payments(rows, nodes, rng):
    """Every account pays. Pairs recur, and a few accounts are paid by very many."""
    pairs = 3 * nodes
    payers = np.arange(pairs) % nodes
    payees = (nodes * rng.random(pairs) ** 3).astype(np.int64)
    chosen = np.concatenate([np.arange(nodes), pairs * rng.random(rows - nodes) ** 2]).astype(int)
    rng.shuffle(chosen)
    accounts = rng.permutation(nodes)
    return accounts[payers[chosen]], accounts[payees[chosen]]


def write_ledger(path, share, form):
    import pyarrow
    import pyarrow.csv

    rng, rows, nodes = np.random.default_rng(0), int(ROWS * share), int(NODES * share)
    sources, targets = payments(rows, nodes, rng)
    seconds = NEW_YEAR + np.sort(rng.integers(DAYS * 86_400, size=rows))
    columns = {"src": sources, "dst": targets, "time": seconds}
    if form == "bank":
        ibans = pyarrow.array([f"DE{n:020}" for n in rng.integers(10**18, size=nodes).tolist()])
        columns = {
            "src": ibans.take(sources),
            "dst": ibans.take(targets),
            "time": seconds.astype("datetime64[s]"),
            "amount": rng.lognormal(3.5, 1.5, rows).round(2),
        }
    unquoted = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pyarrow.table(columns), path, unquoted)


def run(label, arguments, folder):
    """Its CPU seconds and peak gigabytes, on one thread."""
    start, one_thread = time.perf_counter(), os.environ | thread_limits(1)
    with (folder / "notices").open("w") as notices:
        process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=folder,
            env=one_thread,
            stdout=subprocess.DEVNULL,
            stderr=notices,
        )
        _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"`{label}` failed.\n{(folder / 'notices').read_text()}")
    seconds, gigabytes = used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9
    wall = time.perf_counter() - start
    print(f"{label:<76}{seconds:>7.1f} CPU s{wall:>7.1f} s{gigabytes:>6.1f} GB", flush=True)
    return seconds, gigabytes


def command(line, folder):
    return run(line, ["-m", "tggbench", *line.split()], folder)


def missed_targets(folder, with_model):
    baseline, _ = run("pandas.read_csv", ["-c", PANDAS], folder)
    ratio = command(DESCRIBE, folder)[0] / baseline
    print(f"describe takes {ratio:.2f} times as long; the target is {TIMES_PANDAS}.")
    missed = ["describe"] * (ratio > TIMES_PANDAS)
    if with_model:
        seconds, gigabytes = zip(*(command(step, folder) for step in MODEL_STEPS), strict=True)
        missed += ["the model's time"] * (sum(seconds) > MODEL_SECONDS)
        missed += ["the model's memory"] * (max(gigabytes) > MODEL_GIGABYTES)
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, nargs="+", default=[0.1, 1])
    parser.add_argument("--form", choices=FORMS, nargs="+", default=FORMS)
    parser.add_argument("--model", action="store_true", help="also generate and evaluate")
    given, missed = parser.parse_args(), []
    for share in given.share:
        for form in given.form:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "ledger.csv"
                # Elsewhere, because a child's peak memory starts at its parent's.
                with ProcessPoolExecutor(1) as pool:
                    pool.submit(write_ledger, path, share, form).result()
                print(f"\n{int(ROWS * share):,} rows as {form}, {path.stat().st_size / 1e6:.0f} MB")
                # The forms hold one graph, so the model runs on the first.
                missed += missed_targets(path.parent, given.model and form == given.form[0])
    if missed:
        sys.exit(f"Over the target: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
