# The settings of each generator in scale.py: those for `all`, and over them those for each graph.
# They aim at under a minute of fitting on one core, so they measure cost and not the best graph.

# It goes first, so the time of scoring it includes the work on the original.
random: {}
dymond: {}
tigger:
  all: {epochs: 65, walks_per_epoch: 10240, batch_size: 1024, walk_length: 2, learning_rate: 0.02,
        width: 64, embedding_size: 32}
  synthetic_imdb_shape: {epochs: 12, walks_per_epoch: 40960, batch_size: 4096, width: 32,
                         embedding_size: 16, walks_per_event: 3}
  synthetic_reddit_shape: {walks_per_event: 3}
damnets:
  all: {steps: 400, batch_work: 3000, learning_rate: 0.03, width: 16, heads: 1, layers: 1,
        window: 64, dropout: 0, holdout: 0}
  wiki_full: {steps: 700}
age:
  all: {variant: block, width: 16, heads: 1, layers: 1, window: 32, dropout: 0, holdout: 0}
  synthetic_imdb_shape: {steps: 50, batch_size: 1, rollouts: 0}
  synthetic_reddit_shape: {steps: 200, batch_size: 2, learning_rate: 0.02, rollouts: 10}
  wiki_full: {steps: 250, learning_rate: 0.02}
d2g2:
  all: {learning_rate: 0.01, table_learning_rate: 0.15, holdout: 0}
  synthetic_imdb_shape: {steps: 110, rank: 8, node_size: 4}
  synthetic_reddit_shape: {steps: 150, window: 144}
  wiki_full: {steps: 400, window: 144}
