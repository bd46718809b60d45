# The full study, which `make paper` runs. ../params.yaml explains each key.

datasets:
  insecta: {}
  twitter_tennis: {}
  england_covid: {}
  wiki_small: {}
  bitcoin: {}
  reddit: {}
  imdb: {}

grid:
  datasets: [insecta, twitter_tennis, england_covid, wiki_small, bitcoin, reddit, imdb]
  seeds: [0, 1, 2]
  fit_seed: 0

models:
  tigger: {}
  tigger-i: {}
  dymond: {}
  damnets: {}
  age: {}
  d2g2: {}
  # Not of the study.
  likeness: {}
  likeness-private: {generator: likeness, epsilon: 3}
  etn-gen: {}
  mtm: {}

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
  metrics: [quality, temporal, utility, privacy, kernel]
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
