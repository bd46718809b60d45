"""The first stage: queue what must be tried again, and stamp the code that each stage runs."""

from pathlib import Path

from tggbench.errors import InputError
from tggbench.experiments import layout, provenance
from tggbench.experiments.params import Params
from tggbench.experiments.records import FAILED, STATUS, UNOBTAINABLE, digest
from tggbench.io.files import sha256_of, write_text
from tggbench.io.sidecar import sidecar_path


def plan(params: Params) -> None:
    # DVC never repeats a stage that exited with 0, unless one of its outputs is gone.
    for path in layout.STATUS.rglob("*"):
        if path.is_file() and _needs_another_try(path):
            path.unlink()

    reading = provenance.reading_code()
    stamps: dict[str, object] = {"scoring": provenance.scoring_code()}
    for name, dataset in params.datasets.items():
        files = [Path(dataset.path), sidecar_path(Path(dataset.path))] if dataset.path else []
        stamps[f"datasets/{name}"] = [reading, [sha256_of(f) for f in files if f.is_file()]]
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
