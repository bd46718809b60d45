# `make tune` writes the best settings here. They override what params.yaml held then (`over`),
# but not a value that you give it later. To go back to params.yaml, replace an entry by {}.
format: tggbench-tuned
version: 2
datasets:
  insecta:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
    likeness: {}
    likeness-private: {}
    etn-gen: {}
    mtm: {}
  twitter_tennis:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
    likeness: {}
    likeness-private: {}
    etn-gen: {}
    mtm: {}
  england_covid:
    tigger:
      settings:
        epochs: 20
        learning_rate: 0.0029592995110404355
        window: 12
        walk_length: 3
        width: 128
        layers: 2
        embedding_size: 32
        time_size: 8
        components: 16
        walks_per_event: 10.31280450151709
        sample_steps: 2
      trials: 17
      objective: summary/error + summary/copying
      seconds: 360.2
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over: {}
    tigger-i:
      settings:
        epochs: 15
        learning_rate: 0.01
        window: 6
        walk_length: 4
        width: 128
        layers: 1
        embedding_size: 32
        time_size: 16
        components: 8
        walks_per_event: 10.0
        sample_steps: 2
        clusters: 500
        kl_weight: 1e-05
      trials: 11
      objective: summary/error + summary/copying
      seconds: 360.3
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over: {}
    dymond:
      settings:
        rate_scale: 1.0
        arrivals: exponential
        activity_weight: true
        spend_roles: true
      trials: 20
      objective: summary/error + summary/copying
      seconds: 48.3
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over: {}
    damnets:
      settings:
        width: 32
        encoder_layers: 1
        encoder_heads: 1
        layers: 2
        dropout: 0.25
        learning_rate: 0.01
        weight_decay: 0.1
        batch_work: 2000
      trials: 4
      objective: summary/error + summary/copying
      seconds: 360.2
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over: {}
    age:
      settings:
        width: 64
        layers: 2
        heads: 4
        dropout: 0.1
        learning_rate: 0.005
        weight_decay: 0.01
        batch_size: 4
        feature_weight: 1.0
      trials: 11
      objective: summary/error + summary/copying
      seconds: 360.2
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over: {}
    d2g2:
      settings:
        inference: factorised
        static_size: 237
        step_size: 4
        width: 58
        rank: 53
        node_size: 17
        learning_rate: 0.002039148966489488
        table_learning_rate: 0.08081732334152392
        kl_weight: 2.205136175877013
      trials: 20
      objective: summary/error + summary/copying
      seconds: 322.8
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over: {}
    likeness: {}
    likeness-private: {}
    etn-gen: {}
    mtm: {}
  wiki_small:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
    likeness: {}
    likeness-private: {}
    etn-gen: {}
    mtm: {}
  bitcoin:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
    likeness: {}
    likeness-private: {}
    etn-gen: {}
    mtm: {}
  reddit:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
    likeness: {}
    likeness-private: {}
    etn-gen: {}
    mtm: {}
  imdb:
    tigger: {}
    tigger-i: {}
    dymond: {}
    damnets: {}
    age: {}
    d2g2: {}
    likeness: {}
    likeness-private: {}
    etn-gen: {}
    mtm: {}
