"""A generator whose epsilon is known exactly, to test the audit's claim against."""

import numpy as np

import tggbench
from tggbench.generators.controls.base import Control

from strategies import random_graph


class RandomisedResponse(Control):
    """Tells of each possible pair whether it is ever linked, and lies at odds of 1 to e^epsilon."""

    def __init__(self, epsilon):
        super().__init__()
        self._lie_rate = 1 / (1 + np.exp(epsilon))

    def _sample(self, seed, mode):
        real = self.template
        is_linked = np.zeros((real.num_nodes, real.num_nodes), bool)
        is_linked[real.events[:, 0], real.events[:, 1]] = True
        u, v = np.triu_indices(real.num_nodes, 1)
        told = is_linked[u, v] ^ (np.random.default_rng(seed).random(len(u)) < self._lie_rate)
        return real.with_events(np.column_stack([u, v, 0 * u])[told])


def audited_bounds(epsilon, runs):
    """Nearly every pair is linked, so the lies would line up with coins from the same stream."""
    real, model = random_graph(40, 2, 8_000), RandomisedResponse(epsilon)
    audits = (tggbench.audit(real, model, seed=seed) for seed in range(runs))
    return np.array([audit.scores["privacy/epsilon_lower"] for audit in audits])
