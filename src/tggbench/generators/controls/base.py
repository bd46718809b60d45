"""What the controls share."""

from collections.abc import Mapping
from typing import ClassVar

from tggbench.arrays import AnyArray, Ints
from tggbench.generators.base import Generator
from tggbench.graph import TemporalGraph

KEEPS_ALL = ("features", "direction", "times", "amounts")
"""What a control ``makes`` if it carries over whatever the original has."""


class Control(Generator):
    """Works straight from the original, which it keeps whole as its template."""

    is_control = True
    given: ClassVar[tuple[str, ...]] = ("the edges",)

    @classmethod
    def is_telling_for(cls, graph: TemporalGraph) -> bool:
        """Whether the graph has what this control spoils, so that a table should show it."""
        return True

    def _kept_of(self, graph: TemporalGraph) -> TemporalGraph:
        return graph

    def _fit(self, graph: TemporalGraph, seed: int) -> None:
        """There is nothing to learn."""

    def _state(self) -> Mapping[str, AnyArray]:
        return {}

    def _restore(self, state: Mapping[str, AnyArray]) -> None:
        """The template is all of the state."""


def node_groups(graph: TemporalGraph) -> list[Ints]:
    """The linked nodes, split by side if the graph is bipartite."""
    linked = graph.linked_nodes
    return [linked] if graph.sides is None else [linked[graph.sides[linked] == s] for s in (0, 1)]
