"""The versions that a result records."""

import platform
from functools import cache
from importlib.metadata import version

_LIBRARIES = ("tggbench", "numpy", "scipy", "numba", "torch", "pytorch-lightning")


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
