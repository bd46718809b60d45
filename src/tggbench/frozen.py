"""Objects whose arrays stay read-only, in their copies too."""

from typing import Any, TypeVar

import numpy as np

_Value = TypeVar("_Value")


def read_only(value: _Value) -> _Value:
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    return value


class Frozen:
    """``copy.deepcopy`` and ``pickle`` would otherwise hand back arrays that can be written to."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: read_only(value) for name, value in state.items()})
