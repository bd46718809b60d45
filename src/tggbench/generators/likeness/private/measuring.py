"""The one place where a private fit reads the graph. Only counts with noise leave it."""

from math import fsum, sqrt
from typing import Any

import numpy as np
import opendp.prelude as dp

from tggbench.generators.guarantee import Guarantee
from tggbench.generators.likeness.private.answers import Answers, Noisy, Plan, Public
from tggbench.generators.likeness.private.counts import Count, Counts
from tggbench.generators.likeness.private.planning import with_groups, with_limits
from tggbench.generators.likeness.summary import Question
from tggbench.generators.new_nodes import side_sizes, sides_of
from tggbench.graph import TemporalGraph

ROUNDS = (
    {
        "lifetimes": 3,
        "new": 10,
        "linked": 1,
        "arrived": 5,
        "pair_waits": 3,
        "node_waits": 4,
        "ever_closed": 3,
    },
    {"old": 16, "stayed": 3, "loyalty": 4},
    {"kept": 3, "bands": 22, "busiest": 9, "leaves": 4, "closed": 11},
)
"""Each count's share of the budget. The shares are fixed, whatever the earlier rounds show."""
_NEED_TRIANGLES = ("closed", "ever_closed")
_MARGIN = 1 + 1e-9
"""Covers the rounding of a sensitivity or a share to a float."""


def measure(graph: TemporalGraph, guarantee: Guarantee) -> Answers:
    """The noise has no seed, so each call spends the whole guarantee again."""
    dp.enable_features("contrib")
    public = Public(tuple(side_sizes(graph).tolist()), graph.num_snapshots)
    side = sides_of(graph)
    skipped = () if graph.sides is None else _NEED_TRIANGLES
    rounds = [{n: share for n, share in shares.items() if n not in skipped} for shares in ROUNDS]
    budget = rho_for(guarantee)
    rho_of_a_share = budget / sum(sum(shares.values()) for shares in rounds) / _MARGIN

    answers = Answers(public, Plan(1, 1, np.zeros(public.snapshots, np.int64)))
    for shares, replanned in zip(rounds, (with_limits, with_groups, None), strict=True):
        counts = Counts(graph.events, side, public, answers.plan)
        for name, share in shares.items():
            answers.noisy[name], asked = _noisy(
                name, getattr(counts, name)(), share * rho_of_a_share
            )
            answers.questions.append(asked)
        if replanned:
            answers.plan = replanned(answers)
    if fsum(question.rho for question in answers.questions) > budget:
        raise RuntimeError("The questions cost more than the privacy budget.")
    return answers


def rho_for(guarantee: Guarantee) -> float:
    """The largest zero-concentrated budget that OpenDP converts to no more than the guarantee."""

    def is_enough(deviation: float) -> bool:
        approximate = dp.c.make_zCDP_to_approxDP(_gaussian(deviation))
        epsilon, _ = dp.c.make_fix_delta(approximate, guarantee.delta).map(1.0)
        return bool(epsilon <= guarantee.epsilon)

    return float(_gaussian(dp.binary_search(is_enough, bounds=(0.02, 1e6))).map(1.0))


def _noisy(name: str, count: Count, rho: float) -> tuple[Noisy, Question]:
    sensitivity = count.sensitivity * _MARGIN
    deviation = sensitivity / sqrt(2 * rho)
    mechanism = _gaussian(deviation)
    values = np.reshape(mechanism(count.values.ravel().tolist()), count.values.shape)
    asked = Question(
        name=name,
        sensitivity=count.sensitivity / count.unit,
        deviation=deviation / count.unit,
        rho=mechanism.map(sensitivity),
    )
    return Noisy(values / count.unit, asked.deviation), asked


def _gaussian(deviation: float) -> Any:
    """The discrete Gaussian, on a vector of whole numbers."""
    whole_numbers = dp.vector_domain(dp.atom_domain(T="i64"))
    return dp.m.make_gaussian(whole_numbers, dp.l2_distance(T=float), deviation)
