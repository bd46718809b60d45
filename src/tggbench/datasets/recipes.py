"""How each dataset's published files become a graph."""

import json
import logging
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from tggbench.arrays import Floats
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph
from tggbench.io.parsing.binning import Binning
from tggbench.io.parsing.columns import Columns
from tggbench.io.parsing.edgelist import EdgeList
from tggbench.io.parsing.edges import edges_of
from tggbench.io.parsing.options import Options
from tggbench.io.readers.sources import read_edges
from tggbench.io.readers.text import parse_table

log = logging.getLogger(__name__)

Recipe = Callable[[Sequence[Path], Binning], TemporalGraph]
_COVID_LAGS = 8
_GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"


def insecta(files: Sequence[Path], binning: Binning) -> TemporalGraph:
    """One GraphML file a day. An ant's label is its role in the first period."""
    roles: dict[str, str | None] = {}
    days = []
    for path in files:
        # The files are checksummed, and NetworkX's general reader takes several times longer.
        day = ElementTree.parse(path)
        days.append([(e.get("source"), e.get("target")) for e in day.iter(f"{_GRAPHML}edge")])
        key_of = {key.get("attr.name"): key.get("id") for key in day.iter(f"{_GRAPHML}key")}
        role_path = f"{_GRAPHML}data[@key='{key_of['group_period1']}']"
        for node in day.iter(f"{_GRAPHML}node"):
            roles[node.attrib["id"]] = node.findtext(role_path, "").strip() or None
    return _numbered("insecta", days).to_graph(binning, isolated=roles, label_of=roles.get)


def twitter_tennis(
    files: Sequence[Path], binning: Binning, *, weights: bool = False
) -> TemporalGraph:
    """Ids are the file's indices, not the account names.

    The 16 features are one-hot codes of the log degree (5) and of the transitivity (11).
    """
    content = json.loads(files[0].read_bytes())
    snapshots = [content[str(t)] for t in range(content["time_periods"])]
    degree, transitivity = np.moveaxis(np.array([s["X"] for s in snapshots]), -1, 0)
    degree_code = np.minimum(np.ceil(np.log(1 + degree)), 4).astype(int)
    transitivity_code = np.floor(10 * transitivity).astype(int)
    features = np.concatenate([np.eye(5)[degree_code], np.eye(11)[transitivity_code]], axis=-1)
    rows = _numbered("twitter_tennis", [s["edges"] for s in snapshots])
    mentions = [count for s in snapshots for count in s["weights"]]
    return _with_features(rows, features, binning, mentions if weights else None)


def england_covid(
    files: Sequence[Path], binning: Binning, *, weights: bool = False
) -> TemporalGraph:
    """Snapshot t has the flows of day t and, as features, the cases of days t to t + 7."""
    content = json.loads(files[0].read_bytes())
    cases = np.array(content["y"], dtype=np.float64)
    standardised = (cases - cases.mean(axis=0)) / (cases.std(axis=0) + 1e-10)
    days = range(content["time_periods"] - _COVID_LAGS)
    features = np.stack([standardised[t : t + _COVID_LAGS].T for t in days])
    edges = content["edge_mapping"]
    rows = _numbered("england_covid", [edges["edge_index"][str(t)] for t in days])
    people = [count for t in days for count in edges["edge_weight"][str(t)]]
    return _with_features(rows, features, binning, people if weights else None)


def tigger_table(files: Sequence[Path], binning: Binning, *, bipartite: bool) -> TemporalGraph:
    """The tables of TIGGER's repository, whose ``days`` may count any unit."""
    rows = read_edges(files[0], Options(Columns.of("start,end,days")))
    return rows.to_graph(binning, bipartite=bipartite)


def network_repository(files: Sequence[Path], binning: Binning) -> TemporalGraph:
    """A zip with one ``.edges`` file of ``source target weight time`` and ``%`` comments."""
    name, text = _member(files[0], ".edges")
    # Comments become blank lines, so that errors still give the right line.
    lines = ("" if line.startswith("%") else line for line in text.splitlines())
    return _edges_in(name, lines, Options(Columns.of("1,2,4"))).to_graph(binning)


def tgbn_trade(files: Sequence[Path], binning: Binning, *, weights: bool = False) -> TemporalGraph:
    """A zip with the table ``year,nation,trading nation,weight``. Its labels are not read."""
    name, text = _member(files[0], "tgbn-trade_edgelist.csv")
    options = Options(Columns.of("nation,trading nation,year"), weights=weights)
    rows = _edges_in(name, text.splitlines(keepends=True), options)
    rows.check_lookalike_ids()
    return rows.to_graph(binning)


def sociopatterns(files: Sequence[Path], binning: Binning) -> TemporalGraph:
    """Contacts ``t i j ...``, and a table ``id class gender``. The label is the class."""
    contacts, people = files
    classes = dict(line.split()[:2] for line in people.read_text().splitlines() if line.strip())
    rows = read_edges(contacts, Options(Columns.of("2,3,1")))
    return rows.to_graph(binning, isolated=classes, label_of=classes.get)


def collegemsg(files: Sequence[Path], binning: Binning) -> TemporalGraph:
    """Times such as ``4/15/04 2:56 PM`` have no zone and are taken as UTC."""
    return read_edges(files[0], Options(time_format="month-first")).to_graph(binning)


def _member(path: Path, ending: str) -> tuple[str, str]:
    """The name and text of a zip's one file with this ending, macOS's hidden twins aside."""
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        members = [name for name in names if name.endswith(ending) and "__MACOSX/" not in name]
        if len(members) != 1:
            raise InputError(f"{path} should hold one {ending} file, not {names}.")
        text = archive.read(members[0]).decode("utf-8-sig", errors="replace")
    return f"{path}: {members[0]}", text


def _edges_in(name: str, lines: Iterable[str], options: Options) -> EdgeList:
    return edges_of(parse_table(name, iter(lines), options.columns), options)


def _numbered(name: str, snapshots: Iterable[Iterable[Sequence[object]]]) -> EdgeList:
    rows = [(str(u), str(v), str(t)) for t, edges in enumerate(snapshots) for u, v in edges]
    sources, targets, times = zip(*rows, strict=True)
    return EdgeList(name, sources, targets, times)


def _with_features(
    rows: EdgeList, features: Floats, binning: Binning, weights: Sequence[float] | None
) -> TemporalGraph:
    if weights is not None:
        rows = replace(rows, weights=list(map(str, weights)))
    graph = rows.to_graph(binning, isolated=map(str, range(len(features[0]))))
    bins = graph.bins
    if bins is None or bins.origin or bins.width != 1 or bins.num_snapshots != len(features):
        log.warning("The features of %s belong to its own snapshots and are left out.", rows.name)
        return graph
    return graph.with_fields(features=features)
