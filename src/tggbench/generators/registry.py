"""Generators by name. Each is imported only when it is asked for."""

import os
import re
import sys
from importlib.machinery import PathFinder
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from tggbench.errors import InputError, require_known
from tggbench.generators.adapter import adapt
from tggbench.generators.base import CHECKPOINT, Generator

_BUILT_IN = {
    "tigger": "tggbench.generators.tigger.generator:Tigger",
    "tigger-i": "tggbench.generators.tigger.generator:InductiveTigger",
    "dymond": "tggbench.generators.dymond.generator:Dymond",
    "damnets": "tggbench.generators.damnets.generator:Damnets",
    "age": "tggbench.generators.age.generator:Age",
    "d2g2": "tggbench.generators.d2g2.generator:D2g2",
    "copy": "tggbench.generators.controls.copies:Copy",
    "relabel": "tggbench.generators.controls.copies:Relabel",
    "shuffle": "tggbench.generators.controls.copies:Shuffle",
    "rewire": "tggbench.generators.controls.randomised:Rewire",
    "configuration": "tggbench.generators.controls.configuration:Configuration",
    "random": "tggbench.generators.controls.randomised:Random",
    "markov": "tggbench.generators.controls.randomised:Markov",
    "previous": "tggbench.generators.controls.copies:Previous",
}


def generator(name: str, /, **settings: Any) -> Generator:
    """Make an unfitted generator: a built-in, an entry point, or ``package.module:Class``."""
    return generator_class(name)(**settings)


def load_generator(path: str | os.PathLike[str], model: str | None = None) -> Generator:
    """Open a checkpoint without running any code that it holds or names.

    That is why a generator which is not built in must be given as ``model``.
    """
    path = Path(path)
    header, arrays = CHECKPOINT.read_archive(path)
    saved = str(header.get("model"))
    if model is None and saved not in _BUILT_IN:
        raise InputError(f"{path} was saved by {saved!r}. Give that as the model, if you trust it.")
    kind = generator_class(model or saved)
    if kind.name != saved:
        raise InputError(f"{path} is a checkpoint of {saved!r}, not of {kind.name!r}.")
    with CHECKPOINT.reading(path):
        return kind._from_checkpoint(header, arrays)


def registered() -> dict[str, str]:
    """Each name and its class's address. An installed package cannot replace a built-in."""
    installed = {point.name: point.value for point in entry_points(group="tggbench.generators")}
    return _BUILT_IN | {name: installed[name] for name in sorted(installed.keys() - _BUILT_IN)}


def control_names() -> list[str]:
    return [name for name, address in _BUILT_IN.items() if ".controls." in address]


def generator_class(name: str) -> type[Generator]:
    address = _BUILT_IN.get(name, name)
    if ":" not in address:
        known = registered()
        require_known("model", name, known)
        address = known[name]
    try:
        _allow_import_from_here(address)
        found = resolve_name(address)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"Cannot import {address}: {error}. Install its package, or add its folder to "
            "PYTHONPATH."
        ) from error
    if isinstance(found, type) and issubclass(found, Generator):
        return found
    if isinstance(found, type) and all(hasattr(found, verb) for verb in ("fit", "sample")):
        return adapt(found)
    raise InputError(
        f"{address} is not a subclass of tggbench.Generator, nor a class with fit and sample."
    )


def _allow_import_from_here(address: str) -> None:
    """A module beside the user is found under ``python``, so it should be under ``tggbench``."""
    top = re.split("[.:]", address)[0]
    if top and find_spec(top) is None and PathFinder.find_spec(top, [str(Path.cwd())]):
        sys.path.append(str(Path.cwd()))
