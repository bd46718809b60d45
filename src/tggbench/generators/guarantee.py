"""What a differentially private generator promises."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from math import exp
from typing import Literal, Self

from pydantic import Field

from tggbench.graph import TemporalGraph
from tggbench.settings import Settings

log = logging.getLogger(__name__)

_is_announced = ContextVar("is_announced", default=False)
_ASSUMED = {
    "nodes": ("the list of nodes", "--roster"),
    "times": ("the time span", "--span and --bin"),
}


class Guarantee(Settings):
    """(epsilon, delta)-differential privacy for all that one pair of nodes ever did."""

    epsilon: float = Field(gt=0)
    delta: float = Field(ge=0, lt=1)
    read_off_the_data: tuple[Literal["nodes", "times"], ...] = ()
    """What is taken to be public, and yet came from the private rows."""

    def on(self, graph: TemporalGraph) -> Self:
        declared = graph.info.get("declared", ())
        undeclared = tuple(part for part in _ASSUMED if part not in declared)
        return self.model_copy(update={"read_off_the_data": undeclared})

    @property
    def factor(self) -> float:
        """By which one pair can change the chance of an outcome."""
        return exp(self.epsilon)

    @property
    def gap(self) -> str | None:
        """
        >>> Guarantee(epsilon=1, delta=0, read_off_the_data=["nodes"]).gap
        'The guarantee does not cover the list of nodes, which was read off the data.'
        """
        if not self.read_off_the_data:
            return None
        parts = " or ".join(_ASSUMED[part][0] for part in self.read_off_the_data)
        verb = "were" if len(self.read_off_the_data) > 1 else "was"
        return f"The guarantee does not cover {parts}, which {verb} read off the data."

    @property
    def limits(self) -> str:
        scores = "Scores against the original are not private."
        options = ", ".join(_ASSUMED[part][1] for part in self.read_off_the_data)
        return f"{scores} {self.gap} Give {options}." if options else scores

    @property
    def notice(self) -> str:
        spent = f"This fit spends {self}, and so does each further fit on the same data."
        return f"{spent} Samples are free. {self.limits}"

    def announce(self) -> None:
        if not _is_announced.get():
            log.warning(self.notice)

    def __str__(self) -> str:
        return f"epsilon {self.epsilon:g} and delta {self.delta:g}"


def in_all(fits: Sequence[Guarantee]) -> str:
    """What several fits on the same data spend together. Basic composition bounds it.

    >>> in_all([Guarantee(epsilon=0.5, delta=1e-6)] * 3)
    'at most epsilon 1.5 and delta 3e-06 in all'
    """
    epsilon, delta = sum(fit.epsilon for fit in fits), sum(fit.delta for fit in fits)
    return f"at most epsilon {epsilon:g} and delta {delta:g} in all"


@contextmanager
def already_announced() -> Iterator[None]:
    """Round fits whose spending the user was told of beforehand, so that none repeats it."""
    token = _is_announced.set(True)
    try:
        yield
    finally:
        _is_announced.reset(token)
