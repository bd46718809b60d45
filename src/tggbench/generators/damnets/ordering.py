"""The order in which DAMNETS reads and writes the nodes.

The decoder knows a column only by its path in a tree over that order, so it can learn where edges
fall only if nodes that behave alike stand together.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from tggbench.arrays import Ints


def node_order(kind: str, snapshots: Sequence[Ints], num_nodes: int) -> Ints:
    """The nodes from first to last, given each snapshot's edges.

    >>> node_order("degree", [np.array([(0, 2), (1, 2)]), np.array([(1, 2)])], 3).tolist()
    [2, 1, 0]
    """
    edges = np.concatenate(snapshots)
    if kind == "degree":
        return np.argsort(-np.bincount(edges.ravel(), minlength=num_nodes), kind="stable")
    if kind == "neighbours":
        pairs = sparse.csr_matrix((np.ones(len(edges)), edges.T), shape=(num_nodes, num_nodes))
        return np.asarray(reverse_cuthill_mckee(pairs), np.int64)
    return np.arange(num_nodes)


def renumbered(edges: Ints, numbers: Ints) -> Ints:
    """The lower end stays first."""
    return np.sort(numbers[edges], axis=1)
