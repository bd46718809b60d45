"""k-means on the nodes' vectors."""

import warnings

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits
from torch import Tensor

from tggbench.generators.tigger.inductive.nearest import best_rows

_PCA_SIZE = 110
_LEAST_SAMPLE = 20_000
_SAMPLE_PER_CLUSTER = 40


def cluster_centres(vectors: Tensor, most: int, rng: np.random.Generator) -> Tensor:
    """At most ``most`` centres, found on the leading principal axes. Each has a member.

    Ours: on a large graph they are found from a random sample of the vectors.
    """
    sample = max(_LEAST_SAMPLE, _SAMPLE_PER_CLUSTER * most)
    if len(vectors) > sample:
        vectors = vectors[torch.from_numpy(rng.choice(len(vectors), sample, replace=False))]
    mean = vectors.mean(dim=0)
    centred = (vectors - mean).double()
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -_PCA_SIZE:]
    count = min(most, len(torch.unique(vectors, dim=0)))
    means = KMeans(count, n_init=1, random_state=int(rng.integers(2**31)))
    # Threads would add up their parts in any order.
    with threadpool_limits(1, "openmp"), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # of empty clusters, dropped below
        means.fit((centred @ axes).numpy())
    centres: Tensor = (torch.from_numpy(means.cluster_centers_) @ axes.T).float() + mean
    return centres[torch.unique(clusters_of(vectors, centres))]


def clusters_of(vectors: Tensor, centres: Tensor) -> Tensor:
    """The nearest centre to each vector, by Euclidean distance."""
    origin = centres.mean(dim=0)  # or rounding would blur centres that are close together
    centres = centres - origin
    return best_rows(vectors - origin, centres, -centres.square().sum(dim=1) / 2)
