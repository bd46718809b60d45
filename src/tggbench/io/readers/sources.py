"""Choosing the reader for a path, by what the file holds."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePath

from tggbench.errors import InputError, unknown_name
from tggbench.io.parsing import names
from tggbench.io.parsing.edgelist import EdgeList
from tggbench.io.parsing.edges import edges_of
from tggbench.io.parsing.options import Options
from tggbench.io.parsing.text_table import EmptyTableError, Expected, Table
from tggbench.io.readers import folders, gexf
from tggbench.io.readers.markup import graphml_tables, parse_xml
from tggbench.io.readers.packing import GZIP, ZIP, File, data_files, file_at, files_in_zip
from tggbench.io.readers.text import text_table
from tggbench.io.readers.typed import parquet_table
from tggbench.io.readers.workbook import WORKBOOK_MEMBER, workbook_table

_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|graphml|gexf)")
_UNPACK = "Unpack it first."
_FOREIGN = {
    rb"\xd0\xcf\x11\xe0": "an .xls workbook, or one with a password. Save it as .xlsx or CSV.",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": f"packed in another way. {_UNPACK}",
    rb"(?s).{257}ustar[\0 ]": f"a tar archive. {_UNPACK}",
    re.escape(ZIP) + b"|" + GZIP: f"an archive within an archive. {_UNPACK}",
    rb"\x80[\x02-\x05]|\x93NUMPY": "a pickle or a bare array, which is never read. Save it as CSV.",
}


def read_edges(path: Path, options: Options) -> EdgeList:
    if path.is_dir():
        return _of_files(path, [file_at(member) for member in data_files(path)], options)
    file = file_at(path)
    if _is_zip(file):
        with files_in_zip(path) as files:
            if not _is_workbook(files):
                return _of_files(path, files, options)
            with workbook_table(path, options.columns, options) as table:
                return edges_of(table, options)
    if options.sheet is not None and not options.columns.borrowed:
        raise InputError(f"{path} is no workbook or zip, so it has no sheets. Leave out --sheet.")
    return _of_file(file, options)


@contextmanager
def open_table(file: File, expected: Expected, options: Options) -> Iterator[Table]:
    if _is_zip(file):
        path = Path(file.name)
        with files_in_zip(path) as files:
            opened = (
                workbook_table(path, expected, options)
                if _is_workbook(files)
                else open_table(_only_file(path, files, options), expected, options)
            )
            with opened as table:
                yield table
        return
    head = file.head()
    for signature, kind in _FOREIGN.items():
        if re.match(signature, head):
            raise InputError(f"{file.name} is {kind}")
    is_parquet = file.suffix == ".parquet" or head.startswith(b"PAR1\x15")
    with parquet_table(file) if is_parquet else text_table(file, expected, options) as table:
        yield table


def _is_zip(file: File) -> bool:
    return not file.is_unpacked and file.head().startswith((ZIP, b"PK\x05\x06"))


def _is_workbook(files: Sequence[File]) -> bool:
    return any(file.member == WORKBOOK_MEMBER for file in files)


def _of_files(path: Path, files: list[File], options: Options) -> EdgeList:
    is_chosen = options.sheet is not None and not options.columns.borrowed
    moments = folders.moments_of([file.member for file in files]) if len(files) > 1 else None
    if is_chosen or moments is None:
        file = _only_file(path, files, options)
        rows = _of_file(file, options)
        others = [other.member for other in files if other is not file and not is_chosen]
        note = f"Files left out: {len(others)}, such as {others[0]!r}." if others else ""
        return replace(rows, notes=[*rows.notes, note]) if note else rows
    each = replace(options, columns=replace(options.columns, in_folder=True), sheet=None)
    parts = [_of_file(file, each, moment) for file, moment in zip(files, moments, strict=True)]
    # A short file, such as "Ann,Acme; Ltd" alone, does not show its delimiter.
    each = replace(each, delimiter=folders.usual_delimiter(parts))
    for i, part in enumerate(parts):
        if part.delimiter not in ("", each.delimiter):
            parts[i] = _of_file(files[i], each, moments[i])
    if not options.columns.chosen:
        folders.refuse_unknown_header(parts)
    return folders.joined(str(path), parts)


def _only_file(path: Path, files: list[File], options: Options) -> File:
    named = [file for file in files if options.sheet in (file.member, PurePath(file.member).name)]
    if options.sheet is not None and not named and not options.columns.borrowed:
        known = [file.member for file in files]
        raise InputError(f"{path}: {unknown_name('file', options.sheet, known)}")
    likely = named or [file for file in files if folders.is_edge_list(file.member)] or files
    if len(likely) != 1:
        raise InputError(
            f"{path} holds {[file.member for file in likely[:8]]}, which is neither one edge list "
            "nor a folder of snapshots, whose names differ in one number or date alone. Choose a "
            "file with --sheet NAME, or rename them."
        )
    return likely[0]


def _of_file(file: File, options: Options, moment: str = "") -> EdgeList:
    if file.suffix in (".graphml", ".gexf") or _XML.match(file.head()):
        return _of_xml(file, options, moment)
    try:
        with open_table(file, options.columns, options) as table:
            return edges_of(table, options, moment)
    except EmptyTableError:
        if not moment:
            raise
        return EdgeList(file.name, [], [], [], moments=[moment])


def _of_xml(file: File, options: Options, moment: str) -> EdgeList:
    root = parse_xml(file)
    if root.tag == "gexf" and gexf.has_spells(root):
        if options.columns.chosen and not options.columns.borrowed:
            raise InputError(f"{file.name} has its times in spells. Leave out --columns.")
        return gexf.read_spells(file.name, root, options)
    tables = list(graphml_tables(file.name, root)) if root.tag == "graphml" else []
    tables += [gexf.gexf_table(file.name, root)] if root.tag == "gexf" else []
    if not tables or (moment and len(tables) > 1):
        raise InputError(f"{file.name} should hold one graph in GraphML or GEXF.")
    if len(tables) == 1 and not moment:
        if not options.columns.chosen and not names.usual_times(tables[0].header or ()):
            raise InputError(
                f"{file.name}: the edges have no time. Name its attribute with --columns "
                "source,target,NAME, or give a folder with a file for each snapshot."
            )
        return edges_of(tables[0], options).in_zone(gexf.declared_zone(root))
    ends = replace(options.columns, chosen=("source", "target"), in_folder=True)
    each = replace(options, columns=ends)
    parts = [_snapshot(table, each, moment or str(t)) for t, table in enumerate(tables)]
    return parts[0] if moment else folders.joined(file.name, parts)


def _snapshot(table: Table, options: Options, moment: str) -> EdgeList:
    # With no edge there is no attribute to take the weights from.
    has_edges = bool(table.take([0], None).columns[0])
    return edges_of(table, options if has_edges else replace(options, weights=False), moment)
