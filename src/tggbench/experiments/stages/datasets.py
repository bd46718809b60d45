"""The stages ``fetch`` and ``prepare``."""

import shutil
from functools import partial
from pathlib import Path

from tggbench.datasets import fetching
from tggbench.datasets.catalogue import DATASETS
from tggbench.datasets.fetching import DataFile
from tggbench.errors import DatasetUnavailableError
from tggbench.experiments import layout
from tggbench.experiments.params import DatasetParams, Params
from tggbench.experiments.records import keep_only
from tggbench.experiments.running.isolation import run_limited
from tggbench.io.storage.files import atomic_path
from tggbench.io.storage.results import STATUS
from tggbench.io.storage.stored import write_stored
from tggbench.results import FAILED, OK, SKIPPED, UNOBTAINABLE, Outcome, outcome


def fetch(params: Params, name: str) -> Outcome:
    """Put a named dataset's verified files under DVC. A user's own file stays where it is."""
    held = {file: _held_copy(name, file) for file in _files(params, name)}
    keep_only(layout.raw(name), filter(None, held.values()))
    try:
        for file, copy in held.items():
            if copy is None or fetching.fault_of(file, copy):
                source = fetching.fetch(file)
                if copy is not None:
                    copy.unlink()
                with atomic_path(layout.raw(name) / source.name) as temporary:
                    shutil.copyfile(source, temporary)
    except DatasetUnavailableError as error:
        return outcome(UNOBTAINABLE, str(error))
    return outcome(OK)


def prepare(params: Params, name: str) -> Outcome:
    keep_only(layout.prepared(name).parent, [])
    fetched = STATUS.read(layout.status("fetch", name))
    if not fetched.is_ok:
        return outcome(SKIPPED, fetched.reason)
    files = [copy for file in _files(params, name) if (copy := _held_copy(name, file))]
    reason = run_limited(partial(_build, name, params.datasets[name], files), params.limits)
    return outcome(FAILED if reason else OK, reason)


def _build(name: str, dataset: DatasetParams, files: list[Path]) -> None:
    if dataset.path is None:
        graph = DATASETS[name].build(files, dataset.binning)
    else:
        graph = dataset.load(name)
    write_stored(graph, layout.prepared(name))


def _files(params: Params, name: str) -> tuple[DataFile, ...]:
    return () if params.datasets[name].path else DATASETS[name].files


def _held_copy(name: str, file: DataFile) -> Path | None:
    places = [layout.raw(name) / Path(path).name for path in (file.path, file.packed_path) if path]
    return next((place for place in places if place.is_file()), None)
