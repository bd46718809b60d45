"""Why a sample is empty, or far from the real size: the edges due after each step of the method."""

from dataclasses import dataclass, fields
from itertools import pairwise

FAR = 2
"""A sample is far off with over this many times the real edges, or under one in so many."""
_NOTABLE = 1.4
_CAUSES = {
    "fitted": "the fit gives an edge no rate if no third node has arrived, or if its triples show "
    "a richer shape at other times",
    "scaled": "rate_scale is not 1",
    "arrived": "some nodes drew an arrival after the last snapshot, so try arrivals=shuffled",
    "lived": "a motif starts once its nodes have arrived, but its rate is a mean over all "
    "snapshots, so raise rate_scale",
    "wanted": "so few motifs are due in each snapshot that rounding matters",
    "drawn": "the nodes with a motif's roles, such as a hub, were absent or had spent them, so try "
    "another seed, arrivals=shuffled or spend_roles=false",
    "expected": "a motif appears at most once in a snapshot, however high its rate",
    "appeared": "so few motifs carry the edges that chance decides, so try another seed",
    "distinct": "motifs that share an edge give it once",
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

    def explanation(self) -> str | None:
        """The steps that did most to take the sample far off, if it is.

        >>> print(Volume(*[90] * 8, 30, 29).explanation())  # doctest: +ELLIPSIS
        DYMOND drew 29 edges for the original's 90: so few motifs carry ... seed (33% are left).
        """
        if self.real / FAR <= self.distinct <= self.real * FAR:
            return None
        steps = [(field.name, getattr(self, field.name)) for field in fields(self)]
        factors = {name: now / was for (_, was), (name, now) in pairwise(steps) if was}
        is_small = self.distinct < self.real
        worst, *others = sorted(factors, key=factors.__getitem__, reverse=not is_small)
        notable = [
            name
            for name in others[:2]
            if (factors[name] < 1 / _NOTABLE if is_small else factors[name] > _NOTABLE)
        ]
        causes = [f"{_CAUSES[name]} ({_effect(factors[name])})" for name in (worst, *notable)]
        sizes = f"{self.distinct:,.0f} edges for the original's {self.real:,.0f}"
        return f"DYMOND drew {sizes}: {'; '.join(causes)}."


def _effect(factor: float) -> str:
    return f"{factor:.0%} are left" if factor < 1 else f"{factor:.1f} times as many"
