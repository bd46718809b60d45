"""The named collections of many small graphs, for classification."""

import os
from dataclasses import dataclass
from pathlib import Path

from tggbench.datasets.collection_checksums import COLLECTION_CHECKSUMS
from tggbench.datasets.fetching import DataFile, fetch, local_copies
from tggbench.datasets.tu_format import PARTS, files_in, read_collection
from tggbench.errors import InputError, unknown_name
from tggbench.kernel.collection import Collection

# The sets' own site serves zips, for which no checksum is known. This copy is pinned to a commit.
_COPY = (
    "https://raw.githubusercontent.com/dtortorella/dyngraphesn"
    "/79b2b02a17a778a590d40674572988b237579950/datasets"
)
_SOCIOPATTERNS_TERMS = "Not stated; derived from SocioPatterns data under CC BY-NC-SA 3.0"


@dataclass(frozen=True)
class NamedCollection:
    summary: str
    files: tuple[DataFile, ...]
    terms: str
    credit: str = (
        "Oettershagen, Kriege, Morris and Mutzel, SDM 2020; Morris et al., TUDataset, 2020"
    )

    @property
    def is_local(self) -> bool:
        return all(local_copies(file) for file in self.files)


def _named(name: str, graphs: str, terms: str = "Not stated") -> NamedCollection:
    paths = [f"{name}/{name}_{part}.txt" for part in PARTS]
    files = tuple(
        DataFile(path, f"{_COPY}/{path}", checksum, packed_path=f"{path}.gz")
        for path, checksum in zip(paths, COLLECTION_CHECKSUMS[name], strict=True)
    )
    return NamedCollection(f"{graphs}, in two classes by a simulated spread", files, terms)


COLLECTIONS = {
    name: _named(name, *about)
    for name, *about in (
        ("infectious_ct1", "200 graphs of contacts at an exhibition", _SOCIOPATTERNS_TERMS),
        ("dblp_ct1", "755 graphs of co-authorship"),
        ("facebook_ct1", "995 graphs of Facebook activity"),
        ("tumblr_ct1", "373 graphs of quoting on Tumblr"),
        ("highschool_ct1", "180 graphs of contacts in a school", _SOCIOPATTERNS_TERMS),
        ("mit_ct1", "97 graphs of contacts among students"),
    )
}


def load_collection(source: str | os.PathLike[str]) -> Collection:
    r"""Load a set of many small graphs with a class each, for ``kernel.classify``.

    Args:
        source: A name such as ``"infectious_ct1"``, or a folder in the text format of TUDataset's
            temporal sets. ``tggbench datasets`` lists the names.

    Returns:
        The set, with its ``name``, its ``graphs`` as arrays of rows ``(u, v, t)``, and their
        ``classes``.

    Raises:
        InputError: The name is unknown, or a file is missing or malformed.
        DatasetUnavailableError: A named set could not be had.

    Examples:
        >>> import pathlib, tggbench
        >>> folder = pathlib.Path("pairs")
        >>> folder.mkdir()
        >>> parts = {"A": "1,2 3,4", "edge_attributes": "5 9"}
        >>> parts |= {"graph_indicator": "1 1 2 2", "graph_labels": "0 1"}
        >>> for part, lines in parts.items():
        ...     _ = (folder / f"pairs_{part}.txt").write_text("\n".join(lines.split()))
        >>> collection = tggbench.datasets.load_collection(folder)
        >>> [graph.tolist() for graph in collection.graphs], collection.classes.tolist()
        ([[[0, 1, 5]], [[2, 3, 9]]], [0, 1])
    """
    if isinstance(source, str) and source in COLLECTIONS:
        paths = map(fetch, COLLECTIONS[source].files)
        return read_collection(source, dict(zip(PARTS, paths, strict=True)))
    folder = Path(source)
    if folder.is_dir():
        return read_collection(*files_in(folder))
    if folder.exists():
        raise InputError(f"{folder} is a file. Give the folder that holds the set's files.")
    raise InputError(
        f"There is no folder {folder}. {unknown_name('set', str(folder), COLLECTIONS)}"
    )
