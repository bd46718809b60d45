"""Named datasets: the catalogue, fetching, recipes and synthetic families."""

from tggbench.datasets.collections import load_collection
from tggbench.datasets.synthetic import barabasi_albert, bipartite_concentration, community_decay

__all__ = ["barabasi_albert", "bipartite_concentration", "community_decay", "load_collection"]
