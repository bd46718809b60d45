"""Why a sample is empty, or far from the real size: the edges due after each step of the method."""

from dataclasses import dataclass, fields
from itertools import pairwise

_NOTABLE = 1.4
_CAUSES = {
    "fitted": "The fit gives an edge no rate if no third node has arrived, or if its triples show "
    "a richer shape at other times",
    "scaled": "The setting rate_scale is not 1",
    "arrived": "Some nodes drew an arrival after the last snapshot, so try arrivals=shuffled",
    "lived": "A motif starts once its nodes have arrived, but its rate is a mean over all "
    "snapshots, so raise rate_scale",
    "wanted": "So few motifs are due in each snapshot that rounding matters",
    "drawn": "The nodes with a motif's roles, such as a hub, were absent or had spent them, so try "
    "another seed, arrivals=shuffled or spend_roles=false",
    "expected": "A motif appears at most once in a snapshot, however high its rate",
    "appeared": "So few motifs carry the edges that chance decides, so try another seed",
    "distinct": "Motifs that share an edge give it once",
}


@dataclass
class Volume:
    """The steps are in order. Up to ``expected`` they are means."""

    real: float = 0
    fitted: float = 0
    scaled: float = 0
    arrived: float = 0
    lived: float = 0
    wanted: float = 0
    drawn: float = 0
    expected: float = 0
    appeared: float = 0
    distinct: float = 0

    def explanation(self) -> str:
        """The steps that did most to take the sample from the real size.

        >>> print(Volume(*[90] * 8, 30, 29).explanation())
        So few motifs carry the edges that chance decides, so try another seed (33% are left).
        """
        steps = [(field.name, getattr(self, field.name)) for field in fields(self)]
        factors = {name: now / was for (_, was), (name, now) in pairwise(steps) if was}
        if not factors:  # nothing was fitted, and the real size is unknown
            factors = {"fitted": 0}
        is_small = self.distinct <= self.real
        worst, *others = sorted(factors, key=factors.__getitem__, reverse=not is_small)
        notable = [
            name
            for name in others[:2]
            if (factors[name] < 1 / _NOTABLE if is_small else factors[name] > _NOTABLE)
        ]
        return " ".join(
            f"{_CAUSES[name]} ({_effect(factors[name])})." for name in (worst, *notable)
        )


def _effect(factor: float) -> str:
    return f"{factor:.0%} are left" if factor < 1 else f"{factor:.1f} times as many"
