"""A generator with its settings, under the name that the tables give it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tggbench.generators.base import Generator
from tggbench.generators.guarantee import Guarantee
from tggbench.generators.registry import generator_class
from tggbench.graph import TemporalGraph
from tggbench.results import Result
from tggbench.settings import recorded


@dataclass(frozen=True)
class Contender:
    label: str
    generator: str | type[Generator]
    """By name or address, where another process must find it."""
    given: Mapping[str, Any]

    @property
    def kind(self) -> type[Generator]:
        return generator_class(self.generator)

    @property
    def settings(self) -> dict[str, Any]:
        """For the record, with the defaults filled in."""
        return recorded(self.kind.settings_type.checked(self.given, self.label))

    def new(self) -> Generator:
        return self.kind(**self.given)

    def guarantee_on(self, graph: TemporalGraph) -> Guarantee | None:
        """What each fit will spend."""
        try:
            guarantee = self.new().guarantee
        except Exception:  # then no fit will begin, and that is where the reason is given
            return None
        return guarantee and guarantee.on(graph)

    def about(self, mode: Any, seed: int, fit_seed: int) -> Result:
        return Result(
            model=self.label,
            mode=mode,
            seed=seed,
            fit_seed=fit_seed,
            generator=self.generator if isinstance(self.generator, str) else self.kind.name,
            control=self.kind.is_control,
            keeps_node_ids=self.kind.keeps_node_ids,
            settings=self.settings,
        )
