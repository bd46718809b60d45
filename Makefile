PYTHON ?= python3
VENV ?= .venv
PORT ?= 5000
JOBS ?=
# Not from the environment, where some sites keep the name of their batch system.
SCHEDULER :=
PROFILE ?= .
DATASET ?= $(if $(filter paper paper/,$(PROFILE)),england_covid,collegemsg)

BIN := $(abspath $(VENV))/bin
INSTALLED := $(VENV)/installed
# One thread for each worker, and whole files to each, so that they share their fitted models.
PYTEST := OMP_NUM_THREADS=1 TGGBENCH_THREADS=1 "$(BIN)/pytest" -n auto --maxprocesses 4 \
	--dist loadfile --no-loadscope-reorder
WHERE := $(if $(JOBS),--jobs $(JOBS)) $(if $(SCHEDULER),--scheduler "$(SCHEDULER)")
SIDE_BY_SIDE := "$(BIN)/python" -m tggbench.experiments repro $(WHERE)
REPRO := $(if $(filter-out 1,$(JOBS))$(SCHEDULER),$(SIDE_BY_SIDE),"$(BIN)/dvc" repro)

# Stage commands call plain `python`.
export PATH := $(BIN):$(PATH)
export DVC_NO_ANALYTICS := 1
export MLFLOW_DISABLE_TELEMETRY := true
export MLFLOW_DISABLE_AGENT_HINT := true
export MLFLOW_MODEL_CATALOG_URI :=

.PHONY: repro paper results docs tune ui experiments test test-slow lint bench install help
.NOTPARALLEL:

# `check` goes first because it explains a misspelt key better than DVC does.
repro: $(INSTALLED) ## Run the quick benchmark (the default); JOBS=2 stages at once, SCHEDULER=tcp://... for Dask
	@"$(BIN)/python" -m tggbench.experiments check
	$(REPRO)

paper: $(INSTALLED) ## Run the study; also JOBS, SCHEDULER, and RESTART=1 to tune again for TUNING_SECONDS
	@cd paper && "$(BIN)/python" -m tggbench.experiments check
	cd paper && "$(BIN)/python" run.py $(if $(JOBS),--jobs $(JOBS)) $(if $(SCHEDULER),--only-tune) \
		$(if $(TUNING_SECONDS),--tuning-seconds $(TUNING_SECONDS)) $(if $(filter-out 0,$(RESTART)),--restart)
	cd paper && $(REPRO)

results: $(INSTALLED) ## Write the docs' tables and figure from paper/results, and from a study that was run here
	"$(BIN)/python" paper/publish.py $(if $(wildcard paper/outputs/summary),--collect)

docs: $(INSTALLED) ## Build the manual into site/, and fail on any warning
	"$(BIN)/mkdocs" build --strict

# The values reach the shell through the environment, so that a path stays one word.
tune: export TUNE_MODEL := $(MODEL)
tune: export TUNE_DATASET := $(DATASET)
tune: export TUNE_OBJECTIVE := $(OBJECTIVE)
tune: $(INSTALLED) ## Tune MODEL=tigger; also DATASET, TRIALS, JOBS, SCHEDULER, TIMEOUT, OBJECTIVE, PROFILE=paper, RESTART=1
	@"$(BIN)/tggbench" tune "$$TUNE_DATASET" --model "$$TUNE_MODEL" --profile "$(PROFILE)" \
		$(WHERE) $(if $(TRIALS),--trials $(TRIALS)) $(if $(TIMEOUT),--timeout $(TIMEOUT)) \
		$(if $(OBJECTIVE),--objective "$$TUNE_OBJECTIVE") $(if $(filter-out 0,$(RESTART)),--restart)

ui: $(INSTALLED) ## Compare the runs in MLflow; PORT=5000
	@"$(BIN)/python" -m tggbench.experiments ui --port $(PORT)

experiments: $(INSTALLED) ## Show DVC's experiments, with just the scores and settings that differ
	@cd "$(PROFILE)" && "$(BIN)/dvc" exp show --only-changed --drop 'outputs/|Created|Executor'

test: $(INSTALLED) ## Run the tests
	$(PYTEST)

test-slow: $(INSTALLED) ## Run the tests that train models for minutes
	$(PYTEST) -m slow

lint: $(INSTALLED) ## Check style, types and the direction of imports
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

bench: $(INSTALLED) ## Reproduce the times in docs/; the last takes most of an hour
	"$(BIN)/python" benchmarks/startup.py
	"$(BIN)/python" benchmarks/snapshot_statistics.py
	"$(BIN)/python" benchmarks/nndr_search.py
	"$(BIN)/python" benchmarks/link_predictor.py
	"$(BIN)/python" benchmarks/busy_machine.py
	"$(BIN)/python" benchmarks/kernel_gram.py
	"$(BIN)/python" benchmarks/age_sampling.py
	"$(BIN)/python" benchmarks/dymond_hubs.py
	"$(BIN)/python" benchmarks/estimates.py
	"$(BIN)/python" benchmarks/overlap_sizes.py
	"$(BIN)/python" benchmarks/overlap_scale.py
	"$(BIN)/python" benchmarks/copied.py
	"$(BIN)/python" benchmarks/interactions.py
	"$(BIN)/python" benchmarks/motifs.py
	"$(BIN)/python" benchmarks/replay.py 1000
	"$(BIN)/python" benchmarks/score_targets.py
	"$(BIN)/python" benchmarks/verdicts.py
	for part in speed structure private audit; do "$(BIN)/python" benchmarks/likeness.py $$part || exit; done
	"$(BIN)/python" benchmarks/long_series.py
	"$(BIN)/python" benchmarks/ledger_size.py --model
	for order in given degree neighbours; do "$(BIN)/python" benchmarks/generators.py \
		--models damnets --datasets england_covid --set node_order=$$order || exit; done
	"$(BIN)/python" benchmarks/scale.py --afresh

install: $(INSTALLED) ## Only create .venv and install

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /make \1: /p' Makefile

# A venv stops working when its folder moves, or its Python is removed.
BROKEN := $(shell "$(BIN)/dvc" --version >/dev/null 2>&1 || echo broken)
.PHONY: broken

$(INSTALLED): pyproject.toml constraints.txt $(BROKEN)
	@sh install.sh "$(PYTHON)" "$(VENV)"
