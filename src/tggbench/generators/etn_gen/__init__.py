"""ETN-gen (Longa et al., Communications Physics 2024): nodes ask for their next neighbours.

Over k snapshots each neighbour of a node, the ego, has a code of k bits, the oldest highest. The
ego's past is how many neighbours have each code. Its outcome is how many of each are linked in the
next snapshot, and how many new ones appear, its stubs. The two together are a signature.

``signatures`` counts them, ``outcomes`` draws from them, ``sampling`` reconciles the draws, and
``cycle`` says which snapshots share a model. docs/models/etn-gen.md says what follows the authors.
"""
