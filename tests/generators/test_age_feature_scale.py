"""Standardising node features, and undoing it."""

import numpy as np
import pytest

from tggbench import InputError
from tggbench.generators.neural.features import FeatureScale

RNG = np.random.default_rng(0)
CONTINUOUS = RNG.normal([5, -300], [0.1, 40], size=(6, 30, 2))
COINS = RNG.integers(2, size=(6, 30, 2))
ONE_HOT = np.eye(3)[RNG.integers(3, size=(6, 30))]
CONSTANT = np.full((6, 30, 1), 0.1)
FEATURES = np.concatenate([CONTINUOUS, COINS, ONE_HOT, ONE_HOT, CONSTANT], axis=2)


def test_columns_are_told_apart_and_only_continuous_ones_are_scaled():
    scale = FeatureScale.of(FEATURES)
    assert scale.is_binary.tolist() == [False] * 2 + [True] * 8 + [False]
    assert scale.one_hot_group.tolist() == [-1] * 4 + [0] * 3 + [1] * 3 + [-1]
    scaled = scale.standardise(FEATURES)
    assert scaled[..., :2].mean(axis=(0, 1)) == pytest.approx([0, 0], abs=1e-9)
    assert scaled[..., :2].std(axis=(0, 1)) == pytest.approx([1, 1])
    assert (scaled[..., 2:10] == FEATURES[..., 2:10]).all()
    assert not scaled[..., 10].any()


def test_a_stored_scale_restores_and_clips():
    scale = FeatureScale.from_arrays(FeatureScale.of(FEATURES).to_arrays())
    assert scale.restore(scale.standardise(FEATURES)) == pytest.approx(FEATURES)
    far = np.full(11, 100.0)
    assert scale.restore(far)[0] > FEATURES[..., 0].max()
    assert scale.restore(far)[10] == 0.1
    assert (scale.restore(far, clip=True) == FEATURES.max(axis=(0, 1))).all()


def test_a_variance_that_overflows_is_refused():
    with pytest.raises(InputError, match="Rescale"):
        FeatureScale.of(np.array([[1e300], [-1e300]]))
