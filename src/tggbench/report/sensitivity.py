"""The table and the figure of a sensitivity analysis."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from tggbench.io.storage.files import write_text
from tggbench.report.canvas import GENERATED, house_style
from tggbench.report.saving import save_figure
from tggbench.results import Result

_COLUMNS = 5
_PANEL_INCHES = (2.7, 1.7)


def write_sensitivity_table(rows: Sequence[Result], path: Path) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["score", *(row.rate for row in rows)])
    writer.writerow(["rate_achieved", *(row.rate_achieved for row in rows)])
    writer.writerows([name, *values] for name, values in _by_score(rows).items())
    write_text(path, text.getvalue())


def draw_sensitivity(rows: Sequence[Result], title: str, path: Path) -> None:
    """A panel for each score that applies. A spread is a band round its score."""
    rows = sorted(rows, key=lambda row: row.rate or 0)
    curves = {name: values for name, values in _by_score(rows).items() if None not in values}
    bands = {f"{name}_std" for name in curves}
    names = [name for name in curves if name not in bands]
    lines = max(1, -(-len(names) // _COLUMNS))
    percents = [100 * (row.rate or 0) for row in rows]
    with house_style():
        width, height = _COLUMNS * _PANEL_INCHES[0], lines * _PANEL_INCHES[1] + 1
        figure = Figure(figsize=(width, height))
        grid = figure.add_gridspec(lines, _COLUMNS, hspace=0.55, wspace=0.3)
        grid.update(left=0.05, right=0.99, bottom=0.65 / height, top=1 - 0.7 / height)
        figure.suptitle(title, y=1 - 0.1 / height)
        figure.supxlabel("edges and feature values replaced, %", y=0.1 / height, fontsize=9)
        for place, name in enumerate(names):
            axes = figure.add_subplot(grid[divmod(place, _COLUMNS)])
            axes.set_title(name, fontsize=9)
            axes.plot(percents, curves[name], "o-", color=GENERATED, markersize=3)
            if spreads := curves.get(f"{name}_std"):
                pairs = list(zip(curves[name], spreads, strict=True))
                low, high = ([mean + side * gap for mean, gap in pairs] for side in (-1, 1))
                axes.fill_between(percents, low, high, color=GENERATED, alpha=0.15, linewidth=0)
        save_figure(figure, path)


def _by_score(rows: Sequence[Result]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for row in rows for name in row.scores)
    return {name: [row.scores.get(name) for row in rows] for name in names}
