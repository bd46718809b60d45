# The quick benchmark that `make` and `dvc repro` run. The full study is paper/params.yaml.

# Each is fetched and prepared. One that cannot be had gives a warning, and is tried again on the
# next run. `tggbench datasets` lists the names. Any entry may set bin, snapshots or drop_empty.
datasets:
  collegemsg: {}
  insecta: {}
  twitter_tennis: {}
  england_covid: {}
  wiki_small: {}
  bitcoin: {}
  reddit: {}
  imdb: {}
  # Your own file takes a path, and may set columns and bipartite too. This one is made up:
  # example: {path: data/example.csv, bin: 1d}

grid:
  # Every model and control runs on each of these.
  datasets: [collegemsg, england_covid]
  # Each generator is fitted once, with fit_seed, then sampled with each seed in each of its modes.
  seeds: [0]
  fit_seed: 0

# `tggbench models` lists the settings. To compare two variants, give the second its own name:
#   dymond_dense: {generator: dymond, rate_scale: 2}
models:
  dymond:
    rate_scale: 1.0 # multiplies every motif rate
    arrivals: exponential # or shuffled: permute the real arrival times
    activity_weight: true # prefer busy nodes for motifs
    spend_roles: true # use up a node's role counts as its motifs appear

# Floors and ceilings for the scores. Also: relabel, shuffle, configuration, markov, previous.
controls:
  copy: {}
  rewire: {rate: 0.25}
  random: {}

# docs/scores.md defines these. Results under different values cannot be compared.
evaluation:
  metrics: [quality, temporal]
  population: active # or all: describe isolated nodes too
  quantiles: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
  band: null # a Sakoe-Chiba radius for time warping, in snapshots
  cost: l2 # or l1

# For one fit with its samples, and again for their scoring. Beyond them the cell fails, and the
# rest goes on. Changing them reruns nothing that succeeded.
limits:
  minutes: 15
  memory_gb: 8

# MLFLOW_TRACKING_URI, if it is set, replaces the folder.
tracking:
  experiment: tggbench
  folder: mlruns
