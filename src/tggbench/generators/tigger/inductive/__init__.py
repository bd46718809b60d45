"""TIGGER-I, whose nodes are points in an embedding space, so that it can make new ones.

A fit has four stages: ``embedding`` trains the GraphSAGE of ``sage``, ``clusters`` groups its
vectors, ``network`` learns walks among them, and ``adversarial`` trains the ``wgan`` that draws new
vectors. ``new_nodes`` then lets walks move among those.
"""
