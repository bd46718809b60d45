"""Noticing when code seeds, or draws from, a random generator that the whole process shares."""

import random
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

_UNUSUAL_SEED = 2_718_281_829


class _Shared(NamedTuple):
    read: Callable[[], Any]
    write: Callable[[Any], object]
    seed: Callable[[int], object]
    comparable: Callable[[Any], object]


def moved_by(work: Callable[[], object]) -> list[str]:
    """The libraries whose global generator ``work`` leaves in another state. All are put back.

    >>> moved_by(random.random), moved_by(np.random.default_rng(0).random)
    (['random'], [])
    """
    shared = _shared_generators()
    callers = {name: each.read() for name, each in shared.items()}

    def states() -> dict[str, object]:
        return {name: each.comparable(each.read()) for name, each in shared.items()}

    try:
        # Work that seeds as it did last time would otherwise end in the state that it found.
        for each in shared.values():
            each.seed(_UNUSUAL_SEED)
        before = states()
        work()
        return [name for name, state in states().items() if state != before[name]]
    finally:
        for name, each in shared.items():
            each.write(callers[name])


def _shared_generators() -> dict[str, _Shared]:
    shared = {
        "random": _Shared(random.getstate, random.setstate, random.seed, tuple),
        "NumPy": _Shared(
            np.random.get_state,
            np.random.set_state,
            np.random.seed,
            lambda state: (state[1].tobytes(), *state[2:]),
        ),
    }
    if torch := sys.modules.get("torch"):  # a generator that has not loaded it does not use it
        own = torch.default_generator
        shared["torch"] = _Shared(
            own.get_state, own.set_state, own.manual_seed, lambda state: state.numpy().tobytes()
        )
    return shared
