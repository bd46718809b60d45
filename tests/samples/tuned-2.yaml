# `make tune` writes the best settings here. They override what params.yaml held then (`over`),
# but not a value that you give it later. To go back to params.yaml, replace an entry by {}.
format: tggbench-tuned
version: 2
datasets:
  d:
    dymond:
      settings:
        rate_scale: 4.5
        arrivals: shuffled
      trials: 2
      objective: summary/error
      seconds: 1.5
      data_hash:
      over:
        rate_scale: 1.0
