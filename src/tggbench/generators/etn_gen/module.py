"""ETN-gen as a Lightning module."""

from collections.abc import Mapping

from tggbench.arrays import AnyArray, Ints
from tggbench.generators.counting import CountingModule
from tggbench.generators.etn_gen.signatures import count_signatures


class EtnGenModule(CountingModule):
    """Its batch is the edge list, and its buffers are named as in ``Signatures``."""

    def __init__(self, sides: Ints, slots: Ints, num_slots: int, k: int) -> None:
        super().__init__()
        self.sides, self.slots, self.num_slots, self.k = sides, slots, num_slots, k

    def count(self, rows: AnyArray) -> tuple[Mapping[str, AnyArray], Mapping[str, float]]:
        fitted = count_signatures(rows, self.sides, self.slots, self.num_slots, self.k)
        once = int((fitted.counts == 1).sum())
        return vars(fitted), {"signatures": len(fitted.counts), "signatures_seen_once": once}
