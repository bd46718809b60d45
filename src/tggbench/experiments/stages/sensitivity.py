"""The stage ``sensitivity``."""

from functools import partial

from tggbench.experiments import layout
from tggbench.experiments.params import Params
from tggbench.experiments.provenance import scorers_of, stage_code
from tggbench.experiments.stages.analyses import as_row, heading, on_prepared
from tggbench.experiments.stages.scoring import evaluator_for
from tggbench.results import Analysis, Outcome


def sensitivity(params: Params, dataset: str) -> Outcome:
    about = heading("sensitivity", dataset, params.evaluation.model_dump(mode="json"))
    code = stage_code("sensitivity", scorers_of(params.evaluation.metrics))
    return on_prepared(params, about, partial(_sensitivity, params, dataset), code)


def _sensitivity(params: Params, dataset: str) -> Analysis:
    from tggbench.analyses.sensitivity import perturbed_results
    from tggbench.report.sensitivity import draw_sensitivity, write_sensitivity_table

    results = perturbed_results(evaluator_for(params, dataset, portraits=False))
    folder = layout.analysis("sensitivity", dataset).parent
    table, figure = folder / "sensitivity.csv", folder / "sensitivity.png"
    write_sensitivity_table(results, table)
    draw_sensitivity(results, dataset, figure)
    rows = [as_row(result, round(100 * (result.rate or 0))) for result in results]
    return Analysis(rows=rows, files=[table.as_posix(), figure.as_posix()])
