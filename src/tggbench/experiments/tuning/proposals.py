"""Which settings to try next."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import FrozenTrial, TrialState

from tggbench.experiments.tuning.task import Task
from tggbench.generators.search import Range, SearchSpace

_RANDOM_TRIALS = 5
_ATTEMPTS = 500


def distributions_of(space: SearchSpace) -> dict[str, BaseDistribution]:
    distributions: dict[str, BaseDistribution] = {}
    for name, span in space.items():
        if not isinstance(span, Range):
            distributions[name] = CategoricalDistribution(list(span))
        elif isinstance(span.low, int) and isinstance(span.high, int):
            distributions[name] = IntDistribution(span.low, span.high, log=span.log)
        else:
            distributions[name] = FloatDistribution(span.low, span.high, log=span.log)
    return distributions


def propose(task: Task, tried: Sequence[FrozenTrial], seed: Sequence[int]) -> dict[str, Any] | None:
    """The defaults first, and never what was tried. None if nothing new can be found.

    TPE draws in a scratch study, so that a repeat leaves no trial behind.
    """
    distributions = distributions_of(task.space)
    seen = [trial.params for trial in tried]
    defaults = {name: task.baseline[name] for name in distributions}
    if defaults not in seen:
        return defaults

    number = int(np.random.SeedSequence(seed).generate_state(1)[0])
    sampler = optuna.samplers.TPESampler(seed=number, n_startup_trials=_RANDOM_TRIALS)
    scratch = optuna.create_study(sampler=sampler)
    scratch.add_trials([trial for trial in tried if trial.state != TrialState.FAIL])
    for _ in range(_ATTEMPTS):
        if (settings := scratch.ask(distributions).params) not in seen:
            return settings
        if scratch.sampler is sampler:
            scratch.sampler = optuna.samplers.RandomSampler(number)
    return None
