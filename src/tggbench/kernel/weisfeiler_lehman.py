"""The Weisfeiler-Lehman subtree kernel, a baseline that sees structure and no time."""

import numpy as np
from scipy import sparse

from tggbench.arrays import Floats, Ints
from tggbench.kernel.features import Contacts


def subtree_gram(contacts: Contacts, colours: Ints, rounds: int) -> Floats:
    """Count the pairs of nodes of equal colour, at the start and after each round of refinement."""
    rng = np.random.default_rng(0)
    links = contacts.links.astype(np.uint64)
    size = len(contacts.now)
    matrix = np.zeros((size, size))
    for _ in range(rounds + 1):
        places = (contacts.graph_of, colours)
        palette = colours.max(initial=0) + 1
        counts = sparse.csr_array((np.ones(len(colours)), places), shape=(size, palette))
        matrix += (counts @ counts.T).toarray()
        # A sum of random 64-bit codes names a multiset of colours without sorting it.
        own, theirs = rng.integers(2**64, size=(2, palette), dtype=np.uint64)
        colours = np.unique(own[colours] + links @ theirs[colours], return_inverse=True)[1]
    return matrix
