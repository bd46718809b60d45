"""Which code a result came from, so that a change reruns what it affects and no more."""

import ast
import inspect
import platform
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from tggbench.experiments.records import digest
from tggbench.generators.base import Generator
from tggbench.io.files import sha256_of

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("tggbench", "numpy", "scipy", "numba", "torch", "pytorch-lightning")
_SHARED = ("graph.py", "arrays.py", "compiled.py", "settings.py", "io/stored.py")


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


def reading_code() -> str:
    return _hash_of(_own("bins.py", "loading.py", "io", "datasets", "experiments/datasets.py"))


def scoring_code() -> str:
    return _hash_of(_own("metrics", "experiments/scoring.py"))


def generator_code(kind: type[Generator]) -> str:
    """Covers the package, or lone module, of the class and of each generator that it extends."""
    sources = _own("generators/base.py", "training", "experiments/generation.py")
    for ancestor in kind.__mro__:
        if issubclass(ancestor, Generator) and ancestor is not Generator:
            module = Path(inspect.getfile(ancestor))
            in_package = module.with_name("__init__.py").exists()
            sources += [module.parent] if in_package else _with_sibling_imports(module)
    return _hash_of(sources)


def _with_sibling_imports(module: Path) -> list[Path]:
    """A lone module, and the modules beside it that it imports, directly or not."""
    found = [module]
    for file in found:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name in [getattr(node, "module", None), *(alias.name for alias in node.names)]:
                    sibling = module.parent / f"{name}.py"
                    if sibling.is_file() and sibling not in found:
                        found.append(sibling)
    return found


def _own(*parts: str) -> list[Path]:
    return [_PACKAGE / part for part in (*_SHARED, *parts)]


def _hash_of(sources: Iterable[Path]) -> str:
    files = {file for s in sources for file in (s.rglob("*.py") if s.is_dir() else [s])}
    return digest([sorted(map(sha256_of, files)), versions()])
