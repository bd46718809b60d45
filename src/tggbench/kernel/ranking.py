"""NDCG, the score of a forecast."""

import numpy as np

from tggbench.arrays import Floats


def ndcg(gains: Floats, scores: Floats, depth: int = 10) -> float:
    """The mean over rows of NDCG@depth, with linear gains. Each row needs a positive gain.

    Tied scores share their mean gain. It equals scikit-learn's, without the loop over rows.

    >>> ndcg(np.array([[1.0, 0.0, 0.0]]), np.array([[1.0, 2.0, 3.0]]))
    0.5
    """
    discounts = 1 / np.log2(np.arange(min(depth, gains.shape[1])) + 2)
    found = np.zeros(len(gains))
    for discount, score in zip(discounts, _largest(scores, depth).T, strict=True):
        tied = scores == score[:, None]
        found += discount * gains.sum(axis=1, where=tied) / tied.sum(axis=1)
    return float(np.mean(found / (_largest(gains, depth) @ discounts)))


def _largest(rows: Floats, count: int) -> Floats:
    return np.sort(rows, axis=1)[:, ::-1][:, :count]
