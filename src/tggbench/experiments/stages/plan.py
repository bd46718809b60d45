"""The first stage: queue what must be tried again, and stamp the code that each stage runs."""

from itertools import product
from pathlib import Path

from tggbench.errors import InputError
from tggbench.experiments import layout, provenance
from tggbench.experiments.params import Params
from tggbench.experiments.records import FAILED, STATUS, UNOBTAINABLE, digest
from tggbench.experiments.tuned import add_missing_keys
from tggbench.io.storage.files import sha256_of, write_text


def plan(params: Params) -> None:
    # DVC never repeats a stage that exited with 0, unless one of its outputs is gone.
    for path in layout.STATUS.rglob("*"):
        if path.is_file() and _needs_another_try(path):
            path.unlink()

    add_missing_keys(Path(), product(params.grid.datasets, params.models))

    reading = provenance.reading_code()
    stamps: dict[str, object] = {
        "scoring": provenance.scoring_code(),
        "report": provenance.report_code(),
        "analyses": provenance.analysis_code(),
    }
    for name, dataset in params.datasets.items():
        stamps[f"datasets/{name}"] = [reading, [(str(f), sha256_of(f)) for f in dataset.files()]]
    for group in params.groups:
        kinds = {contender.kind for contender in params.contenders(group)}
        stamps[f"models/{group}"] = sorted(set(map(provenance.generator_code, kinds)))
    for name, content in stamps.items():
        write_text(layout.PLAN / name, digest(content) + "\n")


def _needs_another_try(status: Path) -> bool:
    try:
        return STATUS.read_json(status)["state"] in (FAILED, UNOBTAINABLE)
    except InputError:
        return True
