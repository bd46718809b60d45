"""Fits of a few steps, with more than one check in each stage."""

from functools import cache

import numpy as np

from tggbench.generators.registry import generator_class

from strategies import random_graph

_RNG = np.random.default_rng(0)
_FEATURES = np.dstack([_RNG.normal(size=(8, 20)), _RNG.integers(2, size=(8, 20))])
REAL = random_graph(20, 8, 160, features=_FEATURES, labels=["a", "b"] * 10)
_SETTINGS = {
    "age": {"steps": 5},
    "damnets": {"steps": 12, "check_every": 2},
    "d2g2": {"steps": 8, "warmup": 0.5, "validate_from": 0.5},
    "tigger": {"epochs": 3},
    "tigger-i": {"epochs": 2, "embedding_steps": 3, "wgan_steps": 5},
}
NEURAL = list(_SETTINGS)
INTERVALS = [
    "age.module._CHECK_EVERY",
    "d2g2.module._LEAST_STEPS_BETWEEN_CHECKS",
    "tigger.inductive.embedding._CHECK_EVERY",
    "tigger.inductive.adversarial._CHECK_EVERY",
]


def tiny(name, **settings):
    kind = generator_class(name)
    return kind(**{**kind.check_settings, **_SETTINGS.get(name, {}), **settings})


@cache
def plain(name):
    """Fitted with no option, and shared."""
    return tiny(name).fit(REAL, device="cpu")


def is_same_fit(one, other):
    ours, theirs = one._state(), other._state()
    return one.curves == other.curves and all(np.array_equal(ours[k], theirs[k]) for k in theirs)
