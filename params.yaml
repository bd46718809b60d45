# The quick benchmark that `make` and `dvc repro` run. The full study is paper/params.yaml.

grid:
  # Every model and control runs on each of these. `tggbench datasets` lists the names, and an
  # entry may set bin, snapshots or drop_empty.
  datasets: &benchmarked
    collegemsg: {}
    england_covid: {}
    # Your own file takes a path, and any reading option. This one is made up:
    # example: {path: data/example.csv, bin: 1d}
  # Each generator is fitted once, with fit_seed, then sampled with each seed in each of its modes.
  seeds: [0]
  fit_seed: 0
  # A rank takes three fits, and three times as long. This replaces fit_seed:
  # fit_seeds: [0, 1, 2]
  random_draws: 3 # the least samples of the control random, whose spread the verdicts need
  # Cells to skip, with the reason that the tables give. An entry may also name a mode.
  # left_out: [{models: [age], datasets: [collegemsg], reason: Too slow.}]

# Those above are fetched and prepared, and so are these; move one up to benchmark it. A dataset
# that cannot be had gives a warning, and is tried again on the next run.
datasets:
  <<: *benchmarked
  insecta: {}
  twitter_tennis: {}
  wiki_small: {}
  bitcoin: {}
  reddit: {}
  imdb: {}

# `tggbench models` lists the settings. To compare two variants, give the second its own name:
#   dymond_dense: {generator: dymond, rate_scale: 2}
# To be quick, the neural models train for less than their defaults, which paper/params.yaml uses.
models:
  likeness: {}
  # Left out, to be quick:
  # etn-gen: {}
  # mtm: {}
  tigger: {epochs: 5, width: 64, walks_per_event: 5}
  tigger-i: {epochs: 3, width: 64, walks_per_event: 5, wgan_steps: 150, embedding_steps: 100}
  damnets: {steps: 150}
  age: {steps: 100, width: 32, layers: 1, batch_size: 2, rollouts: 6}
  d2g2: {steps: 250}
  dymond:
    rate_scale: 1.0 # multiplies every motif rate
    arrivals: exponential # or shuffled: permute the real arrival times
    activity_weight: true # prefer busy nodes for motifs
    spend_roles: true # use up a node's role counts as its motifs appear

# Floors and ceilings for the scores. Also: relabel, shuffle, markov, previous.
controls:
  copy: {}
  rewire: {rate: 0.25}
  configuration: {}
  random: {}

# docs/scores.md defines these. Results under different values cannot be compared.
evaluation:
  metrics: [quality, temporal, dynamics, utility, privacy, kernel]
  first_seed_only: [] # groups to compute for the first seed alone, such as [utility, nndr, kernel]
  population: active # or all: describe isolated nodes too
  quantiles: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
  band: null # a Sakoe-Chiba radius for time warping, in snapshots
  cost: l2 # or l1
  holdout: 0 # a share of the last snapshots to keep from the generators, for the forecast
  seed: 0 # for the measuring networks and their test pairs
  encoder:
    steps: 60 # half the default, to be quick
    cell: builtin # or PyG Temporal's GConvGRU, TGCN or GConvLSTM
  nndr:
    max_nodes: 300 # score a sample of this many generated nodes; the default is 1000
    task: link # or node: what the embedder is trained for
    inputs: features # or both, or neither: what the _features embedder reads

# For one fit with its samples, and again for their scoring. Beyond them the cell fails, and the
# rest goes on. Changing them reruns nothing that succeeded.
limits:
  minutes: 15
  memory_gb: 8

# MLFLOW_TRACKING_URI, if it is set, replaces the folder.
tracking:
  experiment: tggbench
  folder: mlruns
  upload_private: false # true sends graphs, fitted models and the report to a tracking server too
  live_after_seconds: 10 # a fit that lasts longer is followed live; null for never
