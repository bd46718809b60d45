"""Remake the notebook, or a picture, of the tutorials.

    python docs/tutorials/rebuild.py compare.ipynb
    python docs/tutorials/rebuild.py compare-report.png

For a picture, first follow its tutorial, and run this in the folder where you did. It needs
`chromium` on the PATH. For track-mlflow.png, leave `make ui` running.
"""

import argparse
import json
import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from PIL import Image

from tggbench.io.storage.files import write_text

HERE = Path(__file__).parent
PICTURES = {
    "compare-report.png": ("report.html", "1280,720"),
    "share-report.png": ("share/report.html", "1040,860"),
    "track-mlflow.png": ("http://127.0.0.1:5000/tggbench/1", "1280,560"),
}
"""The page that each shows, and the window's size."""
_BLOCK = re.compile(r"^```(\w+)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.DOTALL | re.MULTILINE)


class Step(NamedTuple):
    language: str
    code: str
    shown: str | None
    """The output that the page gives for it."""


def steps(page: str) -> list[Step]:
    return [Step(*found.groups()) for found in _BLOCK.finditer((HERE / page).read_text("utf-8"))]


def notebook() -> dict[str, Any]:
    """compare.md, with its prose, code and shown output as cells."""
    page = (HERE / "compare.md").read_text("utf-8")
    prose = _BLOCK.split(page)[:: _BLOCK.groups + 1]
    cells = [_cell("markdown", prose[0])]
    for count, (step, text) in enumerate(zip(steps("compare.md"), prose[1:], strict=True), 1):
        printed = {"output_type": "stream", "name": "stdout", "text": step.shown}
        ran = {"execution_count": count, "outputs": [printed] if step.shown else []}
        cells += [_cell("code", step.code) | ran, _cell("markdown", text)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}, "cells": cells}


def _cell(kind: str, text: str) -> dict[str, Any]:
    return {"cell_type": kind, "metadata": {}, "source": text.strip().splitlines(keepends=True)}


def photograph(name: str) -> None:
    page, size = PICTURES[name]
    address = page if page.startswith("http") else Path(page).resolve(strict=True).as_uri()
    with TemporaryDirectory() as folder:
        shot = Path(folder) / name
        options = [
            *("--headless", "--disable-gpu", "--hide-scrollbars", "--no-first-run"),
            *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--virtual-time-budget=15000",  # MLflow fills its table after the page has loaded
            *(f"--user-data-dir={folder}", f"--window-size={size}", f"--screenshot={shot}"),
            *["--no-sandbox"] * (os.geteuid() == 0),  # without it, Chromium refuses root
        ]
        subprocess.run(["chromium", *options, address], check=True, capture_output=True)
        small = Image.open(shot).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
        small.save(HERE / name, optimize=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", choices=["compare.ipynb", *PICTURES])
    if (file := parser.parse_args().file) in PICTURES:
        photograph(file)
    else:
        write_text(HERE / file, json.dumps(notebook(), indent=1) + "\n")
