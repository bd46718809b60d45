"""Which figures a comparison gets, from the details that its results hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tggbench.report import charts, interaction_charts
from tggbench.report.canvas import CONTROL, GENERATED, REAL, Picture, house_style
from tggbench.report.comparisons import Comparison, Row
from tggbench.report.drawing import drawing
from tggbench.report.ranking import COPIED, FIDELITY
from tggbench.report.records import Portrait
from tggbench.report.wording import full_name

_STATISTICS = {
    "edges": "Edges",
    "nodes": "Nodes with an edge",
    "degree": "Degree",
    "average_clustering": "Average clustering",
    "average_path_length": "Average path length",
    "closeness": "Closeness",
}
# The first that the results allow.
_TRADE_OFFS = {
    (COPIED, FIDELITY): ("copied", "fidelity error"),
    ("privacy/snapshot_overlap", FIDELITY): ("overlap with real snapshots", "fidelity error"),
    ("privacy/snapshot_overlap", "summary/error"): ("overlap with real snapshots", "error"),
}
_CAPTION = (
    "Lower left is best: like the original, and not by copying. Squares are controls. No other "
    "model beats a filled circle on both."
)
_NNDR = {"nndr": "By structure", "nndr_features": "By node features"}


@dataclass(frozen=True)
class Gallery:
    """The pictures of one graph."""

    name: str
    portrait: Portrait
    pictures: list[Picture]


@dataclass(frozen=True)
class Figures:
    real: Portrait | None
    over_time: list[Gallery]
    interactions: dict[str, list[Picture]]
    """By name."""
    trade_offs: dict[str, Picture]
    """By mode."""
    histograms: list[Picture]
    snapshots: list[Gallery]


def figures_of(comparison: Comparison) -> Figures:
    rows = [row for row in comparison.rows if row.samples]
    originals = (sample.pictures.portrait.original for row in rows for sample in row.samples)
    real = next(filter(None, originals), None)
    # Pictures of all the controls would bury the models, and triple the page's size.
    shown = comparison.models or rows
    drawn = [*shown, *comparison.controls("random")[:1]] if comparison.models else shown
    with house_style():
        return Figures(
            real,
            list(_over_time(real, shown)) if real else [],
            dict(_interactions(shown)),
            dict(_trade_offs(rows, comparison.modes)),
            list(_histograms(rows)),
            list(_snapshots(real, drawn)) if real else [],
        )


def _portraits(rows: Sequence[Row]) -> Iterator[tuple[Row, Portrait]]:
    for row in rows:
        portraits = (sample.pictures.portrait.generated for sample in row.samples)
        if portrait := next(filter(None, portraits), None):
            yield row, portrait


def _over_time(real: Portrait, rows: Sequence[Row]) -> Iterator[Gallery]:
    for row, portrait in _portraits(rows):
        pictures = [
            charts.over_time(statistic, caption, real, portrait)
            for statistic, caption in _STATISTICS.items()
            if statistic in real.lines and statistic in portrait.lines
        ]
        yield Gallery(full_name(row), portrait, pictures)


def _interactions(rows: Sequence[Row]) -> Iterator[tuple[str, list[Picture]]]:
    for row in rows:
        details, pictures = row.samples[0].pictures, list[Picture]()
        if details.motifs:  # first, so that the two share a line at any width
            pictures += interaction_charts.motif_grids(details.motifs)
        if both := details.interactions:
            pictures += interaction_charts.distributions(both.original, both.generated)
        if pictures:
            yield full_name(row), pictures


def _trade_offs(rows: Sequence[Row], modes: Sequence[str]) -> Iterator[tuple[str, Picture]]:
    for mode in modes:
        for (across, up), names in _TRADE_OFFS.items():
            points = [
                charts.Point(row.name, row.first.control, copying, error)
                for row in rows
                if row.mode == mode
                and (copying := row.estimate(across))
                and (error := row.estimate(up))
            ]
            if len(points) > 1:
                yield mode, charts.trade_off(points, names, _CAPTION)
                break


def _histograms(rows: Sequence[Row]) -> Iterator[Picture]:
    for kind, caption in _NNDR.items():
        counts = {}
        for row in rows:
            if given := [h for s in row.samples if (h := getattr(s.pictures, kind).histogram)]:
                pooled = [sum(seeds) for seeds in zip(*given, strict=True)]
                counts[full_name(row)] = row.first.control, pooled
        if counts:
            yield charts.histograms(counts, caption)


def _snapshots(real: Portrait, rows: Sequence[Row]) -> Iterator[Gallery]:
    graphs = [("The original", real, REAL)] + [
        (full_name(row), portrait, CONTROL if row.first.control else GENERATED)
        for row, portrait in _portraits(rows)
    ]
    for name, portrait, colour in graphs:
        yield Gallery(name, portrait, [drawing(sketch, colour) for sketch in portrait.snapshots])
