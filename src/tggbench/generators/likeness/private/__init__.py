"""The summary with differential privacy for one pair's whole history.

    graph -> measuring -> Answers -> estimating -> Summary

To audit the guarantee, read ``counts``, which defines each count with its sensitivity, and
``measuring``, which alone sees the graph and adds the noise. ``questions`` chooses what to ask
next. It and all the rest get nothing but ``Answers``. docs/guarantee.md has the proofs.
"""
