"""Fitting and sampling a generator, with a record of what that cost."""

from collections.abc import Callable
from functools import partial
from math import isfinite
from time import process_time
from typing import TypeVar

from tggbench.compiled import time_call
from tggbench.generators.base import Generator
from tggbench.graph import TemporalGraph
from tggbench.results import Result

_T = TypeVar("_T")


class Fit:
    def __init__(
        self, model: Generator, original: TemporalGraph, seed: int, device: str = "auto"
    ) -> None:
        self.model = model
        _, self._cost = _with_cost(
            "fit", partial(self.model.fit, original, seed=seed, device=device)
        )

    def sample(self, seed: int, mode: str) -> tuple[TemporalGraph, Result]:
        graph, cost = _with_cost("sample", partial(self.model.sample, seed, mode=mode))
        curves = {
            name: [float(value) if isfinite(value) else None for value in curve]
            for name, curve in self.model.curves.items()
        }
        info = {"edges": graph.num_edges, **graph.info}
        costs: dict[str, float | None] = {**self._cost, **cost}
        result = Result(info=info, curves=curves, cost=costs, fit_device=self.model.fit_device)
        if guarantee := self.model.guarantee:
            result |= Result(guarantee=guarantee.model_dump(mode="json"))
        return graph, result


def _with_cost(name: str, work: Callable[[], _T]) -> tuple[_T, dict[str, float]]:
    """CPU time is there because other work on the same cores stretches the wall time."""
    start = process_time()
    result, seconds = time_call(work)
    return result, {f"{name}_seconds": seconds, f"{name}_cpu_seconds": process_time() - start}
