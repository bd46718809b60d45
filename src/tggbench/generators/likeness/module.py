"""Likeness as a Lightning module."""

from collections.abc import Callable, Mapping

import numpy as np

from tggbench.arrays import AnyArray, Ints
from tggbench.generators.counting import CountingModule
from tggbench.generators.likeness.summary import Summary


class LikenessModule(CountingModule):
    """Its batch is the edge list, and its one buffer is the summary's JSON."""

    def __init__(self, summarise: Callable[[Ints], Summary]) -> None:
        super().__init__()
        self._summarise = summarise

    def count(self, rows: AnyArray) -> tuple[Mapping[str, AnyArray], Mapping[str, float]]:
        text = self._summarise(rows).model_dump_json().encode()
        return {"summary": np.frombuffer(text, np.uint8)}, {"summary_bytes": len(text)}
