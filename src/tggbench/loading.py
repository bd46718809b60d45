"""One way in for every source of a graph."""

import functools
import inspect
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from tggbench.datasets.catalogue import DATASETS
from tggbench.datasets.collections import COLLECTIONS
from tggbench.errors import InputError, require_known, unknown_name
from tggbench.graph import TemporalGraph
from tggbench.io.parsing.binning import Binning
from tggbench.io.parsing.columns import COLUMN_NAMES, INTERACTION_NAMES, Columns
from tggbench.io.parsing.edgelist import EdgeList
from tggbench.io.parsing.generated import in_bins_of, place_generated
from tggbench.io.parsing.nodes import read_features, read_labels
from tggbench.io.parsing.options import Options
from tggbench.io.parsing.roster import Roster, on_roster, read_roster
from tggbench.io.parsing.spellings import respelled
from tggbench.io.readers.objects import edges_of_object, from_snapshots, snapshots_in
from tggbench.io.readers.packing import check_stored_size, data_files
from tggbench.io.readers.sources import read_edges
from tggbench.io.reading_options import Notation, Original, Source
from tggbench.io.storage.sidecar import as_written, has_amounts, read_sidecar, restore, sidecar_path
from tggbench.io.storage.stored import read_stored
from tggbench.io.storage.writing import TIME_SCALES

log = logging.getLogger(__name__)

_OWN_COLUMNS = (None, COLUMN_NAMES, INTERACTION_NAMES[:3], ("1", "2", "3"))
_P = ParamSpec("_P")
_A = TypeVar("_A")


def _called_as(
    arguments: Callable[_P, _A],
) -> Callable[[Callable[[_A], TemporalGraph]], Callable[_P, TemporalGraph]]:
    """Callers, editors and ``help`` see a dataclass's fields; the function gets an instance."""

    def decorate(function: Callable[[_A], TemporalGraph]) -> Callable[_P, TemporalGraph]:
        call = functools.wraps(function)(lambda *args, **named: function(arguments(*args, **named)))
        shown = inspect.signature(arguments).replace(return_annotation=TemporalGraph)
        vars(call)["__signature__"] = shown
        vars(arguments)["__init__"].__qualname__ = function.__name__  # a TypeError names it
        return call

    return decorate


@dataclass(frozen=True)
class _Load(Notation, Original):
    """A dataclass lists the fields of its last base first."""


@dataclass(frozen=True)
class _LoadGenerated(Notation, Source):
    original: TemporalGraph
    times: str | None = field(default=None, kw_only=True)


@_called_as(_Load)
def load(given: _Load) -> TemporalGraph:
    """Load a temporal graph from a named dataset, a file, a folder or an object in memory.

    Nothing is guessed where a file is ambiguous: the error names the option that settles it.

    Args:
        source: A dataset's name, the path of a file or folder, a DataFrame, NetworkX graphs, a PyG
            ``TemporalData``, or a ``TemporalGraph``.
        columns: The source, target and time columns, as names or as positions from 1.
        weights: The column of edge weights, or True for the usual one.
        bin: The width of a snapshot, such as ``3600``, ``"15min"`` or ``"1d"``.
        snapshots: Cut the time span into this many equal parts, in place of ``bin``.
        span: The time span ``(FROM, TO)``, whatever the rows hold. TO is not included.
        time_zone: The zone of days, and of dates that name none, such as ``"Europe/Berlin"``.
        drop_empty: Leave out the bins that have no edge.
        bipartite: Sources and targets are separate sets of nodes, even where their ids are equal.
        interactions: Keep every row with its direction and exact time and, with ``weights``, its
            exact amount.
        roster: All the nodes, as a file, a DataFrame, a list of ids, or a dict from id to side.
        features: Node features, as a file or a DataFrame with an id, perhaps a time, and numbers.
        labels: Node labels, as a file or a DataFrame with an id and a label.
        time_format: ``"day-first"``, ``"month-first"``, ``"year-first"``, ``"compact"``,
            ``"serial"``, ``"seconds"``, ``"milliseconds"``, ``"microseconds"``, ``"nanoseconds"``,
            ``"number"``, or a pattern such as ``"%d.%m.%Y"``.
        decimal: The decimal mark, ``"point"`` or ``"comma"``.
        encoding: The encoding of text that is not Unicode.
        sheet: A workbook's sheet, or a file in a zip.
        skip_incomplete: Leave out rows with an empty cell, or one such as NULL.
        spell_ends: Whether a GEXF spell includes its end: ``"closed"`` or ``"open"``.

    Returns:
        The graph. Its ``info["declared"]`` names what owes nothing to the rows. That is ``"nodes"``
        with a ``roster``, and ``"times"`` with a ``span`` and either ``bin`` or ``snapshots``.

    Raises:
        InputError: The source is missing, damaged or ambiguous.
        DatasetUnavailableError: A named dataset could not be had.

    Examples:
        >>> import pandas, tggbench
        >>> rows = {"src": ["ann", "bo", "ann"], "dst": ["bo", "cy", "cy"], "time": [0, 30, 70]}
        >>> graph = tggbench.load(pandas.DataFrame(rows), bin=60)
        >>> graph.node_ids, graph.edges_per_snapshot.tolist()
        (('ann', 'bo', 'cy'), [2, 1])
    """
    binning = Binning.of(given)
    options = Options.of(given, Columns.of(given.columns), given.weights or False)
    roster = None if given.roster is None else read_roster(given.roster, options)
    graph = _graph(given.source, binning, options, roster, bipartite=given.bipartite)
    graph = graph if roster is None else on_roster(graph, roster)
    declared = {"nodes": roster is not None, "times": bool(binning.span) and binning.sets_width}
    if any(declared.values()):
        earlier = graph.info.get("declared", ())
        parts = [part for part, is_declared in declared.items() if is_declared or part in earlier]
        graph = graph.with_fields(info=graph.info | {"declared": parts})
    if graph.info.get("synthetic") and _is_path(given.source):
        log.info("%s is synthetic: results on it say nothing about real data.", given.source)
    if given.features is not None:
        graph = graph.with_fields(features=read_features(given.features, graph, options))
    if given.labels is not None:
        graph = graph.with_fields(labels=read_labels(given.labels, graph, options))
    return graph


