"""A Griffe extension: ``load`` and ``load_generated`` get the signatures that their callers see.

In the source each takes one dataclass, whose fields a decorator turns into its arguments.
"""

import inspect
from typing import Any

import griffe


class CalledAs(griffe.Extension):
    def on_function_instance(self, *, func: griffe.Function, **_: Any) -> None:
        if any(each.callable_path.endswith("._called_as") for each in func.decorators):
            signature = inspect.signature(griffe.dynamic_import(func.path))
            func.parameters = griffe.Parameters(*map(_parameter, signature.parameters.values()))


def _parameter(given: inspect.Parameter) -> griffe.Parameter:
    annotation = inspect.formatannotation(given.annotation)
    return griffe.Parameter(
        given.name,
        annotation=annotation.replace("collections.abc.", "").replace("tggbench.graph.", ""),
        kind=griffe.ParameterKind[given.kind.name.lower()],
        default=None if given.default is given.empty else repr(given.default),
    )
