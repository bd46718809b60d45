"""The best trade-offs between two scores that are both better low."""

from collections.abc import Sequence


def unbeaten(places: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """The places that no other beats on one axis while matching on the other, from left to right.

    >>> unbeaten([(2, 1), (0, 3), (2, 2), (0, 4), (1, 3)])
    [(0, 3), (2, 1)]
    """
    front: list[tuple[float, float]] = []
    for place in sorted(places):
        if not front or place[1] < front[-1][1]:
            front.append(place)
    return front
