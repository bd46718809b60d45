"""From what the stages wrote under outputs/ to the small files of results/. Run in this folder."""

import json
from pathlib import Path

from tggbench import Result
from tggbench.errors import InputError
from tggbench.experiments import layout
from tggbench.experiments.params import Params
from tggbench.experiments.stages.analyses import stored_analyses
from tggbench.experiments.stages.summary import gathered, with_costs
from tggbench.io.storage.files import write_text
from tggbench.io.storage.results import ANALYSIS, RESULTS
from tggbench.report.records import Fields
from tggbench.results import FAILED

_FOLDER = Path("results")


def collect_dataset(params: Params, dataset: str) -> None:
    """A cell that failed or was left out is published too, with its reason."""
    groups = params.groups if dataset in params.analyses.audit else []
    audits = [ANALYSIS.read(layout.analysis("audit", dataset, group)) for group in groups]
    results = with_costs(gathered(params, [dataset], [each for each in audits if each.is_ok]))
    if any(result.is_ok for result in results):  # or else it could not be had
        _write(dataset, results=[*map(_without_bulk, results)])


def collect_analyses(params: Params) -> None:
    analyses = [each for each in stored_analyses(params) if each.analysis != "audit"]
    if failed := [each for each in analyses if each.state == FAILED]:
        raise InputError(f"{failed[0].analysis} failed on {failed[0].dataset}. {failed[0].reason}")
    _write("analyses", results=[], analyses=[each.as_json() for each in analyses if each.is_ok])


def _without_bulk(result: Result) -> Fields:
    """A portrait draws real snapshots, which are not ours to publish.

    Cells share their processes here, so a peak of memory is not one cell's.
    """
    return result.model_dump(
        exclude_unset=True,
        exclude={"curves": True, "details": {"portrait"}, "cost": {"peak_memory_mb"}},
    )


def _write(name: str, **lists: list[Fields]) -> None:
    """One record to a line, so that a change reads well in git."""
    fields = [f'"format": "{RESULTS.name}", "version": {RESULTS.version}']
    for key, records in lists.items():
        lines = ",\n".join(json.dumps(record, separators=(",", ":")) for record in records)
        fields.append(f'"{key}": [\n{lines}\n]')
    write_text(_FOLDER / f"{name}.json", f"{{{', '.join(fields)}}}\n")
