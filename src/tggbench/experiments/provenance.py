"""Which code a result came from, so that a change reruns what it affects and no more.

Our own code is found from the import graph. A user's is the package or folder of their class.
"""

import ast
import inspect
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import grimp

from tggbench.experiments.records import digest
from tggbench.generators.adapter import Adapter
from tggbench.io.storage.files import sha256_of
from tggbench.metrics.groups import Catalogue, Metrics
from tggbench.versions import versions

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = {*sys.stdlib_module_names, "torch", "pytorch_lightning", "lightning_fabric", "sklearn"}


def package_code() -> str:
    return digest([_file_hashes([_PACKAGE]), versions()])


def stage_code(stage: str, plugged_in: Iterable[type] = ()) -> str:
    """``stage`` names a module of ``stages``. It finds its generators and scores by name."""
    return digest([_file_hashes(stage_files(stage, plugged_in)), versions()])


def stage_files(stage: str, plugged_in: Iterable[type] = ()) -> list[Path]:
    kinds = list(plugged_in)
    waiting = ["tggbench.experiments.__main__", f"tggbench.experiments.stages.{stage}"]
    waiting += [ancestor.__module__ for kind in kinds for ancestor in kind.__mro__]
    imports, modules = _import_graph(), set()
    # What logs a stage to MLflow cannot change its results.
    ours = {m for m in imports.modules if not m.startswith("tggbench.experiments.tracking")}
    while waiting:
        if (module := waiting.pop()) not in modules and module in ours:
            modules.add(module)
            package = module.rpartition(".")[0]  # importing a module runs its package first
            waiting += [package, *imports.find_modules_directly_imported_by(module)]
    files = [source for kind in kinds for source in _outside_sources(kind)]
    for path in (_PACKAGE.joinpath(*module.split(".")[1:]) for module in modules):
        if path.is_dir():
            files += [path / "__init__.py", *path.glob("templates/*.*")]
        else:
            files.append(path.with_suffix(".py"))
    return files


def scorers_of(metrics: Metrics) -> list[type]:
    return [group.kind for group in Catalogue(metrics).computed]


def outside_code(*kinds: type) -> str | None:
    """Only a user's own code, so that upgrading tggbench leaves it the same."""
    theirs = [source for kind in kinds for source in _outside_sources(kind)]
    return digest(_file_hashes(theirs))[:12] if theirs else None


@cache
def _import_graph() -> grimp.ImportGraph:
    return grimp.build_graph("tggbench", exclude_type_checking_imports=True, cache_dir=None)


def _outside_sources(kind: type) -> list[Path]:
    """The package, or lone module, of the class and of each class that it extends."""
    sources = []
    for ancestor in (kind.wrapped if issubclass(kind, Adapter) else kind).__mro__:
        if ancestor.__module__.partition(".")[0] not in {*_LIBRARIES, "tggbench"}:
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


def _file_hashes(sources: Iterable[Path]) -> list[str]:
    files = {file for s in sources for file in (s.rglob("*.py") if s.is_dir() else [s])}
    return sorted(map(sha256_of, files))
