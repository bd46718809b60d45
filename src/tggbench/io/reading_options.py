"""Each reading option, declared once for Python, ``params.yaml`` and ``--help``: keep it light."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any


def _option(help: str, metavar: str | None = None, default: Any = None, yaml: Any = None) -> Any:
    """``yaml`` is its type in ``params.yaml``, if that is not its type in Python."""
    return field(default=default, metadata={"help": help, "metavar": metavar, "yaml": yaml})


@dataclass(frozen=True, kw_only=True)
class Source:
    """What to read, and its columns, which generated files share."""

    source: Any = field(kw_only=False)
    columns: str | Sequence[str | int] | None = _option(
        "Column names, or positions from 1.", "SRC,DST,TIME", yaml=str | list[str | int] | None
    )
    weights: bool | str | int | None = _option(
        "Keep edge weights, or amounts; auto takes the usual column.", "COLUMN"
    )


@dataclass(frozen=True, kw_only=True)
class Original(Source):
    """What graph to make of the rows. Generated files do not share these."""

    bin: int | float | str | None = _option(
        "A snapshot's width: a number, or 15min, 1h, 1d, 1w, 1mo.", "WIDTH"
    )
    snapshots: int | None = _option("Cut the time span into this many snapshots.")
    span: str | Sequence[Any] | None = _option(
        "The time span, whatever the rows hold. TO is not included.",
        "FROM,TO",
        yaml=str | list[Any] | None,
    )
    time_zone: str | None = _option("Of days, and of dates that name none.", "Europe/Berlin")
    drop_empty: bool = _option("Leave out bins with no edge.", default=False)
    bipartite: bool = _option("Sources and targets are separate id spaces.", default=False)
    interactions: bool = _option(
        "Keep every row: its direction, exact time and, with --weights, amount.", default=False
    )
    roster: Any = _option("All the nodes: id, and perhaps side.", "FILE", yaml=str | None)
    features: Any = _option("Node features: id, perhaps t, and numbers.", "FILE", yaml=str | None)
    labels: Any = _option("Node labels: id and label.", "FILE", yaml=str | None)


@dataclass(frozen=True, kw_only=True)
class Notation:
    """How a file is written. Generated files share these, and every reader is handed them."""

    time_format: str | None = _option(
        "day-first, month-first, year-first, compact, serial, seconds, milliseconds, "
        "microseconds, nanoseconds, number, or a pattern such as %d.%m.%Y.",
        "FORMAT",
    )
    decimal: str | None = _option("The decimal mark of numbers.", "point|comma")
    encoding: str | None = _option("Of text that is not Unicode.", "NAME")
    sheet: str | None = _option("A workbook's sheet, or a file in a zip.", "NAME")
    skip_incomplete: bool = _option(
        "Leave out rows with an empty cell, or one such as NULL.", default=False
    )
    spell_ends: str | None = _option("Whether a GEXF spell includes its end.", "closed|open")


OPTIONS = [option for option in fields(Original) + fields(Notation) if option.metadata]
SHARED = [option for option in fields(Source) + fields(Notation) if option.metadata]
