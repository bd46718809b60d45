"""What a differentially private generator promises."""

from math import exp
from typing import Literal, Self

from pydantic import Field

from tggbench.graph import TemporalGraph
from tggbench.settings import Settings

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
    def notice(self) -> str:
        spent = (
            f"This fit spends {self}, and so does each further fit on the same data. "
            "Samples are free. Scores against the original are not private."
        )
        options = ", ".join(_ASSUMED[part][1] for part in self.read_off_the_data)
        return f"{spent} {self.gap} Give {options}." if options else spent

    def __str__(self) -> str:
        return f"epsilon {self.epsilon:g} and delta {self.delta:g}"
