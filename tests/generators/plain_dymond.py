"""DYMOND as plain loops over every triple: the oracle for the sparse code."""

from itertools import combinations, permutations
from math import comb

import networkx as nx
import numpy as np

EQUAL3, HUB, SPOKE, EQUAL2, OUTLIER = range(5)
ROLES = {3: (EQUAL3, EQUAL3), 2: (HUB, SPOKE), 1: (OUTLIER, EQUAL2)}


def fit(events, num_snapshots):
    """Arrivals, N_i, mu_i and the role counts."""
    size = max(max(u, v) for u, v, _ in events) + 1
    snapshots = [nx.empty_graph(size) for _ in range(num_snapshots)]
    for u, v, t in events:
        snapshots[t].add_edge(u, v)
    arrivals = [min(t for t, s in enumerate(snapshots) if s[node]) for node in range(size)]

    roles, share = np.zeros((size, 5)), {}
    for u, v, t in events:
        graph = snapshots[t]
        thirds = {3: [], 2: [], 1: []}
        for w in range(size):
            if w not in (u, v) and arrivals[w] <= t:
                thirds[1 + graph.has_edge(u, w) + graph.has_edge(v, w)].append(w)
        paid = next((kind for kind in (3, 2, 1) if thirds[kind]), None)
        for w in thirds.get(paid, []):
            share[u, v, t, paid] = each = 1 / len(thirds[paid])
            if paid == 3:
                roles[[u, v], EQUAL3] += each / 2
            elif paid == 2:
                hub, spoke = (u, v) if graph.has_edge(u, w) else (v, u)
                roles[hub, HUB] += each / 2
                roles[spoke, SPOKE] += each
            else:
                roles[[u, v], EQUAL2] += each
                roles[w, OUTLIER] += each

    triples, earnings = np.zeros(3, int), np.zeros(3)
    for triple in combinations(range(size), 3):
        shown = {
            t: [pair for pair in combinations(triple, 2) if snapshots[t].has_edge(*pair)]
            for t in range(max(arrivals[node] for node in triple), num_snapshots)
        }
        if kind := max(map(len, shown.values())):
            triples[kind - 1] += 1
            for t, edges in shown.items():
                if len(edges) == kind:
                    earnings[kind - 1] += np.mean([share.get((*e, t, kind), 0) for e in edges])
    return arrivals, triples, earnings / num_snapshots / np.maximum(triples, 1), roles


def weight(triple, centre, side, activity):
    shape = sum(centre[x] * side[y] * side[z] for x, y, z in permutations(triple)) / 2
    return shape * sum(activity[node] for node in triple)


def sample(model, num_snapshots, rng):
    """The set of (u, v, t) of one draw at the default settings."""
    size = len(model.arrivals)
    arrival = np.floor(rng.exponential(model.arrivals.mean(), size))
    counts, events = model.roles.copy(), set()
    for t in range(num_snapshots):
        present = np.flatnonzero(arrival <= t).tolist()
        pool = [triple for triple in combinations(present, 3) if t in arrival[list(triple)]]
        offered = len(pool)
        for kind, (centre_role, side_role) in ROLES.items():
            left = np.where(counts > 1e-9, counts, 0)
            chances = left / np.maximum(left.sum(axis=1, keepdims=True), 1e-300)
            centre, side = chances[:, centre_role], chances[:, side_role]
            activity = model.roles[:, list({centre_role, side_role})].sum(axis=1)
            weights = [weight(triple, centre, side, activity) for triple in pool]
            for _ in range(round(model.triples[kind - 1] * offered / comb(size, 3))):
                if not any(weights):
                    break
                index = rng.choice(len(pool), p=np.array(weights) / sum(weights))
                triple, _ = list(pool.pop(index)), weights.pop(index)
                presence = 1 - np.exp(-rng.exponential(model.rates[kind - 1]))
                x = triple.pop(rng.choice(3, p=centre[triple] / centre[triple].sum()))
                y, z = triple
                edges = {3: [(x, y), (x, z), (y, z)], 2: [(x, y), (x, z)], 1: [(y, z)]}[kind]
                for time in range(t, num_snapshots):
                    if rng.random() < presence:
                        events |= {(min(edge), max(edge), time) for edge in edges}
                        counts[x, centre_role] -= 1
                        counts[[y, z], side_role] -= 1
    return events