@_called_as(_LoadGenerated)
def load_generated(given: _LoadGenerated) -> TemporalGraph:
    """Load another program's output, and put it on the time line of the original.

    Give the reading options that the original needed. They yield where this source is plainly
    written in another way. If the original has interactions, rows on its time scale are read as
    interactions too. An id that is a real one in another spelling, such as 7.0 for 7, is read as
    the real one.

    Args:
        source: The generated graph, in any form that ``load`` takes.
        original: The real graph, whose bins cut the rows into snapshots.
        times: ``"snapshots"`` if the times are snapshot numbers from 0, or ``"original"`` if they
            are on the original's scale. By default the one that fits is taken.
        columns: The source, target and time columns, as names or as positions from 1.
        weights: The column of amounts. It is read only if the original's interactions have amounts.
        time_format: How times are written, as for ``load``.
        decimal: The decimal mark, ``"point"`` or ``"comma"``.
        encoding: The encoding of text that is not Unicode.
        sheet: A workbook's sheet, or a file in a zip.
        skip_incomplete: Leave out rows with an empty cell, or one such as NULL.
        spell_ends: Whether a GEXF spell includes its end: ``"closed"`` or ``"open"``.

    Returns:
        The graph, ready to be scored against ``original``.

    Raises:
        InputError: The source cannot be read, or both kinds of time fit and give different graphs.

    Examples:
        >>> import pandas, tggbench
        >>> rows = pandas.DataFrame({"src": ["a", "b"], "dst": ["b", "c"], "time": [0, 70]})
        >>> real = tggbench.load(rows, bin=60)
        >>> theirs = rows.assign(time=[65, 69])
        >>> tggbench.load_generated(theirs, real, times="original").edges_per_snapshot.tolist()
        [0, 2]
    """
    source, original, times = given.source, given.original, given.times
    if times is not None:
        require_known("time scale", times, TIME_SCALES)
    has_amounts_to_match = (
        original.interactions is not None and original.interactions.amounts is not None
    )
    weights = (given.weights or True) if has_amounts_to_match else False
    options = Options.of(given, Columns.of(given.columns, borrowed=True), weights)
    graph = load(source) if _is_dataset(source) else _whole_graph(source, options)
    if graph is None and (sidecar := _sidecar(source)):
        rows = _own_rows(source, sidecar)
        graph = restore(rows, sidecar, Path(source))
        if times not in (None, sidecar["times"]):
            raise InputError(
                f"{source} was written with --times {sidecar['times']}. Leave out "
                "--generated-times."
            )
        if times == "original" and graph.bins != original.bins and graph.interactions is None:
            return place_generated(rows, original, times)
    if graph is None:
        return place_generated(_edge_list(source, options), original, times)
    name = str(source) if _is_path(source) else "The generated graph"
    return respelled(in_bins_of(original, graph, name), original, name)


def name_of(source: Any, graph: TemporalGraph) -> str:
    """What the tables call a graph that was loaded from ``source``."""
    if _is_path(source):
        return str(source)
    return f"{'synthetic ' * bool(graph.info.get('synthetic'))}data {graph.fingerprint[:8]}"


