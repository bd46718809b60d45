"""Taking the edges out of a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tggbench.errors import InputError
from tggbench.io.parsing import names
from tggbench.io.parsing.amounts import plain_numbers
from tggbench.io.parsing.columns import COLUMN_NAMES, INTERACTION_NAMES, gephi_table, position_of
from tggbench.io.parsing.dates import is_time_of_day
from tggbench.io.parsing.edgelist import EdgeList
from tggbench.io.parsing.layouts import Layout, are_clock_times, konect_kind
from tggbench.io.parsing.missing import complete_rows
from tggbench.io.parsing.numbers import parse_number
from tggbench.io.parsing.options import Options
from tggbench.io.parsing.text_table import SAMPLE_ROWS, Cells, Table
from tggbench.io.parsing.texts import busy, coded, picked, refuse_rounded
from tggbench.io.parsing.time_first import has_time_first
from tggbench.io.parsing.times import Spelling, is_date

ANY_WEIGHTS = "auto"
_MAX_NAMED = 5


def edges_of(table: Table, options: Options, moment: str = "") -> EdgeList:
    """``moment`` is the time of all rows, if the table is one snapshot of a folder."""
    layout = options.columns.find(table)
    weight = _weight_position(table, layout, options)
    roles = dict(zip(("source", "target", "time"), layout.positions, strict=False))
    extras = {"time of day": layout.clock, "weight": weight}
    roles |= {role: position for role, position in extras.items() if position is not None}
    cells = table.take(list(roles.values()), roles.get("time"))
    if layout.is_default and weight is None and has_time_first(table, cells.columns):
        roles = {"source": 1, "target": 2, "time": 0}
        cells = replace(cells, columns=[cells.columns[position] for position in roles.values()])
    cells = _complete(table, cells, list(roles), options)
    sources, targets = cells.columns[:2]
    if sources and not options.columns.chosen:
        _refuse_span(table, layout, sources, targets)
    time = roles.get("time")
    times = [moment] * len(sources) if time is None else cells.columns[2]
    if times and times[0].startswith("<["):
        raise gephi_table(table)
    if layout.clock is not None:
        halves = zip(times, cells.columns[3], strict=True)
        times = [f"{date.strip()} {clock.strip()}".strip() for date, clock in halves]
    decimal = (
        table.borrowed_decimal(options.decimal) if options.columns.borrowed else options.decimal
    )
    weights = None
    if weight is not None:
        weights = plain_numbers(
            cells.columns[-1],
            lambda row: f"{place_of(table, cells, row)}, {table.title(weight)}",
            decimal,
            semicolons=table.semicolons,
        )
    heading = "" if time is None else table.title(time)
    kind = konect_kind(table.comments)
    row_numbers = names.unnamed(table.header or ())
    return EdgeList(
        table.name,
        sources,
        targets,
        times,
        cells.lines,
        table.unit,
        spelling=Spelling(options.time_format, decimal, heading, table.semicolons),
        moments=[moment] if time is None else (),
        nodes=table.nodes,
        weights=weights,
        bipartite=layout.bipartite or (kind is not None and kind[0] == "bip"),
        directed=table.directed if kind is None else kind[0] == "asym",
        notes=[*_notes(table, layout, roles), *table.notes, *cells.notes],
        delimiter=table.delimiter,
        has_header=table.header is not None,
        unread=[table.title(i) for i in _unused(table, roles) if i not in row_numbers],
    )


def place_of(table: Table, cells: Cells, row: int) -> str:
    return f"{table.name}, {table.unit} {row + 1 if cells.lines is None else cells.lines[row]}"


def _complete(table: Table, cells: Cells, roles: list[str], options: Options) -> Cells:
    """With the two columns of ids coded, and without the rows that may be skipped."""
    place = partial(place_of, table, cells)
    for column in cells.columns[:2] if not table.delimiter else ():
        refuse_rounded(column, place)
    with busy("Reading the ids", len(cells.columns[0])):
        ends = coded(*cells.columns[:2])
    cells = replace(cells, columns=[*ends, *cells.columns[2:]])
    if options.verbatim:
        return cells
    others = dict(zip(roles[2:], cells.columns[2:], strict=True))
    others.pop("time of day", None)
    is_generated = options.columns.borrowed
    kept, note = complete_rows(
        ends, others, place, skip=options.skip_incomplete, keep_pairs=is_generated
    )
    cells = replace(cells, notes=[*cells.notes, note]) if note else cells
    if kept is None:
        return cells
    columns = [picked(column, kept) for column in cells.columns]
    lines = kept + 1 if cells.lines is None else picked(cells.lines, kept)
    return replace(cells, columns=[*coded(*columns[:2]), *columns[2:]], lines=lines)


def _refuse_span(
    table: Table, layout: Layout, sources: Sequence[str], targets: Sequence[str]
) -> None:
    """From and to, like start and end, may bound a span of time and name no node."""
    one, other = (table.title(i) for i in layout.positions[:2])
    if names.squashed(one) not in ("start", "from"):
        return
    if all(is_date(end) or is_time_of_day(end) for end in (sources[0], targets[0])):
        raise InputError(
            f"{table.name}: {one} and {other} are dates or times. Give --columns SRC,DST,TIME."
        )
    firsts, lasts = (tuple(column[:SAMPLE_ROWS]) for column in (sources, targets))
    spans = [(parse_number(a), parse_number(b)) for a, b in zip(firsts, lasts, strict=True)]
    has_other_ids = names.squashed(one) == "start" and len(names.id_like(table.header or ())) > 1
    if all(a is not None and b is not None and a <= b for a, b in spans) and (
        has_other_ids or (names.squashed(one) == "start" and are_clock_times(firsts))
    ):
        raise InputError(
            f"{table.name}: {one} is never after {other}, so they may be times and not nodes. "
            "Give --columns SRC,DST,TIME."
        )


def _usual_weights(table: Table, layout: Layout) -> list[int]:
    named = [i for i in names.usual_weights(table.header or ()) if i not in layout.positions]
    return named if layout.weight is None else [layout.weight]


def _weight_position(table: Table, layout: Layout, options: Options) -> int | None:
    wanted = options.weights
    if wanted is False:
        return None
    if options.columns.borrowed:
        return _borrowed_weight(table, layout, str(wanted).strip())
    if wanted is not True and wanted != ANY_WEIGHTS:
        return position_of(table, str(wanted).strip())
    usual = _usual_weights(table, layout)
    if len(usual) != 1:
        raise InputError(
            f"{table.name}: cannot tell which column holds the weights. Give --weights COLUMN, "
            "as a name or a position from 1."
        )
    return usual[0]


def _borrowed_weight(table: Table, layout: Layout, wanted: str) -> int | None:
    """The column with the original's name, else a usual one, else the one in the same place."""
    titles = [title.strip() for title in table.header or ()]
    named = [i for i, title in enumerate(titles) if title == wanted]
    found = named or _usual_weights(table, layout)
    if not found and wanted.isdecimal() and 1 <= int(wanted) <= table.width:
        found = [int(wanted) - 1]
    if len(found) > 1:
        raise InputError(f"{table.name}: several columns could hold the amounts. Keep one.")
    return next((position for position in found if position not in layout.positions), None)


def _unused(table: Table, roles: dict[str, int]) -> list[int]:
    return [i for i in range(table.width) if i not in roles.values()]


def _notes(table: Table, layout: Layout, roles: dict[str, int]) -> list[str]:
    """Which columns were taken for what, unless the header is just ours."""
    titles = [table.title(i) for i in roles.values()]
    unused = _unused(table, roles)
    if tuple(titles) in (COLUMN_NAMES, INTERACTION_NAMES, INTERACTION_NAMES[:3]) and not unused:
        return []
    note = f"reading {titles} as {', '.join(roles)}"
    if unused:
        more = len(unused) - _MAX_NAMED
        note += f"; not {[table.title(i) for i in unused[:_MAX_NAMED]]}"
        note += f" and {more} more" * (more > 0)
    notes = [f"{'it has no header, so ' * (table.header is None)}{note}."]
    if layout.bipartite:
        notes.append("Sources and targets are separate id spaces.")
    if "weight" not in roles and (usual := _usual_weights(table, layout)):
        column = repr(table.title(usual[0])) if table.header else usual[0] + 1
        notes.append(f"Weights are ignored without --weights {column}.")
    return notes
