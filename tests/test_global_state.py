"""No score touches a global random generator. The battery asks the same of every generator."""

import random

import numpy as np
import torch

import tggbench
import tggbench.progress  # Rich draws one number as it loads
from tggbench.generators.global_state import moved_by
from tggbench.metrics.groups import built_in

from strategies import random_graph


def test_looking_for_a_change_makes_none():
    before = random.getstate(), torch.get_rng_state().tolist()
    assert moved_by(lambda: (random.random(), torch.rand(1))) == ["random", "torch"]
    assert (random.getstate(), torch.get_rng_state().tolist()) == before


def test_no_score_touches_global_random_state():
    fields = {"features": np.random.default_rng(0).random((12, 30, 2)), "labels": ["a", "b"] * 15}
    real, fake = (random_graph(30, 12, 600, seed, **fields) for seed in range(2))
    groups = [n for n, group in built_in().items() if not (group.needs_refit or group.derived_from)]
    scores = {}

    def score():
        scores.update(tggbench.evaluate(real, fake, groups, encoder={"steps": 2}).scores)
        scores.update(tggbench.audit(real, tggbench.generator("rewire")).scores)

    assert moved_by(score) == []
    trained = ("utility/link_auc", "privacy/nndr_dtw", "privacy/copied", "privacy/membership_auc")
    assert None not in [scores[name] for name in trained]
