"""Nodes that stand for no real one."""

from collections.abc import Sequence


def new_ids(count: int, real_ids: Sequence[str]) -> list[str]:
    """Numbered ids, under a prefix that no real id has.

    >>> new_ids(2, ["a", "new-7"])
    ['new-new-0', 'new-new-1']
    """
    prefix = "new-"
    while any(real.startswith(prefix) for real in real_ids):
        prefix += "new-"
    return [f"{prefix}{number}" for number in range(count)]
