"""D2G2 (Zhang, Zhang, Pfoser and Zhao, SDM 2021): a variational autoencoder for a whole series.

``network`` holds the model, built from ``encoders``, ``latents``, ``edges`` and ``features``.
``batches`` feeds it, ``module`` trains it and ``sampling`` turns its rates into edges.
docs/models/d2g2.md says what follows the authors and what is ours.
"""
