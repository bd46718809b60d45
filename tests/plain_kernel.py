"""Temp-G3NTK in plain NumPy, as a loop over pairs of graphs, and graphs to try it on."""

from itertools import combinations_with_replacement

import numpy as np

FREQUENCIES = 5.0 ** (-np.arange(25) / 5)


def kappa(cosines, layers=1, skip=False, jumping_knowledge=False):
    covariance = tangent = total = cosines
    for _ in range(layers):
        r = np.clip(covariance, -1, 1)
        rest = np.pi - np.arccos(r)
        covariance = (r * rest + np.sqrt(1 - r * r)) / np.pi
        tangent = tangent * (rest / np.pi + skip) + covariance
        total = total + tangent
    return total if jumping_knowledge else tangent


def node_features(events, time="relative", recent=None):
    """h_v for each node that has an event. The events are in order of time."""
    times = events[:, 2] if time == "absolute" else events[-1, 2] - events[:, 2]
    codes = np.repeat(np.hstack([np.cos(np.outer(times, FREQUENCIES)), events[:, 3:]]), 2, axis=0)
    ends = events[:, :2].ravel()
    return np.array([codes[ends == node][-(recent or 0) :].sum(axis=0) for node in np.unique(ends)])


def plain_gram(graphs, time="relative", recent=None, readout="sum", normalise_nodes=True, **deep):
    features = [node_features(events, time, recent) for events in graphs]
    lengths = [np.linalg.norm(rows, axis=1) for rows in features]
    units = [rows / length[:, None] for rows, length in zip(features, lengths, strict=True)]
    matrix = np.zeros((len(graphs), len(graphs)))
    for i, j in combinations_with_replacement(range(len(graphs)), 2):
        pairs = kappa(units[i] @ units[j].T, **deep)
        if not normalise_nodes:
            pairs *= np.outer(lengths[i], lengths[j])
        matrix[i, j] = matrix[j, i] = pairs.mean() if readout == "mean" else pairs.sum()
    return matrix


def random_events(rng, nodes=8, steps=12, events=20):
    """In order of time, with self loops and repeats."""
    rows = rng.integers([nodes, nodes, steps], size=(events, 3))
    return rows[np.argsort(rows[:, 2], kind="stable")]


def early_or_late(count, seed=0):
    """Graphs that are busy in the first or in the second half of 20 steps, and which each is."""
    rng, classes = np.random.default_rng(seed), np.arange(count) % 2
    graphs = [
        np.vstack([random_events(rng, 10, 10, 30) + np.array([0, 0, 10 * late]), (0, 1, 20)])
        for late in classes
    ]
    return graphs, classes
