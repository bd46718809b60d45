"""Numbers and lists as they stand in a sentence."""

import re
from collections.abc import Iterable, Sequence

from tggbench.report.comparisons import Row

MODE_TITLES = {"full": "Full series", "one-step": "One step ahead"}


def percent(share: float) -> str:
    """Only nothing reads as 0%, and only everything as 100%.

    >>> [percent(share) for share in (0, 0.0002, 0.034, 0.5, 0.9996, 1)]
    ['0%', 'under 0.1%', '3.4%', '50%', 'over 99%', '100%']
    """
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.99 < share < 1:
        return "over 99%"
    return f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"


def listed(names: Iterable[str]) -> str:
    """
    >>> listed("a"), listed("abc")
    ('a', 'a, b and c')
    """
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def without_folders(titles: Sequence[str]) -> list[str]:
    """Each file's name alone, unless that would make two alike.

    >>> without_folders(["/home/ann/calls.csv #2", "a/x.csv", "b/x.csv", "in/out"])
    ['calls.csv #2', 'a/x.csv', 'b/x.csv', 'in/out']
    """
    short = [re.sub(r"^(/.*/(?=.)|.*[/\\](?=[^/\\]+\.\w+))", "", title) for title in titles]
    return [
        name if short.count(name) == 1 else whole for name, whole in zip(short, titles, strict=True)
    ]


def full_name(row: Row) -> str:
    """A row's name, for places where both modes stand together."""
    return row.name if row.mode == "full" else f"{row.name} (one-step)"


def tuning(row: Row) -> str:
    if (tuned := row.first.tuned) is None:
        return ""
    parts = [
        tuned.trials and counted(tuned.trials, "trial"),
        tuned.seconds and f"{tuned.seconds:,.0f} s",
        tuned.objective and f"on {tuned.objective}",
    ]
    return ", ".join(part for part in parts if part) or "budget not recorded"
