"""Which code a result came from, so that a change reruns what it affects and no more."""

import ast
import inspect
import sys
from collections.abc import Iterable
from pathlib import Path

from tggbench.experiments.records import digest
from tggbench.generators.adapter import Adapter
from tggbench.generators.base import Generator
from tggbench.io.storage.files import sha256_of
from tggbench.versions import versions

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = {*sys.stdlib_module_names, "torch", "pytorch_lightning", "lightning_fabric", "sklearn"}
_SHARED = ("graph.py", "arrays.py", "compiled.py", "settings.py", "io/storage/stored.py")
_SCORING = ("metrics", "models", "kernel", "training", "scores.py", "experiments/stages/scoring.py")


def package_code() -> str:
    return _hash_of([_PACKAGE])


def reading_code() -> str:
    return _hash_of(
        _own("bins.py", "loading.py", "io", "datasets", "experiments/stages/datasets.py")
    )


def scoring_code() -> str:
    return _hash_of(_own(*_SCORING))


def report_code() -> str:
    templates = sorted((_PACKAGE / "report/templates").glob("*.*"))
    return _hash_of([*_own("report", "metrics/catalogue.py"), *templates])


def analysis_code() -> str:
    own = ("analyses", "generators/controls", "datasets", "experiments/stages/analyses.py")
    return _hash_of(_own(*_SCORING, *own))


def generator_code(kind: type[Generator]) -> str:
    shared = (
        "generators/base.py",
        "generators/adapter.py",
        "training",
        "experiments/stages/generation.py",
    )
    return _hash_of(_own(*shared) + _sources_of(kind))


def outside_code(kind: type[Generator]) -> str | None:
    """Only a user's own code, so that upgrading tggbench leaves it the same."""
    theirs = [source for source in _sources_of(kind) if not source.is_relative_to(_PACKAGE)]
    return digest(_file_hashes(theirs))[:12] if theirs else None


def _sources_of(kind: type[Generator]) -> list[Path]:
    """The package, or lone module, of the class and of each class that it extends."""
    sources = []
    for ancestor in (kind.wrapped if issubclass(kind, Adapter) else kind).__mro__:
        if ancestor is not Generator and ancestor.__module__.partition(".")[0] not in _LIBRARIES:
            module = Path(inspect.getfile(ancestor))
            in_package = module.with_name("__init__.py").exists()
            sources += [module.parent] if in_package else _with_sibling_imports(module)
    return sources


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
    return digest([_file_hashes(sources), versions()])


def _file_hashes(sources: Iterable[Path]) -> list[str]:
    files = {file for s in sources for file in (s.rglob("*.py") if s.is_dir() else [s])}
    return sorted(map(sha256_of, files))
