# `make tune` writes the best settings here, and they override those of params.yaml.
# To go back to those, replace an entry by {}.
format: tggbench-tuned
version: 1
datasets:
  d:
    dymond:
      settings:
        rate_scale: 4.701030348297869
        arrivals: shuffled
        activity_weight: false
        spend_roles: false
      trials: 2
      objective: summary/error
      seconds: 1.5
      data_hash: 
        1b3cb11d808a935df44098d5ac81406ad515b7573e86c11b76a1290e4fb9706b
    age: {}
