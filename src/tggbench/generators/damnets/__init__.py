"""DAMNETS (Clarkson, Cucuringu, Elliott and Reinert, LoG 2022): a tree of changes for each row.

``trees`` finds the intervals that hold a change, ``blocks`` cuts a large graph's rows into runs,
and ``batching`` turns both into tensors. ``network`` is the mathematics, built from ``layers`` and
trained by ``module``. ``sampling`` draws from it through the compiled copy in ``kernels``.
docs/models/damnets.md says what follows the authors and what is ours.
"""
