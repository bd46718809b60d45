"""A benchmark and toolkit for generative models of temporal graphs.

The public interface is ``__all__``, here and in ``datasets``, ``kernel`` and ``report``. Each name
loads on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tggbench.analyses.audit import audit
    from tggbench.errors import DatasetUnavailableError, InputError
    from tggbench.generators.base import Generator
    from tggbench.generators.registry import generator, load_generator
    from tggbench.generators.search import Range
    from tggbench.graph import TemporalGraph
    from tggbench.io.storage.writing import save
    from tggbench.loading import load, load_generated
    from tggbench.metrics.evaluation import Evaluation, Evaluator, evaluate
    from tggbench.settings import Settings

__all__ = [
    "DatasetUnavailableError",
    "Evaluation",
    "Evaluator",
    "Generator",
    "InputError",
    "Range",
    "Settings",
    "TemporalGraph",
    "audit",
    "evaluate",
    "generator",
    "load",
    "load_generated",
    "load_generator",
    "save",
]

_HOMES = {
    "DatasetUnavailableError": "errors",
    "Evaluation": "metrics.evaluation",
    "Evaluator": "metrics.evaluation",
    "Generator": "generators.base",
    "InputError": "errors",
    "Range": "generators.search",
    "Settings": "settings",
    "TemporalGraph": "graph",
    "audit": "analyses.audit",
    "evaluate": "metrics.evaluation",
    "generator": "generators.registry",
    "load": "loading",
    "load_generated": "loading",
    "load_generator": "generators.registry",
    "save": "io.storage.writing",
}
_PUBLIC_PACKAGES = ("datasets", "kernel", "report")


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version("tggbench")
    if name in _PUBLIC_PACKAGES:
        return import_module(f"tggbench.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'tggbench' has no attribute {name!r}")
    return getattr(import_module(f"tggbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *_PUBLIC_PACKAGES, "__version__"]
