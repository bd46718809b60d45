"""A benchmark and toolkit for generative models of temporal graphs.

The public interface is ``__all__``, here and in ``datasets``, ``kernel`` and ``report``. The names
are in ``__init__.pyi``. Each loads on first use, so that importing the package costs nothing.
"""

import lazy_loader

_load, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if name not in ("datasets", "kernel", "report")]


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version("tggbench")
    return _load(name)
