"""Choosing the next questions from the noisy answers so far."""

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.generators.likeness.private.answers import Answers, Plan
from tggbench.generators.likeness.private.denoising import denoised
from tggbench.generators.likeness.summary import octaves

_NOISE_COST, _SHAPE_NOISE_COST = 0.8, 15
"""What noise costs, in edges lost by clipping: in each snapshot, and in a sum over snapshots."""
_MOST_GROUPS, _GROUP_SIGNAL = 8, 30
"""Each group should have so many times as many active nodes as its counts have noise."""


def with_limits(answers: Answers) -> Plan:
    """A higher limit loses fewer edges, and needs more noise."""
    snapshots, deviation = answers.public.snapshots, answers["new"].deviation
    limits = np.minimum(2 ** np.arange(octaves(snapshots) + 1), snapshots)
    left = np.array([edges_left(answers, limit) for limit in limits])
    limit = limits[np.argmax(left - _NOISE_COST * deviation * np.sqrt(limits) * snapshots)]
    shape_limit = limits[np.argmax(left - _SHAPE_NOISE_COST * deviation * limits)]
    return answers.plan._replace(limit=int(limit), shape_limit=int(min(shape_limit, limit)))


def edges_left(answers: Answers, limit: int) -> float:
    """About how many there are if no pair gives more than ``limit``."""
    pairs, deviation = answers["lifetimes"]
    tops = np.minimum(2 ** np.arange(len(pairs)), answers.public.snapshots)
    lives = (np.r_[0, tops[:-1]] + 1 + tops) / 2
    return float(np.minimum(lives, limit) @ np.where(pairs > 2 * deviation, pairs, 0))


def with_groups(answers: Answers) -> Plan:
    """Snapshots of like size, in as many groups as the noise allows."""
    edges = denoised(answers["new"]) + denoised(answers["old"])
    visits = np.minimum(edges, sum(answers.public.nodes) / 2).sum()
    for count in range(_MOST_GROUPS, 0, -1):
        plan = answers.plan._replace(group=_by_size(edges, count))
        noise = answers["new"].deviation * plan.spread(plan.shape_limit)
        if visits / count > _GROUP_SIGNAL * noise:
            break
    return plan


def _by_size(edges: Floats, count: int) -> Ints:
    order = np.argsort(edges, kind="stable")
    weights, group = np.sqrt(edges[order] + 1), np.zeros(len(edges), np.int64)
    group[order] = count * (np.cumsum(weights) - weights / 2) / weights.sum()
    return np.unique(group, return_inverse=True)[1]
