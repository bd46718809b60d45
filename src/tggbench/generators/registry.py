"""Generators by name. Each is imported only when it is asked for."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias, cast
from zipfile import is_zipfile

from tggbench.errors import InputError, require_known
from tggbench.generators.adapter import Adapter, adapt, adapt_instance, settings_of
from tggbench.generators.base import CHECKPOINT, Generator
from tggbench.plugins import imported, with_installed
from tggbench.settings import steady_repr

Model: TypeAlias = str | type | Generator | Any
"""A name or ``package.module:Class``; or a class with ``fit`` and ``sample``, or an instance."""

_BUILT_IN = {
    "likeness": "tggbench.generators.likeness.generator:Likeness",
    "tigger": "tggbench.generators.tigger.generator:Tigger",
    "tigger-i": "tggbench.generators.tigger.generator:InductiveTigger",
    "dymond": "tggbench.generators.dymond.generator:Dymond",
    "damnets": "tggbench.generators.damnets.generator:Damnets",
    "age": "tggbench.generators.age.generator:Age",
    "d2g2": "tggbench.generators.d2g2.generator:D2g2",
    "etn-gen": "tggbench.generators.etn_gen.generator:EtnGen",
    "mtm": "tggbench.generators.mtm.generator:Mtm",
    "copy": "tggbench.generators.controls.copies:Copy",
    "relabel": "tggbench.generators.controls.copies:Relabel",
    "shuffle": "tggbench.generators.controls.copies:Shuffle",
    "shuffle-times": "tggbench.generators.controls.shuffled:ShuffleTimes",
    "shuffle-amounts": "tggbench.generators.controls.shuffled:ShuffleAmounts",
    "rewire": "tggbench.generators.controls.randomised:Rewire",
    "configuration": "tggbench.generators.controls.configuration:Configuration",
    "random": "tggbench.generators.controls.randomised:Random",
    "markov": "tggbench.generators.controls.randomised:Markov",
    "previous": "tggbench.generators.controls.copies:Previous",
}


def generator(name: str, /, **settings: Any) -> Generator:
    """Make an unfitted generator or control.

    Args:
        name: A built-in name such as ``"likeness"``, an installed entry point, or
            ``"package.module:Class"``. ``tggbench models`` lists the names.
        **settings: That generator's own settings. Its page in the manual lists them, and so does
            the ``settings`` attribute of the result.

    Returns:
        A generator, ready for ``fit``.

    Raises:
        InputError: The name or a setting is unknown, or a value is not valid.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> model = tggbench.generator("rewire", rate=0.5)
        >>> model.fit(real).sample(seed=0).num_edges == real.num_edges
        True
    """
    return generator_class(name)(**settings)


def load_generator(path: str | os.PathLike[str], model: str | None = None) -> Generator:
    """Open a checkpoint, without running any code that it holds or names.

    Args:
        path: What ``Generator.save`` wrote. A ``.json`` file is the summary that ``likeness``
            saves.
        model: The generator's name or ``"package.module:Class"``. It is needed for one that is not
            built in, because a checkpoint is never trusted to choose code.

    Returns:
        The fitted generator, which gives the same samples as before it was saved.

    Raises:
        InputError: The file is damaged, or is another generator's.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> model = tggbench.generator("markov").fit(real)
        >>> model.save("markov.ckpt")
        >>> tggbench.load_generator("markov.ckpt").sample(seed=1) == model.sample(seed=1)
        True
    """
    path = Path(path)
    if path.suffix.lower() == ".json" and model in (None, "likeness") and not is_zipfile(path):
        likeness: Any = generator_class("likeness")
        return cast(Generator, likeness.from_summary(path))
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
    return with_installed(_BUILT_IN, "tggbench.generators")


def is_built_in(name: str) -> bool:
    return name in _BUILT_IN


def is_ours(kind: type[Generator]) -> bool:
    """Whether it is the built-in class itself. Anyone's class can take one of our names."""
    return is_built_in(kind.name) and generator_class(kind.name) is kind


def keeps_only_totals(model: Generator) -> bool:
    """A claim that a gate relies on, so only ours are believed."""
    return model.keeps_only_totals and is_ours(type(model))


def control_names() -> list[str]:
    return [name for name, address in _BUILT_IN.items() if ".controls." in address]


def generator_class(model: Model) -> type[Generator]:
    found: Any = model
    if isinstance(model, str):
        address = _BUILT_IN.get(model, model)
        if ":" not in address:
            require_known("model", model, registered())
            address = registered()[model]
        found = imported(address)
    if isinstance(found, type) and issubclass(found, Generator):
        return found
    if isinstance(found, type) and _has_verbs(found):
        return adapt(found)
    raise InputError(
        f"{model} is not a subclass of tggbench.Generator, nor a class with fit and sample."
    )


def recipe_of(model: Model) -> tuple[type[Generator], dict[str, Any]]:
    """The class and the settings that make such a generator afresh. An instance is left alone."""
    if isinstance(model, str | type) or not _has_verbs(model):
        return generator_class(model), {}
    if isinstance(model, Adapter) or (isinstance(model, Generator) and is_built_in(model.name)):
        return type(model), settings_of(model)
    return adapt_instance(model)


def variable_recipe_of(model: Model) -> tuple[type[Generator], dict[str, Any]]:
    """One whose settings can be changed, so an instance must be no more than they tell."""
    kind, settings = recipe_of(model)
    if isinstance(model, str | type) or kind is type(model):
        return kind, settings
    with suppress(TypeError):  # it keeps no attribute for a required parameter
        if steady_repr(vars(type(model)(**settings))) == steady_repr(vars(model)):
            return generator_class(type(model)), settings
    raise InputError(
        f"This {type(model).__name__} cannot be made again from its attributes, so trials would be "
        "of another model. Give the class, and any settings as fixed."
    )


def is_model(entry: object) -> bool:
    """Whether it stands for a generator, and not for a graph or a graph's file."""
    if not isinstance(entry, str):
        return isinstance(entry, type) or callable(getattr(entry, "fit", None))
    is_file = Path(entry).exists() or (":" not in entry and Path(entry).suffix)
    return entry in registered() or not is_file


def label_of(entry: object) -> str:
    """What to call an entry that was given no name."""
    if isinstance(entry, str | os.PathLike):
        return str(entry)
    name = getattr(entry, "name", None)
    if isinstance(name, str) and name in _BUILT_IN:
        return name
    return (entry if isinstance(entry, type) else type(entry)).__name__


def _has_verbs(model: object) -> bool:
    return hasattr(model, "fit") and hasattr(model, "sample")
