"""The stages ``audit``, ``sensitivity``, ``classify`` and ``forecast``.

Each writes one record, whose ``rows`` hold ``scores`` and their ``step`` in MLflow.
"""

import logging
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from tggbench.errors import DatasetUnavailableError, InputError
from tggbench.experiments import layout, provenance
from tggbench.experiments.params import DatasetParams, Params
from tggbench.experiments.records import (
    ANALYSIS,
    FAILED,
    OK,
    SKIPPED,
    STATUS,
    UNOBTAINABLE,
    Record,
    cells_of,
    digest,
    finished,
    keep_only,
    outcome,
)
from tggbench.experiments.running.isolation import run_limited
from tggbench.experiments.stages.scoring import evaluator_for
from tggbench.io.storage.files import sha256_of
from tggbench.io.storage.stored import read_stored
from tggbench.versions import versions

log = logging.getLogger(__name__)

_PROTOCOLS: dict[str, dict[str, Any]] = {
    "nested": {},
    "nested_labels": {"node_labels": True},
    "published": {"protocol": "published"},
}


def audit(params: Params, dataset: str, group: str) -> Record:
    contenders = params.contenders(group, dataset)
    settings: Record = {"fit_seed": params.grid.fit_seed, "seeds": params.grid.seeds}
    settings |= {"models": {contender.label: contender.settings for contender in contenders}}
    code = sorted({provenance.generator_code(contender.kind) for contender in contenders})
    work = partial(_audit, params, dataset, group)
    return _on_prepared(params, "audit", [dataset, group], settings, work, code)


def sensitivity(params: Params, dataset: str) -> Record:
    settings = params.evaluation.model_dump(mode="json")
    work = partial(_sensitivity, params, dataset)
    return _on_prepared(params, "sensitivity", [dataset], settings, work)


def classify(params: Params, name: str) -> Record:
    seed = params.evaluation.seed
    return _analyse(params, "classify", [name], {"seed": seed}, partial(_classify, name, seed))


def forecast(params: Params, name: str) -> Record:
    dataset = params.datasets.get(name, DatasetParams())
    settings, files = dataset.model_dump(mode="json"), [*map(sha256_of, dataset.files())]
    return _analyse(params, "forecast", [name], settings, partial(_forecast, name, dataset), files)


def analysis_records(params: Params) -> list[Record]:
    paths = [
        layout.analysis(kind, *target)
        for kind, names in params.analyses
        for target in (product(names, params.groups) if kind == "audit" else zip(names))
    ]
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(
            f"No stage has written {missing[0]}. The key analyses needs the stages for them, "
            "which are in paper/dvc.yaml."
        )
    return [ANALYSIS.read_json(path) for path in paths]


def _on_prepared(
    params: Params,
    kind: str,
    target: list[str],
    settings: Record,
    work: Callable[[], Record],
    code: object = None,
) -> Record:
    prepared = STATUS.read_json(layout.status("prepare", target[0]))
    if prepared["state"] == OK:
        inputs = [sha256_of(layout.prepared(target[0])), code]
        return _analyse(params, kind, target, settings, work, inputs)
    skipped = outcome(SKIPPED, prepared["reason"])
    ANALYSIS.write_json(layout.analysis(kind, *target), _heading(kind, target, settings) | skipped)
    return outcome(OK)


def _analyse(
    params: Params,
    kind: str,
    target: list[str],
    settings: Record,
    work: Callable[[], Record],
    inputs: object = None,
) -> Record:
    """One that already succeeded with the same inputs is kept."""
    path, record = layout.analysis(kind, *target), _heading(kind, target, settings)
    record["key"] = digest([record, inputs, provenance.analysis_code()])
    done = finished(path, record["key"], ANALYSIS)
    if not (done and all(Path(file).is_file() for file in done.get("files", []))):
        keep_only(path.parent, [])
        if reason := run_limited(partial(_write, path, record, work), params.limits):
            ANALYSIS.write_json(path, record | outcome(FAILED, reason))
    written = ANALYSIS.read_json(path)
    return outcome(written["state"], written["reason"])


def _heading(kind: str, target: list[str], settings: Record) -> Record:
    name = "/".join(target)
    return {"analysis": kind, "dataset": name, "settings": settings, "versions": versions()}


def _write(path: Path, record: Record, work: Callable[[], Record]) -> None:
    try:
        result = outcome(OK) | work()
    except DatasetUnavailableError as error:
        result = outcome(UNOBTAINABLE, str(error))
    ANALYSIS.write_json(path, record | result)


def _audit(params: Params, dataset: str, group: str) -> Record:
    from tggbench.analyses.audit import Audit

    real, cells, rows = read_stored(layout.prepared(dataset)), cells_of(params, dataset, group), []
    for contender in params.contenders(group, dataset):
        log.info("Auditing %s on %s.", contender.label, dataset)
        attack = Audit(real, contender.kind(**contender.given), seed=params.grid.fit_seed)
        for cell in (cell for cell in cells if cell.model == contender.label):
            scored = attack.score(attack.model.sample(cell.seed, mode=cell.mode))
            rows.append(vars(cell) | {"step": cell.seed} | scored.as_json())
    return {"rows": rows}


def _sensitivity(params: Params, dataset: str) -> Record:
    from tggbench.analyses import sensitivity as analysis
    from tggbench.report.sensitivity import draw_sensitivity, write_sensitivity_table

    rows = analysis.sensitivity(evaluator_for(params, dataset, portraits=False))
    folder = layout.analysis("sensitivity", dataset).parent
    table, figure = folder / "sensitivity.csv", folder / "sensitivity.png"
    write_sensitivity_table(rows, table)
    draw_sensitivity(rows, dataset, figure)
    by_percent = [row | {"step": round(100 * row["rate"])} for row in rows]
    return {"rows": by_percent, "files": [table.as_posix(), figure.as_posix()]}


def _classify(name: str, seed: int) -> Record:
    from tggbench import kernel
    from tggbench.datasets.collections import load_collection

    collection = load_collection(name)
    results = {key: kernel.classify(collection, seed=seed, **o) for key, o in _PROTOCOLS.items()}
    scores = {
        f"{key}/{prefix}{figure}": source[figure]
        for key, result in results.items()
        for prefix, source in (("", result), ("weisfeiler_lehman/", result["baseline"]))
        for figure in ("accuracy", "accuracy_std")
    }
    return {"rows": [{"step": 0, "scores": scores}], "results": results}


def _forecast(name: str, dataset: DatasetParams) -> Record:
    from tggbench import kernel

    result = kernel.forecast(dataset.load(name, weighted=True))
    scores = {"ndcg": result["ndcg"], "ndcg_std": result["ndcg_std"]}
    scores |= {f"{baseline}/ndcg": its["ndcg"] for baseline, its in result["baselines"].items()}
    return {"rows": [{"step": 0, "scores": scores}], "results": result}
