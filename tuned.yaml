# `make tune` writes the best settings here, and they override those of params.yaml.
# To go back to those, replace an entry by {}.
format: tggbench-tuned
version: 1
datasets:
  collegemsg:
    dymond: {}
    tigger: {}
    tigger-i: {}
    damnets: {}
    age: {}
    d2g2: {}
  england_covid:
    dymond: {}
    tigger: {}
    tigger-i: {}
    damnets: {}
    age: {}
    d2g2: {}
