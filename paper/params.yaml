# The full study, which `make paper` runs. ../params.yaml explains each key, and
# ../docs/results/budgets.md the budgets.

datasets:
  england_covid: {}
  insecta: {}
  wiki_small: {}
  bitcoin: {}
  twitter_tennis: {}
  # Not of the study.
  collegemsg: {}
  high_school: {}
  primary_school: {}
  # Of the study, but we do not hold them. They would take the run far past its three hours.
  reddit: {}
  imdb: {}

grid:
  datasets:
    [england_covid, wiki_small, insecta, bitcoin, twitter_tennis, collegemsg, high_school, primary_school]
  seeds: [0]
  fit_seed: 0
  fit_seeds: [0, 1, 2]
  left_out:
    - models: [age-plain]
      datasets: [wiki_small, bitcoin, twitter_tennis, collegemsg]
      reason: Its cost is quadratic in the nodes, and from about 1,000 it is far past the budget.
    - models: [likeness-private]
      datasets: [bitcoin, high_school, primary_school]
      reason: The dataset drops its empty snapshots, which the guarantee cannot cover.
    - models: [damnets-untrained, age-untrained]
      mode: one-step
      reason: The untrained models are not run one step ahead.
    - models: [damnets-untrained]
      datasets: [wiki_small, bitcoin, twitter_tennis, high_school]
      reason: When we ran it, a snapshot swelled past ten times the real size and was refused.

# The networks train for half their default length, but for DAMNETS, whose series would swell.
models:
  tigger: {epochs: 10}
  tigger-i: {epochs: 8, embedding_steps: 150, wgan_steps: 300}
  damnets: {}
  age: {steps: 200}
  age-plain: {generator: age, variant: plain, steps: 200}
  d2g2: {steps: 400}
  d2g2-paper: {generator: d2g2, prior: isotropic, static_from: prior, steps: 400}
  dymond: {}
  # Not of the study.
  likeness: {}
  likeness-private: {generator: likeness, epsilon: 3}
  etn-gen: {}
  mtm: {}
  # What each network gives without one step of training.
  tigger-untrained: {generator: tigger, epochs: 0}
  tigger-i-untrained: {generator: tigger-i, epochs: 0, embedding_steps: 0, wgan_steps: 0}
  damnets-untrained: {generator: damnets, steps: 0}
  age-untrained: {generator: age, steps: 0}
  d2g2-untrained: {generator: d2g2, steps: 0}

controls:
  copy: {}
  relabel: {}
  shuffle: {}
  rewire: {rate: 0.25}
  configuration: {}
  random: {}
  markov: {}
  previous: {}

evaluation:
  metrics: [quality, temporal, dynamics, utility, privacy, kernel]
  first_seed_only: [utility, nndr, kernel]
  population: active
  quantiles: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
  band: null
  cost: l2
  seed: 0

# The datasets that each analysis runs on. An audit fits each model and control again.
analyses:
  audit: [england_covid]
  sensitivity: [england_covid, twitter_tennis, insecta]
  classify: [infectious_ct1, dblp_ct1, facebook_ct1, tumblr_ct1]
  forecast: [england_covid, tgbn_trade]

limits:
  minutes: 120
  memory_gb: 16

tracking:
  experiment: tggbench-paper
  folder: ../mlruns
  live_after_seconds: null
