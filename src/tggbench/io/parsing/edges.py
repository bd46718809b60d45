"""Taking the edges out of a table."""

from tggbench.errors import InputError
from tggbench.io.parsing import names
from tggbench.io.parsing.amounts import plain_numbers
from tggbench.io.parsing.columns import COLUMN_NAMES, position_of
from tggbench.io.parsing.dates import is_time_of_day
from tggbench.io.parsing.edgelist import EdgeList
from tggbench.io.parsing.layouts import Layout, konect_kind
from tggbench.io.parsing.options import Options
from tggbench.io.parsing.text_table import Cells, Table
from tggbench.io.parsing.times import Spelling, is_date

ANY_WEIGHTS = "auto"
_MAX_NAMED = 5


def edges_of(table: Table, options: Options, moment: str = "") -> EdgeList:
    """``moment`` is the time of all rows, if the table is one snapshot of a folder."""
    layout = options.columns.find(table)
    weight = _weight_position(table, layout, options.weights)
    roles = dict(zip(("source", "target", "time"), layout.positions, strict=False))
    extras = {"time of day": layout.clock, "weight": weight}
    roles |= {role: position for role, position in extras.items() if position is not None}
    time = roles.get("time")
    cells = table.take(list(roles.values()), time)
    sources, targets = cells.columns[:2]
    if sources and not options.columns.chosen:
        _refuse_span(table, layout, sources[0], targets[0])
    times = [moment] * len(sources) if time is None else cells.columns[2]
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
            options.decimal,
            semicolons=table.semicolons,
        )
    heading = "" if time is None else table.title(time)
    kind = konect_kind(table.comments)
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
    )


def place_of(table: Table, cells: Cells, row: int) -> str:
    return f"{table.name}, {table.unit} {row + 1 if cells.lines is None else cells.lines[row]}"


def _refuse_span(table: Table, layout: Layout, source: str, target: str) -> None:
    """From and to, like start and end, may bound a span of time and name no node."""
    one, other = (table.title(i) for i in layout.positions[:2])
    is_span = all(is_date(end) or is_time_of_day(end) for end in (source, target or source))
    if is_span and names.squashed(one) in ("start", "from"):
        raise InputError(
            f"{table.name}: {one} and {other} are dates or times. Give --columns SRC,DST,TIME."
        )


def _usual_weights(table: Table, layout: Layout) -> list[int]:
    named = [i for i in names.usual_weights(table.header or ()) if i not in layout.positions]
    return named if layout.weight is None else [layout.weight]


def _weight_position(table: Table, layout: Layout, wanted: bool | str | int) -> int | None:
    if wanted is False:
        return None
    if wanted is not True and wanted != ANY_WEIGHTS:
        return position_of(table, str(wanted).strip())
    usual = _usual_weights(table, layout)
    if len(usual) != 1:
        raise InputError(
            f"{table.name}: cannot tell which column holds the weights. Give --weights COLUMN, "
            "as a name or a position from 1."
        )
    return usual[0]


def _notes(table: Table, layout: Layout, roles: dict[str, int]) -> list[str]:
    """Which columns were taken for what, unless the header is just ours."""
    titles = [table.title(i) for i in roles.values()]
    unused = [i for i in range(table.width) if i not in roles.values()]
    if tuple(titles) == COLUMN_NAMES and not unused:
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
