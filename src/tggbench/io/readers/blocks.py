"""Stretches of delimited text so plain that Arrow splits them exactly as we would."""

from collections.abc import Sequence

from tggbench.io.parsing.texts import Packed

_SPACE = r"\s\pZ\x0b\x1c-\x1f\x85"  # all that Python strips


def is_plain(text: str, delimiter: str, cells: int) -> bool:
    """Whether each line is a row of so many cells: no comment, blank line or stray quote."""
    from pyarrow import array, compute

    mark = rf"\x{ord(delimiter):02x}"
    inside = rf'[^"\r\n{mark}{_SPACE * (delimiter == " ")}]'
    quoted = r'(?:[^"\r\n\t]|"")'
    first = rf'[^"{mark}{_SPACE}#%\x{{feff}}]{inside}*|"{quoted}+"'
    other = rf'[^" \r\n{mark}]{inside}*|"{quoted}*"|' if delimiter != " " else f"{inside}+"
    rows = rf"^(?:(?:{first})(?:{mark}(?:{other})){{{cells - 1}}}\r?\n)+$"
    return cells <= 200 and bool(compute.match_substring_regex(array([text]), rows)[0].as_py())


def split_plain(text: str, delimiter: str, width: int, positions: Sequence[int]) -> list[Packed]:
    from pyarrow import BufferReader, csv

    names, data = list(map(str, range(width))), text.encode()
    table = csv.read_csv(
        BufferReader(data),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data)),
        csv.ParseOptions(delimiter=delimiter),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, "string"),
            include_columns=[names[position] for position in sorted(set(positions))],
            check_utf8=False,
        ),
    )
    return [Packed(table[names[position]]) for position in positions]
