"""Any class with ``fit`` and ``sample``, behind the generator contract."""

import inspect
from collections.abc import Mapping
from copy import deepcopy
from functools import cache
from typing import Any, ClassVar

import numpy as np
from pydantic import create_model

from tggbench.arrays import AnyArray
from tggbench.errors import InputError
from tggbench.generators.base import Generator
from tggbench.graph import TemporalGraph
from tggbench.plugins import address_of, call_offering
from tggbench.settings import Settings, recorded, steady_repr

_DECLARATIONS = (
    "modes",
    "makes_features",
    "makes",
    "given",
    "keeps_node_ids",
    "uses_gpu",
    "is_random",
    "sample_sizes",
    "has_validation_loss",
    "search_space",
    "budget_settings",
    "check_settings",
)


class Adapter(Generator):
    """Passes ``seed``, ``device`` and ``mode`` to those methods that take them."""

    wrapped: ClassVar[type]

    def _new_model(self) -> Any:
        return self.wrapped(**dict(self.settings))

    def _fit(self, graph: TemporalGraph, seed: int) -> None:
        self._model = self._new_model()
        call_offering(self._model.fit, graph, seed=seed, device=self.device)
        curves = getattr(self._model, "curves", {})
        self.curves = {name: [float(value) for value in curve] for name, curve in curves.items()}

    def _sample(self, seed: int, mode: str, **sizes: int) -> TemporalGraph:
        sample: TemporalGraph | AnyArray | list[Any] = call_offering(
            self._model.sample, seed=seed, mode=mode, **sizes
        )
        if isinstance(sample, np.ndarray | list):
            return self.template.with_events(sample)
        return sample

    def _state(self) -> Mapping[str, AnyArray]:
        self._require_state_methods()
        return {name: np.asarray(array) for name, array in self._model.get_state().items()}

    def _restore(self, state: Mapping[str, AnyArray]) -> None:
        self._require_state_methods()
        self._model = self._new_model()
        self._model.set_state(dict(state))

    def _saved_settings(self) -> dict[str, Any]:
        """Only those given, since a default such as a dtype would not come back from JSON."""
        return recorded(self.settings, exclude_unset=True)

    @classmethod
    def can_be_saved(cls) -> bool:
        return hasattr(cls.wrapped, "get_state") and hasattr(cls.wrapped, "set_state")

    def _require_state_methods(self) -> None:
        if not self.can_be_saved():
            raise InputError(f"{self.name} cannot be saved: it lacks get_state and set_state.")


@cache
def adapt(plain: type) -> type[Generator]:
    members = {name: getattr(plain, name) for name in _DECLARATIONS if hasattr(plain, name)}
    members |= {
        "name": address_of(plain),
        "wrapped": plain,
        "settings_type": _settings_type(plain),
        "__doc__": plain.__doc__,
    }
    return type(plain.__name__, (Adapter,), members)


def adapt_instance(model: Any) -> tuple[type[Generator], dict[str, Any]]:
    """Each fit starts from a copy, since an instance may hold more than its settings tell."""
    plain: type = type(model)
    general, prototype, own = adapt(plain), _copied(model), settings_of(model)
    members = {name: getattr(model, name) for name in _DECLARATIONS if hasattr(model, name)}

    def __init__(self: Adapter, /, **settings: Any) -> None:
        if steady_repr(settings) != steady_repr(own):
            raise InputError(f"An instance of {plain.__name__} keeps its settings. Give the class.")
        Adapter.__init__(self, **own)

    fields: dict[str, Any] = dict.fromkeys(own, (Any, ...))
    members |= {
        "name": general.name,
        "settings_type": create_model(plain.__name__, __base__=Settings, **fields),
        "check_settings": {},
        "search_space": {},
        "__init__": __init__,
        "_new_model": lambda _: _copied(prototype),
    }
    return type(plain.__name__, (general,), members), own


def settings_of(model: Any) -> dict[str, Any]:
    """Of a plain instance: the attributes that are named after its constructor's parameters."""
    if isinstance(model, Generator):
        given = model.settings.model_fields_set
        return {name: value for name, value in model.settings if name in given}
    names = inspect.signature(type(model)).parameters
    return {name: getattr(model, name) for name in names if hasattr(model, name)}


def _copied(model: Any) -> Any:
    try:
        return deepcopy(model)
    except (TypeError, RuntimeError) as error:
        raise InputError(
            f"Each fit needs a copy of the {type(model).__name__}: {error}. Give its class."
        ) from error


def _settings_type(plain: type) -> type[Settings]:
    """One setting for each named parameter of the constructor. Its value is passed as given."""
    fields: dict[str, Any] = {
        name: (Any, ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in inspect.signature(plain).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }
    return create_model(f"{plain.__name__}Settings", __base__=Settings, **fields)
