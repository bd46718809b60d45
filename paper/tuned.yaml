# `make tune` writes the best settings here, and they override those of params.yaml.
# To go back to those, replace an entry by {}.
format: tggbench-tuned
version: 1
datasets:
  insecta:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
  twitter_tennis:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
  england_covid:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
  wiki_small:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
  bitcoin:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
  reddit:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
  imdb:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
