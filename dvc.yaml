# docs/pipeline.md explains these stages. A test keeps paper/dvc.yaml in step with them.
#
# A stage that may fail exits with 0 and writes a status, so that the rest goes on. `plan` deletes
# the bad statuses, which makes DVC run those stages again, and `finish` gives the exit status.
# Stages depend on their code through the stamps that `plan` writes in outputs/plan.
stages:
  plan:
    cmd: python -m tggbench.experiments plan
    always_changed: true
    deps:
      - data
    outs:
      - outputs/plan

  fetch:
    foreach: ${datasets}
    do:
      cmd: python -m tggbench.experiments fetch ${key}
      deps:
        - outputs/plan/datasets/${key}
      outs:
        - outputs/raw/${key}: {persist: true}
        - outputs/status/fetch/${key}.json: &status {persist: true}

  prepare:
    foreach: ${datasets}
    do:
      cmd: python -m tggbench.experiments prepare ${key}
      deps:
        - outputs/plan/datasets/${key}
        - outputs/raw/${key}
        - outputs/status/fetch/${key}.json
      params:
        - datasets.${key}
      outs:
        - outputs/prepared/${key}
        - outputs/status/prepare/${key}.json: *status

  generate:
    matrix:
      dataset: ${grid.datasets}
      model: ${models}
    cmd: python -m tggbench.experiments generate ${item.dataset} ${item.model}
    deps:
      - outputs/plan/models/${item.model}
      - outputs/prepared/${item.dataset}
      - outputs/status/prepare/${item.dataset}.json
    params:
      - models.${item.model}
      - grid.seeds
      - grid.fit_seed
      - tuned.yaml:
          - datasets.${item.dataset}.${item.model}
    outs:
      - outputs/models/${item.dataset}/${item.model}: {persist: true}
      - outputs/generated/${item.dataset}/${item.model}: {persist: true}
      - outputs/status/generate/${item.dataset}/${item.model}.json: *status

  generate-controls:
    matrix:
      dataset: ${grid.datasets}
    cmd: python -m tggbench.experiments generate ${item.dataset} controls
    deps:
      - outputs/plan/models/controls
      - outputs/prepared/${item.dataset}
      - outputs/status/prepare/${item.dataset}.json
    params:
      - controls
      - grid.seeds
      - grid.fit_seed
    outs:
      - outputs/generated/${item.dataset}/controls: {persist: true}
      - outputs/status/generate/${item.dataset}/controls.json: *status

  evaluate:
    matrix:
      dataset: ${grid.datasets}
      model: ${models}
    cmd: python -m tggbench.experiments evaluate ${item.dataset} ${item.model}
    deps:
      - outputs/plan/scoring
      - outputs/prepared/${item.dataset}
      - outputs/generated/${item.dataset}/${item.model}
    params:
      - evaluation
    outs:
      - outputs/scores/${item.dataset}/${item.model}: {persist: true}
      - outputs/status/evaluate/${item.dataset}/${item.model}.json: *status

  evaluate-controls:
    matrix:
      dataset: ${grid.datasets}
    cmd: python -m tggbench.experiments evaluate ${item.dataset} controls
    deps:
      - outputs/plan/scoring
      - outputs/prepared/${item.dataset}
      - outputs/generated/${item.dataset}/controls
    params:
      - evaluation
    outs:
      - outputs/scores/${item.dataset}/controls: {persist: true}
      - outputs/status/evaluate/${item.dataset}/controls.json: *status

  summary:
    cmd: python -m tggbench.experiments summary
    always_changed: true
    deps:
      - outputs/scores
      - outputs/status
    outs:
      - outputs/summary
      - outputs/plots
      - outputs/metrics
    metrics:
      - outputs/headline.json

  report:
    cmd: python -m tggbench.experiments report
    deps:
      - outputs/plan/report
      - outputs/summary
    outs:
      - outputs/report

  track:
    cmd: python -m tggbench.experiments track
    always_changed: true
    deps:
      - outputs/summary
      - outputs/report
    outs:
      - outputs/tracked.json

  finish:
    cmd: python -m tggbench.experiments finish
    always_changed: true
    deps:
      - outputs/summary
      - outputs/report
      - outputs/tracked.json

plots:
  - outputs/plots/error.json:
      template: bar_horizontal
      x: error
      y: cell
      title: summary/error (lower is better)