def source_files(
    source: Any, *, features: Any = None, labels: Any = None, roster: Any = None
) -> list[Path]:
    """The files that ``load`` may read for these arguments, but for a named dataset's own."""
    files = []
    if _is_path(source) and not _is_dataset(source):
        path = Path(source)
        files += data_files(path) if path.is_dir() else [path, sidecar_path(path)]
    files += [Path(side) for side in (features, labels, roster) if _is_path(side)]
    return [file for file in files if file.is_file()]


def _graph(
    source: Any, binning: Binning, options: Options, roster: Roster | None, *, bipartite: bool
) -> TemporalGraph:
    is_for_tables = options.columns.chosen or options.sheet or bipartite
    if _is_dataset(source):
        if is_for_tables:
            raise InputError(
                f"--columns, --sheet and --bipartite are for files; {source} has its recipe."
            )
        return DATASETS[source].load(binning, weights=bool(options.weights))
    if (graph := _whole_graph(source, options, keep_rows=binning.keep_rows)) is not None:
        lacks_rows = binning.keep_rows and graph.interactions is None
        lacks_weights = options.weights and graph.flows is None
        if is_for_tables or binning.cuts_anew or lacks_rows or lacks_weights:
            raise InputError(
                "This graph already has its snapshots, so the reading options do not apply. "
                "Leave them out, or convert it to CSV first."
            )
        return graph

    sidecar = _sidecar(source)
    bipartite = bipartite or (roster is not None and roster.sides_share_ids)
    if sidecar is None or (options.weights and not has_amounts(sidecar)):
        rows = _edge_list(source, options, roster)
        rows.check_lookalike_ids()
    else:
        rows = _own_rows(source, sidecar)
        graph = restore(rows, sidecar, Path(source))
        has_sides = graph.sides is not None
        has_rows = graph.interactions is not None
        is_enough = (has_sides or not bipartite) and (has_rows or not binning.keep_rows)
        if is_enough and not binning.cuts_anew and options.columns.chosen in _OWN_COLUMNS:
            return graph
        zone = binning.zone or (graph.bins.zone if graph.bins and graph.bins.dates else None)
        binning = replace(binning, keep_rows=binning.keep_rows or has_rows, zone=zone)
        log.warning("%s: the options replace its sidecar's snapshots and isolated nodes.", source)
        bipartite = bipartite or (has_sides and (sidecar["side_prefixes"] or not has_rows))
        rows = _own_rows(source, sidecar, options)
    if options.spell_ends and not rows.until:
        log.warning("%s has no spells, so --spell-ends does nothing to it.", rows.name)
    if not rows and roster is None:
        raise InputError(f"{rows.name} has no rows of data.")
    rows = replace(rows, bipartite=rows.bipartite or bipartite).in_zone(binning.zone)
    rows.announce(rows.times if rows else None, keep_rows=binning.keep_rows)
    return rows.to_graph(binning)


def _is_dataset(source: object) -> bool:
    return isinstance(source, str) and source in DATASETS


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _whole_graph(source: Any, options: Options, *, keep_rows: bool = False) -> TemporalGraph | None:
    """The graph of a source that is made of snapshots; None for an edge list."""
    if isinstance(source, TemporalGraph):
        return source
    if not _is_path(source):
        snapshots = snapshots_in(source)
        return (
            None if snapshots is None else from_snapshots(snapshots, options, keep_rows=keep_rows)
        )
    path = _existing(source)
    if path.suffix.lower() != ".npz":
        return None
    check_stored_size(path)
    return read_stored(path)


def _sidecar(source: Any) -> dict[str, Any] | None:
    return read_sidecar(Path(source)) if _is_path(source) and Path(source).is_file() else None


def _own_rows(source: Any, sidecar: dict[str, Any], given: Options | None = None) -> EdgeList:
    """The rows of a table that we wrote, in which nothing is ambiguous."""
    given = given or Options()
    time_format = given.time_format or "number"
    weights = (given.weights or True) if has_amounts(sidecar) else False
    options = Options(
        given.columns, weights, verbatim=True, time_format=time_format, decimal="point"
    )
    return as_written(read_edges(Path(source), options), sidecar)


def _edge_list(source: Any, options: Options, roster: Roster | None = None) -> EdgeList:
    is_file = _is_path(source)
    rows = read_edges(Path(source), options) if is_file else edges_of_object(source, options)
    if not options.columns.borrowed:  # generated ids are first matched to the original's
        rows = rows.with_tidy_ids(node for node, _ in (roster.members if roster else ()))
    return rows.without_float_ids()


def _existing(source: str | os.PathLike[str]) -> Path:
    path = Path(source)
    if path.exists():
        return path
    if source in COLLECTIONS:
        raise InputError(f"{source} is a set of many graphs, for `tggbench kernel classify`.")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"There is no file {path}.")
    raise InputError(f"There is no file {path}. {unknown_name('dataset', str(path), DATASETS)}")
