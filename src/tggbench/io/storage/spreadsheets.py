"""Text that a spreadsheet shows as text, and does not run as a formula."""

SPREADSHEET_ERROR = r"#(N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)"
_MARK = "'"
# Spreadsheets skip leading white space, and some also run the full-width signs.
_OPENINGS = (*"=+-@\uff1d\uff0b\uff0d\uff20", _MARK)


def as_text(cell: str) -> str:
    """Put an apostrophe before a cell that could open a formula. Not for numbers, such as -1.

    >>> [as_text(cell) for cell in ("=1+1", "'s", "a=b")]
    ["'=1+1", "''s", 'a=b']
    """
    is_risky = cell.startswith(("\t", "\r", "\n")) or cell.lstrip().startswith(_OPENINGS)
    return _MARK + cell if is_risky else cell


def from_text(cell: str) -> str:
    """Undo ``as_text``."""
    return cell.removeprefix(_MARK)
