"""Made-up contacts with teams, busy people and lasting ties."""

import numpy as np

from tggbench import TemporalGraph


def contacts(nodes=60, snapshots=12, rows=1200, teams=4, seed=0, **fields):
    """Node i is in team i % teams."""
    rng = np.random.default_rng(seed)
    activity, team, pairs = rng.pareto(3, nodes) + 1, np.arange(nodes) % teams, []
    for _ in range(rows):
        if pairs and rng.random() < 0.5:
            pairs.append(pairs[-1 - int(min(rng.exponential(rows / 10), len(pairs) - 1))])
            continue
        first = rng.choice(nodes, p=activity / activity.sum())
        liking = activity * np.where(team == team[first], 20, 1) * (np.arange(nodes) != first)
        pairs.append((first, rng.choice(nodes, p=liking / liking.sum())))
    events = np.column_stack([pairs, np.arange(rows) * snapshots // rows])
    ids = [f"Zq-{node:03}-Öl" for node in range(nodes)]
    return TemporalGraph(events, **{"node_ids": ids, "num_snapshots": snapshots} | fields)
