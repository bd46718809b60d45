"""Temp-G3NTK, a neural tangent kernel for temporal graphs, and its two tasks.

After Tieu, Fu, Zhu, Hamann and He, NeurIPS 2024. The names in ``__all__`` load on first use, so
that scoring with the kernel does not import scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tggbench.kernel.classification import classify
    from tggbench.kernel.forecasting import forecast
    from tggbench.kernel.transformer import TempG3NTK

__all__ = ["TempG3NTK", "classify", "forecast"]

_HOMES = {"TempG3NTK": "transformer", "classify": "classification", "forecast": "forecasting"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
