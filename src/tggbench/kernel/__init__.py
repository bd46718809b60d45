"""Temp-G3NTK, a neural tangent kernel for temporal graphs, and its two tasks.

After Tieu, Fu, Zhu, Hamann and He, NeurIPS 2024. The names in ``__init__.pyi`` load on first use,
so that scoring with the kernel does not import scikit-learn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
