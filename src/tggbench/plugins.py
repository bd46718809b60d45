"""Finding and calling classes that users plug in: generators, and groups of scores."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from importlib.machinery import PathFinder
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from tggbench.errors import InputError


def with_installed(built_in: Mapping[str, str], group: str) -> dict[str, str]:
    """Each name and its class's address. An installed package cannot replace a built-in."""
    installed = {point.name: point.value for point in entry_points(group=group)}
    return {**built_in, **{name: installed[name] for name in sorted(installed.keys() - built_in)}}


def imported(address: str) -> Any:
    """What ``package.module:Class`` names."""
    top = re.split("[.:]", address)[0]
    try:
        # A module beside the user is found under `python`, so it should be under `tggbench`.
        if top and find_spec(top) is None and PathFinder.find_spec(top, [str(Path.cwd())]):
            sys.path.append(str(Path.cwd()))
        return resolve_name(address)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"Cannot import {address}: {error}. Install its package, or add its folder to "
            "PYTHONPATH."
        ) from error


def address_of(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def is_importable(kind: type) -> bool:
    """False for a class in a notebook, a script or a function, which no other process can find."""
    has_file = hasattr(sys.modules.get(kind.__module__), "__file__")
    return has_file and kind.__module__ != "__main__" and "<locals>" not in kind.__qualname__


def call_offering(function: Callable[..., Any], /, *arguments: Any, **offered: Any) -> Any:
    """Pass only those keywords that ``function`` takes."""
    parameters = inspect.signature(function).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    taken = {name: value for name, value in offered.items() if takes_any or name in parameters}
    return function(*arguments, **taken)
