"""DYMOND (Zeno, La Fond and Neville, WWW 2021): three-node motifs that switch on and off.

A triple of nodes has a type, its number of edges, and each node has a role in it:

    type 3, triangle:     three equal3
    type 2, wedge:        one hub and two spokes
    type 1, single edge:  one outlier and two equal2

``fitting``, ``census`` and ``stars`` count. ``triples`` and ``skipping`` draw motifs, and
``sampling`` turns them into a graph.
docs/models/dymond.md says what follows the authors and what is ours.
"""
