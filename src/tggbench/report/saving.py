"""Writing a figure to a file of its own."""

from pathlib import Path

from matplotlib.figure import Figure

from tggbench.errors import InputError
from tggbench.io.storage.files import atomic_path, require_writable

_FORMATS = ("png", "svg", "pdf")


def figure_format(path: Path) -> str:
    require_writable(path)
    if (chosen := path.suffix.lower().removeprefix(".")) not in _FORMATS:
        raise InputError(f"Cannot write {path}: a figure is a .png, .svg or .pdf file.")
    return chosen


def save_figure(figure: Figure, path: Path) -> None:
    with atomic_path(path) as temporary:
        figure.savefig(temporary, format=figure_format(path), dpi=110)
