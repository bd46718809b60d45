"""MTM as a Lightning module."""

from collections.abc import Mapping

from tggbench.arrays import AnyArray, Ints
from tggbench.generators.counting import CountingModule
from tggbench.generators.mtm.transitions import count_transitions


class MtmModule(CountingModule):
    """Its batch is the list of events, and its buffers are named as in ``Transitions``."""

    def __init__(self, side_sizes: Ints, l_max: int, delta: int, extends_all: bool) -> None:
        super().__init__()
        self.arguments = side_sizes, l_max, delta, extends_all

    def count(self, rows: AnyArray) -> tuple[Mapping[str, AnyArray], Mapping[str, float]]:
        fitted = count_transitions(rows, *self.arguments)
        return vars(fitted), {
            "cold_events": len(fitted.cold),
            "transitions": int(fitted.counts[1:].sum()),
            "states": len(fitted.states),
            "new_pair_chance": float(fitted.new_pair_chance),
        }
