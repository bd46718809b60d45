"""The stage ``audit``, which fits each generator once more, with the first fit's seed."""

import logging
from functools import partial

from tggbench.experiments import layout
from tggbench.experiments.params import Params
from tggbench.experiments.provenance import scorers_of, stage_code
from tggbench.experiments.records import cells_of
from tggbench.experiments.stages.analyses import as_row, heading, on_prepared
from tggbench.graph import without_last
from tggbench.io.storage.stored import read_stored
from tggbench.results import Analysis, Outcome, Result

log = logging.getLogger(__name__)


def audit(params: Params, dataset: str, group: str) -> Outcome:
    contenders, grid = params.contenders(group, dataset), params.grid
    models = {contender.label: contender.settings for contender in contenders}
    settings = {"fit_seed": grid.draws()[0][0], "seeds": grid.seeds, "models": models}
    code = stage_code("audit", [*scorers_of(None), *(contender.kind for contender in contenders)])
    about = heading("audit", f"{dataset}/{group}", settings)
    left_out = [rule.model_dump() for rule in grid.left_out]
    inputs = [code, params.evaluation.holdout, grid.draws("random"), *left_out]
    return on_prepared(params, about, partial(_audit, params, dataset, group), inputs)


def _audit(params: Params, dataset: str, group: str) -> Analysis:
    from tggbench.analyses.audit import Audit

    real = without_last(read_stored(layout.prepared(dataset)), params.evaluation.holdout)
    cells, first_fit, rows = cells_of(params, dataset, group), params.grid.draws()[0][0], []
    for contender in params.contenders(group, dataset):
        its = [c for c in cells if (c.model, c.fit_seed) == (contender.label, first_fit)]
        if not (its := [c for c in its if not params.grid.why_left_out(dataset, c.model, c.mode)]):
            continue
        log.info("Auditing %s on %s.", contender.label, dataset)
        attack = Audit(real, contender.new(), seed=first_fit)
        for cell in its:
            scored = attack.score(attack.model.sample(cell.seed, mode=cell.mode))
            rows.append(as_row(scored, cell.seed) | Result(**vars(cell)))
    return Analysis(rows=rows)
