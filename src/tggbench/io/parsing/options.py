"""What the user may say about how a file is written."""

from dataclasses import dataclass, field, fields
from typing import Self

from tggbench.errors import InputError, require_known
from tggbench.io.parsing.columns import Columns
from tggbench.io.parsing.numbers import DECIMAL_MARKS
from tggbench.io.parsing.times import TIME_FORMATS
from tggbench.io.reading_options import Notation


@dataclass(frozen=True)
class Options(Notation):
    """``None`` leaves a matter to the file, and it is an error if the file does not settle it."""

    columns: Columns = field(default_factory=Columns)
    weights: bool | str | int = False
    """A column, or True for the one with a usual name."""
    verbatim: bool = False
    """We wrote the file, so no line of it is a comment."""
    delimiter: str = ""
    """That of the other files in the folder. It is taken if it fits."""

    @classmethod
    def of(cls, given: Notation, columns: Columns, weights: bool | str | int = False) -> Self:
        return cls(columns, weights, **{f.name: getattr(given, f.name) for f in fields(Notation)})

    def __post_init__(self) -> None:
        if self.time_format is not None and "%" not in str(self.time_format):
            require_known("time format", str(self.time_format), TIME_FORMATS)
        if self.decimal is not None:
            require_known("decimal mark", str(self.decimal), DECIMAL_MARKS)
        if self.spell_ends is not None:
            require_known("kind of spell end", str(self.spell_ends), ("closed", "open"))
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Give one such as cp1251 or shift_jis."
            ) from None
