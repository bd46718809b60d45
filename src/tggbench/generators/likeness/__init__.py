"""Likeness: a graph is reduced to totals, and a sample is built from those alone, on new nodes.

    graph -> describing -> Summary -> sampling -> graph
    graph -> private    -> Summary

``summary`` is all that a fit keeps. For each snapshot, ``sampling`` has ``casting`` choose the
nodes and their degrees, ``wiring`` link them, and ``rewiring`` swap edges until the totals match.
``totals`` measures real and generated snapshots alike. docs/models/likeness.md has the method.
"""
