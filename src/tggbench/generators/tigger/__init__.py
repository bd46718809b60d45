"""TIGGER (Gupta, Manchanda, Bedathur and Ranu, AAAI 2022): a language model of temporal walks.

``walks`` cuts the graph into time-respecting walks, and ``network`` learns which node comes next,
and when. ``sampling`` draws new walks, which ``assembly`` counts into snapshots. ``inductive``
holds TIGGER-I, whose nodes are points in an embedding space.

docs/models/tigger.md says what follows the authors and what is ours.
"""
