"""AGE (Fan and Huang, PAKDD 2020): a Transformer that translates a snapshot into the next.

``network`` holds the mathematics, built from ``transformer``, ``heads`` and ``feature_head``.
``layout`` and ``batches`` prepare its input, ``module``, ``calibration`` and ``drift`` fit it, and
``sampling`` draws from it. docs/models/age.md says what follows whom.
"""
