# `make tune` writes the best settings here. They override what params.yaml held then (`over`),
# but not a value that you give it later. To go back to params.yaml, replace an entry by {}.
format: tggbench-tuned
version: 2
datasets:
  collegemsg:
    dymond: {}
    tigger: {}
    tigger-i: {}
    damnets: {}
    age: {}
    d2g2: {}
    likeness: {}
    etn-gen: {}
    mtm: {}
  england_covid:
    dymond: {}
    tigger: {}
    tigger-i: {}
    damnets: {}
    age: {}
    d2g2: {}
    likeness: {}
    etn-gen: {}
    mtm: {}
