# `make tune` writes the best settings here. They override what params.yaml held then (`over`),
# but not a value that you give it later. To go back to params.yaml, replace an entry by {}.
format: tggbench-tuned
version: 2
datasets:
  england_covid:
    tigger:
      settings:
        epochs: 8
        learning_rate: 0.0012555291906839385
        window: 12
        walk_length: 6
        embedding_size: 128
        time_size: 32
        components: 32
        walks_per_event: 9.170310872426896
        sample_steps: 2
        width: 128
        layers: 1
      trials: 3
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.7
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over:
        epochs: 10
    tigger-i:
      settings:
        epochs: 8
        learning_rate: 0.01
        window: 6
        walk_length: 4
        embedding_size: 32
        time_size: 16
        components: 8
        walks_per_event: 10.0
        sample_steps: 2
        clusters: 500
        kl_weight: 1e-05
        width: 128
        layers: 1
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.2
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over:
        epochs: 8
        embedding_steps: 150
        wgan_steps: 300
    damnets:
      settings:
        encoder_heads: 1
        dropout: 0.25
        learning_rate: 0.01
        weight_decay: 0.1
        width: 32
        encoder_layers: 1
        layers: 2
        batch_work: 2000
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.3
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over: {}
    age:
      settings:
        heads: 8
        dropout: 0.03136174536584839
        learning_rate: 0.00031147730091020983
        weight_decay: 0.011775484196575278
        feature_weight: 2.5948485391570495
        width: 64
        layers: 2
        batch_size: 4
      trials: 4
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.3
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over:
        steps: 200
    age-plain:
      settings:
        heads: 8
        dropout: 0.26008499688909703
        learning_rate: 0.0017658764619197696
        weight_decay: 0.00014317673232697742
        feature_weight: 3.781727177964966
        width: 64
        layers: 2
        batch_size: 4
      trials: 5
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.9
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over:
        generator: age
        variant: plain
        steps: 200
    d2g2:
      settings:
        inference: factorised
        static_size: 242
        step_size: 24
        learning_rate: 0.003934044425056522
        table_learning_rate: 0.011270871078488454
        kl_weight: 2.5785058024054113
        width: 64
        rank: 32
        node_size: 16
      trials: 5
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over:
        steps: 400
    d2g2-paper:
      settings:
        inference: factorised
        static_size: 242
        step_size: 24
        learning_rate: 0.003934044425056522
        table_learning_rate: 0.011270871078488454
        kl_weight: 2.5785058024054113
        width: 64
        rank: 32
        node_size: 16
      trials: 6
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over:
        generator: d2g2
        prior: isotropic
        static_from: prior
        steps: 400
    dymond:
      settings:
        rate_scale: 4.682888941887465
        arrivals: exponential
        activity_weight: true
        spend_roles: true
      trials: 28
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.5
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over: {}
    likeness:
      settings:
        communities: 6
        effort: 0.79304097399555
        heat: 0.0010890157072424936
        carry: 0.1264706171393711
      trials: 20
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.2
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over: {}
    likeness-private: {}
    etn-gen:
      settings:
        k: 5
        alpha: 0.6424452864135233
        unseen: rates
      trials: 51
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.2
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over: {}
    mtm:
      settings:
        l_max: 4
        delta_scale: 1.0
        extend: all
      trials: 46
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        c9d1c177ee52afb27584bccc89aa6b5fb10680e997bf40d212a3b576c2764034
      over: {}
    tigger-untrained: {}
    tigger-i-untrained: {}
    damnets-untrained: {}
    age-untrained: {}
    d2g2-untrained: {}
  wiki_small:
    tigger:
      settings:
        epochs: 7
        learning_rate: 0.001406481022492468
        window: 2
        walk_length: 5
        embedding_size: 64
        time_size: 16
        components: 8
        walks_per_event: 13.141673084534538
        sample_steps: 1
        width: 128
        layers: 1
      trials: 5
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        94263c52880c68e25a1b55ff837e02f415eb77f774fa5dd7cc54827c3ea22138
      over:
        epochs: 10
    tigger-i:
      settings:
        epochs: 8
        learning_rate: 0.01
        window: 6
        walk_length: 4
        embedding_size: 32
        time_size: 16
        components: 8
        walks_per_event: 10.0
        sample_steps: 2
        clusters: 500
        kl_weight: 1e-05
        width: 128
        layers: 1
      trials: 3
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.3
      data_hash: 
        94263c52880c68e25a1b55ff837e02f415eb77f774fa5dd7cc54827c3ea22138
      over:
        epochs: 8
        embedding_steps: 150
        wgan_steps: 300
    damnets:
      settings:
        encoder_heads: 1
        dropout: 0.25
        learning_rate: 0.01
        weight_decay: 0.1
        width: 32
        encoder_layers: 1
        layers: 2
        batch_work: 2000
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.6
      data_hash: 
        94263c52880c68e25a1b55ff837e02f415eb77f774fa5dd7cc54827c3ea22138
      over: {}
    age:
      settings:
        heads: 4
        dropout: 0.1853652556073306
        learning_rate: 0.00034649480178938064
        weight_decay: 0.011855677358926106
        feature_weight: 1.421907222805055
        width: 64
        layers: 2
        batch_size: 4
      trials: 4
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.5
      data_hash: 
        94263c52880c68e25a1b55ff837e02f415eb77f774fa5dd7cc54827c3ea22138
      over:
        steps: 200
    age-plain: {}
    d2g2:
      settings:
        inference: factorised
        static_size: 242
        step_size: 24
        learning_rate: 0.003934044425056522
        table_learning_rate: 0.011270871078488454
        kl_weight: 2.5785058024054113
        width: 64
        rank: 32
        node_size: 16
      trials: 6
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        94263c52880c68e25a1b55ff837e02f415eb77f774fa5dd7cc54827c3ea22138
      over:
        steps: 400
    d2g2-paper:
      settings:
        inference: factorised
        static_size: 32
        step_size: 16
        learning_rate: 0.003
        table_learning_rate: 0.05
        kl_weight: 1.0
        width: 64
        rank: 32
        node_size: 16
      trials: 7
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        94263c52880c68e25a1b55ff837e02f415eb77f774fa5dd7cc54827c3ea22138
      over:
        generator: d2g2
        prior: isotropic
        static_from: prior
        steps: 400
    dymond:
      settings:
        rate_scale: 2.65015054472613
        arrivals: exponential
        activity_weight: false
        spend_roles: false
      trials: 61
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.8
      data_hash: 
        94263c52880c68e25a1b55ff837e02f415eb77f774fa5dd7cc54827c3ea22138
      over: {}
    likeness:
      settings:
        communities: 19
        effort: 0.32366044772982705
        heat: 0.0009357011475752154
        carry: 0.42324458338134385
      trials: 62
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        94263c52880c68e25a1b55ff837e02f415eb77f774fa5dd7cc54827c3ea22138
      over: {}
    likeness-private: {}
    etn-gen:
      settings:
        k: 4
        alpha: 0.4887791062846663
        unseen: rates
      trials: 85
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        94263c52880c68e25a1b55ff837e02f415eb77f774fa5dd7cc54827c3ea22138
      over: {}
    mtm:
      settings:
        l_max: 2
        delta_scale: 0.11835223503658383
        extend: all
      trials: 81
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        94263c52880c68e25a1b55ff837e02f415eb77f774fa5dd7cc54827c3ea22138
      over: {}
    tigger-untrained: {}
    tigger-i-untrained: {}
    damnets-untrained: {}
    age-untrained: {}
    d2g2-untrained: {}
  insecta:
    tigger:
      settings:
        epochs: 10
        learning_rate: 0.01
        window: 6
        walk_length: 4
        embedding_size: 64
        time_size: 16
        components: 8
        walks_per_event: 10.0
        sample_steps: 2
        width: 128
        layers: 1
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 50.5
      data_hash: 
        5e97c6b971900d1e2bd09bd9571c191b8374a408b6f5e965251c554c79003323
      over:
        epochs: 10
    tigger-i:
      settings:
        epochs: 8
        learning_rate: 0.0029592995110404355
        window: 12
        walk_length: 3
        embedding_size: 128
        time_size: 16
        components: 8
        walks_per_event: 8.452668351356927
        sample_steps: 2
        clusters: 87
        kl_weight: 0.004119394220172115
        width: 128
        layers: 1
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 50.9
      data_hash: 
        5e97c6b971900d1e2bd09bd9571c191b8374a408b6f5e965251c554c79003323
      over:
        epochs: 8
        embedding_steps: 150
        wgan_steps: 300
    damnets:
      settings:
        encoder_heads: 1
        dropout: 0.25
        learning_rate: 0.01
        weight_decay: 0.1
        width: 32
        encoder_layers: 1
        layers: 2
        batch_work: 2000
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 61.5
      data_hash: 
        5e97c6b971900d1e2bd09bd9571c191b8374a408b6f5e965251c554c79003323
      over: {}
    age:
      settings:
        heads: 4
        dropout: 0.1
        learning_rate: 0.005
        weight_decay: 0.01
        feature_weight: 1.0
        width: 64
        layers: 2
        batch_size: 4
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 48.2
      data_hash: 
        5e97c6b971900d1e2bd09bd9571c191b8374a408b6f5e965251c554c79003323
      over:
        steps: 200
    age-plain:
      settings:
        heads: 8
        dropout: 0.03136174536584839
        learning_rate: 0.00031147730091020983
        weight_decay: 0.011775484196575278
        feature_weight: 2.5948485391570495
        width: 64
        layers: 2
        batch_size: 4
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 42.0
      data_hash: 
        5e97c6b971900d1e2bd09bd9571c191b8374a408b6f5e965251c554c79003323
      over:
        generator: age
        variant: plain
        steps: 200
    d2g2:
      settings:
        inference: factorised
        static_size: 32
        step_size: 16
        learning_rate: 0.003
        table_learning_rate: 0.05
        kl_weight: 1.0
        width: 64
        rank: 32
        node_size: 16
      trials: 3
      objective: summary/fidelity_error + privacy/copied
      seconds: 46.8
      data_hash: 
        5e97c6b971900d1e2bd09bd9571c191b8374a408b6f5e965251c554c79003323
      over:
        steps: 400
    d2g2-paper:
      settings:
        inference: factorised
        static_size: 237
        step_size: 4
        learning_rate: 0.0008306269894892768
        table_learning_rate: 0.0490146897461686
        kl_weight: 2.1752300996621465
        width: 64
        rank: 32
        node_size: 16
      trials: 3
      objective: summary/fidelity_error + privacy/copied
      seconds: 44.5
      data_hash: 
        5e97c6b971900d1e2bd09bd9571c191b8374a408b6f5e965251c554c79003323
      over:
        generator: d2g2
        prior: isotropic
        static_from: prior
        steps: 400
    dymond:
      settings:
        rate_scale: 1.8292962293073727
        arrivals: shuffled
        activity_weight: true
        spend_roles: false
      trials: 5
      objective: summary/fidelity_error + privacy/copied
      seconds: 47.1
      data_hash: 
        5e97c6b971900d1e2bd09bd9571c191b8374a408b6f5e965251c554c79003323
      over: {}
    likeness:
      settings:
        communities: 47
        effort: 0.5308949098879708
        heat: 0.04501718253892929
        carry: 0.06272349073169678
      trials: 5
      objective: summary/fidelity_error + privacy/copied
      seconds: 43.8
      data_hash: 
        5e97c6b971900d1e2bd09bd9571c191b8374a408b6f5e965251c554c79003323
      over: {}
    likeness-private: {}
    etn-gen:
      settings:
        k: 5
        alpha: 0.7442671442239965
        unseen: rates
      trials: 10
      objective: summary/fidelity_error + privacy/copied
      seconds: 43.0
      data_hash: 
        5e97c6b971900d1e2bd09bd9571c191b8374a408b6f5e965251c554c79003323
      over: {}
    mtm:
      settings:
        l_max: 3
        delta_scale: 2.4806198514936018
        extend: all
      trials: 6
      objective: summary/fidelity_error + privacy/copied
      seconds: 44.6
      data_hash: 
        5e97c6b971900d1e2bd09bd9571c191b8374a408b6f5e965251c554c79003323
      over: {}
    tigger-untrained: {}
    tigger-i-untrained: {}
    damnets-untrained: {}
    age-untrained: {}
    d2g2-untrained: {}
  bitcoin:
    tigger:
      settings:
        epochs: 10
        learning_rate: 0.0029592995110404355
        window: 12
        walk_length: 3
        embedding_size: 128
        time_size: 16
        components: 8
        walks_per_event: 8.452668351356927
        sample_steps: 2
        width: 128
        layers: 1
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 44.9
      data_hash: 
        4baae7c06ab8bbeaace98537281843f0db15d8cf6fd9bd1000602f39c51c91c9
      over:
        epochs: 10
    tigger-i:
      settings:
        epochs: 8
        learning_rate: 0.01
        window: 6
        walk_length: 4
        embedding_size: 32
        time_size: 16
        components: 8
        walks_per_event: 10.0
        sample_steps: 2
        clusters: 500
        kl_weight: 1e-05
        width: 128
        layers: 1
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.5
      data_hash: 
        4baae7c06ab8bbeaace98537281843f0db15d8cf6fd9bd1000602f39c51c91c9
      over:
        epochs: 8
        embedding_steps: 150
        wgan_steps: 300
    damnets:
      settings:
        encoder_heads: 1
        dropout: 0.25
        learning_rate: 0.01
        weight_decay: 0.1
        width: 32
        encoder_layers: 1
        layers: 2
        batch_work: 2000
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 57.3
      data_hash: 
        4baae7c06ab8bbeaace98537281843f0db15d8cf6fd9bd1000602f39c51c91c9
      over: {}
    age:
      settings:
        heads: 8
        dropout: 0.03136174536584839
        learning_rate: 0.00031147730091020983
        weight_decay: 0.011775484196575278
        feature_weight: 2.5948485391570495
        width: 64
        layers: 2
        batch_size: 4
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 47.8
      data_hash: 
        4baae7c06ab8bbeaace98537281843f0db15d8cf6fd9bd1000602f39c51c91c9
      over:
        steps: 200
    age-plain: {}
    d2g2:
      settings:
        inference: factorised
        static_size: 32
        step_size: 16
        learning_rate: 0.003
        table_learning_rate: 0.05
        kl_weight: 1.0
        width: 64
        rank: 32
        node_size: 16
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        4baae7c06ab8bbeaace98537281843f0db15d8cf6fd9bd1000602f39c51c91c9
      over:
        steps: 400
    d2g2-paper:
      settings:
        inference: factorised
        static_size: 242
        step_size: 24
        learning_rate: 0.003934044425056522
        table_learning_rate: 0.011270871078488454
        kl_weight: 2.5785058024054113
        width: 64
        rank: 32
        node_size: 16
      trials: 3
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.2
      data_hash: 
        4baae7c06ab8bbeaace98537281843f0db15d8cf6fd9bd1000602f39c51c91c9
      over:
        generator: d2g2
        prior: isotropic
        static_from: prior
        steps: 400
    dymond:
      settings:
        rate_scale: 3.488401028099917
        arrivals: exponential
        activity_weight: false
        spend_roles: true
      trials: 18
      objective: summary/fidelity_error + privacy/copied
      seconds: 42.0
      data_hash: 
        4baae7c06ab8bbeaace98537281843f0db15d8cf6fd9bd1000602f39c51c91c9
      over: {}
    likeness:
      settings:
        communities: 46
        effort: 0.8913745290367898
        heat: 0.04074786559385544
        carry: 0.2886198297785768
      trials: 13
      objective: summary/fidelity_error + privacy/copied
      seconds: 41.8
      data_hash: 
        4baae7c06ab8bbeaace98537281843f0db15d8cf6fd9bd1000602f39c51c91c9
      over: {}
    likeness-private: {}
    etn-gen:
      settings:
        k: 4
        alpha: 0.434697460374492
        unseen: drop
      trials: 26
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        4baae7c06ab8bbeaace98537281843f0db15d8cf6fd9bd1000602f39c51c91c9
      over: {}
    mtm:
      settings:
        l_max: 2
        delta_scale: 0.17585648307970167
        extend: all
      trials: 24
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.0
      data_hash: 
        4baae7c06ab8bbeaace98537281843f0db15d8cf6fd9bd1000602f39c51c91c9
      over: {}
    tigger-untrained: {}
    tigger-i-untrained: {}
    damnets-untrained: {}
    age-untrained: {}
    d2g2-untrained: {}
  twitter_tennis:
    tigger:
      settings:
        epochs: 10
        learning_rate: 0.0029592995110404355
        window: 12
        walk_length: 3
        embedding_size: 128
        time_size: 16
        components: 8
        walks_per_event: 8.452668351356927
        sample_steps: 2
        width: 128
        layers: 1
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.7
      data_hash: 
        3988846bb4dc2a9988203ab888954063a3217cb48ca934964d6909c575ce1048
      over:
        epochs: 10
    tigger-i:
      settings:
        epochs: 8
        learning_rate: 0.01
        window: 6
        walk_length: 4
        embedding_size: 32
        time_size: 16
        components: 8
        walks_per_event: 10.0
        sample_steps: 2
        clusters: 500
        kl_weight: 1e-05
        width: 128
        layers: 1
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 44.3
      data_hash: 
        3988846bb4dc2a9988203ab888954063a3217cb48ca934964d6909c575ce1048
      over:
        epochs: 8
        embedding_steps: 150
        wgan_steps: 300
    damnets:
      settings:
        encoder_heads: 1
        dropout: 0.25
        learning_rate: 0.01
        weight_decay: 0.1
        width: 32
        encoder_layers: 1
        layers: 2
        batch_work: 2000
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.6
      data_hash: 
        3988846bb4dc2a9988203ab888954063a3217cb48ca934964d6909c575ce1048
      over: {}
    age:
      settings:
        heads: 4
        dropout: 0.1
        learning_rate: 0.005
        weight_decay: 0.01
        feature_weight: 1.0
        width: 64
        layers: 2
        batch_size: 4
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 42.0
      data_hash: 
        3988846bb4dc2a9988203ab888954063a3217cb48ca934964d6909c575ce1048
      over:
        steps: 200
    age-plain: {}
    d2g2:
      settings:
        inference: factorised
        static_size: 32
        step_size: 16
        learning_rate: 0.003
        table_learning_rate: 0.05
        kl_weight: 1.0
        width: 64
        rank: 32
        node_size: 16
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.3
      data_hash: 
        3988846bb4dc2a9988203ab888954063a3217cb48ca934964d6909c575ce1048
      over:
        steps: 400
    d2g2-paper:
      settings:
        inference: factorised
        static_size: 32
        step_size: 16
        learning_rate: 0.003
        table_learning_rate: 0.05
        kl_weight: 1.0
        width: 64
        rank: 32
        node_size: 16
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.5
      data_hash: 
        3988846bb4dc2a9988203ab888954063a3217cb48ca934964d6909c575ce1048
      over:
        generator: d2g2
        prior: isotropic
        static_from: prior
        steps: 400
    dymond:
      settings:
        rate_scale: 4.862715299021784
        arrivals: exponential
        activity_weight: false
        spend_roles: true
      trials: 13
      objective: summary/fidelity_error + privacy/copied
      seconds: 41.8
      data_hash: 
        3988846bb4dc2a9988203ab888954063a3217cb48ca934964d6909c575ce1048
      over: {}
    likeness:
      settings:
        communities: 28
        effort: 0.2927784611849976
        heat: 0.04623698297308641
        carry: 0.5201699937781941
      trials: 10
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.2
      data_hash: 
        3988846bb4dc2a9988203ab888954063a3217cb48ca934964d6909c575ce1048
      over: {}
    likeness-private: {}
    etn-gen:
      settings:
        k: 1
        alpha: 0.5185299154454757
        unseen: drop
      trials: 23
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.7
      data_hash: 
        3988846bb4dc2a9988203ab888954063a3217cb48ca934964d6909c575ce1048
      over: {}
    mtm:
      settings:
        l_max: 2
        delta_scale: 0.36132545502104235
        extend: all
      trials: 13
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.6
      data_hash: 
        3988846bb4dc2a9988203ab888954063a3217cb48ca934964d6909c575ce1048
      over: {}
    tigger-untrained: {}
    tigger-i-untrained: {}
    damnets-untrained: {}
    age-untrained: {}
    d2g2-untrained: {}
  collegemsg:
    tigger:
      settings:
        epochs: 10
        learning_rate: 0.0029592995110404355
        window: 12
        walk_length: 3
        embedding_size: 128
        time_size: 16
        components: 8
        walks_per_event: 8.452668351356927
        sample_steps: 2
        width: 128
        layers: 1
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.3
      data_hash: 
        e3596e33d0a9cfc2055600f1006658fd55376bab28cb6f6051b4b31987191201
      over:
        epochs: 10
    tigger-i:
      settings:
        epochs: 8
        learning_rate: 0.01
        window: 6
        walk_length: 4
        embedding_size: 32
        time_size: 16
        components: 8
        walks_per_event: 10.0
        sample_steps: 2
        clusters: 500
        kl_weight: 1e-05
        width: 128
        layers: 1
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.2
      data_hash: 
        e3596e33d0a9cfc2055600f1006658fd55376bab28cb6f6051b4b31987191201
      over:
        epochs: 8
        embedding_steps: 150
        wgan_steps: 300
    damnets:
      settings:
        encoder_heads: 1
        dropout: 0.25
        learning_rate: 0.01
        weight_decay: 0.1
        width: 32
        encoder_layers: 1
        layers: 2
        batch_work: 2000
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.0
      data_hash: 
        e3596e33d0a9cfc2055600f1006658fd55376bab28cb6f6051b4b31987191201
      over: {}
    age:
      settings:
        heads: 4
        dropout: 0.1
        learning_rate: 0.005
        weight_decay: 0.01
        feature_weight: 1.0
        width: 64
        layers: 2
        batch_size: 4
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 42.2
      data_hash: 
        e3596e33d0a9cfc2055600f1006658fd55376bab28cb6f6051b4b31987191201
      over:
        steps: 200
    age-plain: {}
    d2g2:
      settings:
        inference: factorised
        static_size: 242
        step_size: 24
        learning_rate: 0.003934044425056522
        table_learning_rate: 0.011270871078488454
        kl_weight: 2.5785058024054113
        width: 64
        rank: 32
        node_size: 16
      trials: 4
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.2
      data_hash: 
        e3596e33d0a9cfc2055600f1006658fd55376bab28cb6f6051b4b31987191201
      over:
        steps: 400
    d2g2-paper:
      settings:
        inference: factorised
        static_size: 32
        step_size: 16
        learning_rate: 0.003
        table_learning_rate: 0.05
        kl_weight: 1.0
        width: 64
        rank: 32
        node_size: 16
      trials: 3
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        e3596e33d0a9cfc2055600f1006658fd55376bab28cb6f6051b4b31987191201
      over:
        generator: d2g2
        prior: isotropic
        static_from: prior
        steps: 400
    dymond:
      settings:
        rate_scale: 2.609461126567744
        arrivals: exponential
        activity_weight: false
        spend_roles: true
      trials: 13
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.5
      data_hash: 
        e3596e33d0a9cfc2055600f1006658fd55376bab28cb6f6051b4b31987191201
      over: {}
    likeness:
      settings:
        communities: 47
        effort: 0.5308949098879708
        heat: 0.04501718253892929
        carry: 0.06272349073169678
      trials: 18
      objective: summary/fidelity_error + privacy/copied
      seconds: 41.5
      data_hash: 
        e3596e33d0a9cfc2055600f1006658fd55376bab28cb6f6051b4b31987191201
      over: {}
    likeness-private: {}
    etn-gen:
      settings:
        k: 1
        alpha: 0.5671311817886674
        unseen: rates
      trials: 38
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.5
      data_hash: 
        e3596e33d0a9cfc2055600f1006658fd55376bab28cb6f6051b4b31987191201
      over: {}
    mtm:
      settings:
        l_max: 2
        delta_scale: 0.2958552674803155
        extend: all
      trials: 19
      objective: summary/fidelity_error + privacy/copied
      seconds: 41.6
      data_hash: 
        e3596e33d0a9cfc2055600f1006658fd55376bab28cb6f6051b4b31987191201
      over: {}
    tigger-untrained: {}
    tigger-i-untrained: {}
    damnets-untrained: {}
    age-untrained: {}
    d2g2-untrained: {}
  high_school:
    tigger:
      settings:
        epochs: 8
        learning_rate: 0.0012555291906839385
        window: 12
        walk_length: 6
        embedding_size: 128
        time_size: 32
        components: 32
        walks_per_event: 9.170310872426896
        sample_steps: 2
        width: 128
        layers: 1
      trials: 4
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.7
      data_hash: 
        deae5057280464a38700b72ba272e7b721640fd712e0519a3d3d2201ade7780b
      over:
        epochs: 10
    tigger-i:
      settings:
        epochs: 8
        learning_rate: 0.01
        window: 6
        walk_length: 4
        embedding_size: 32
        time_size: 16
        components: 8
        walks_per_event: 10.0
        sample_steps: 2
        clusters: 500
        kl_weight: 1e-05
        width: 128
        layers: 1
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 41.3
      data_hash: 
        deae5057280464a38700b72ba272e7b721640fd712e0519a3d3d2201ade7780b
      over:
        epochs: 8
        embedding_steps: 150
        wgan_steps: 300
    damnets:
      settings:
        encoder_heads: 1
        dropout: 0.25
        learning_rate: 0.01
        weight_decay: 0.1
        width: 32
        encoder_layers: 1
        layers: 2
        batch_work: 2000
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 42.3
      data_hash: 
        deae5057280464a38700b72ba272e7b721640fd712e0519a3d3d2201ade7780b
      over: {}
    age:
      settings:
        heads: 4
        dropout: 0.1
        learning_rate: 0.005
        weight_decay: 0.01
        feature_weight: 1.0
        width: 64
        layers: 2
        batch_size: 4
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 43.7
      data_hash: 
        deae5057280464a38700b72ba272e7b721640fd712e0519a3d3d2201ade7780b
      over:
        steps: 200
    age-plain:
      settings:
        heads: 4
        dropout: 0.1
        learning_rate: 0.005
        weight_decay: 0.01
        feature_weight: 1.0
        width: 64
        layers: 2
        batch_size: 4
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.3
      data_hash: 
        deae5057280464a38700b72ba272e7b721640fd712e0519a3d3d2201ade7780b
      over:
        generator: age
        variant: plain
        steps: 200
    d2g2:
      settings:
        inference: factorised
        static_size: 237
        step_size: 4
        learning_rate: 0.0008306269894892768
        table_learning_rate: 0.0490146897461686
        kl_weight: 2.1752300996621465
        width: 64
        rank: 32
        node_size: 16
      trials: 4
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.2
      data_hash: 
        deae5057280464a38700b72ba272e7b721640fd712e0519a3d3d2201ade7780b
      over:
        steps: 400
    d2g2-paper:
      settings:
        inference: factorised
        static_size: 242
        step_size: 24
        learning_rate: 0.003934044425056522
        table_learning_rate: 0.011270871078488454
        kl_weight: 2.5785058024054113
        width: 64
        rank: 32
        node_size: 16
      trials: 6
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        deae5057280464a38700b72ba272e7b721640fd712e0519a3d3d2201ade7780b
      over:
        generator: d2g2
        prior: isotropic
        static_from: prior
        steps: 400
    dymond:
      settings:
        rate_scale: 2.911855839633411
        arrivals: exponential
        activity_weight: true
        spend_roles: true
      trials: 28
      objective: summary/fidelity_error + privacy/copied
      seconds: 41.1
      data_hash: 
        deae5057280464a38700b72ba272e7b721640fd712e0519a3d3d2201ade7780b
      over: {}
    likeness:
      settings:
        communities: 15
        effort: 0.5287963012555044
        heat: 0.02454371227259885
        carry: 0.5917604535216876
      trials: 17
      objective: summary/fidelity_error + privacy/copied
      seconds: 42.1
      data_hash: 
        deae5057280464a38700b72ba272e7b721640fd712e0519a3d3d2201ade7780b
      over: {}
    likeness-private: {}
    etn-gen:
      settings:
        k: 3
        alpha: 0.5954950015044858
        unseen: drop
      trials: 38
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.0
      data_hash: 
        deae5057280464a38700b72ba272e7b721640fd712e0519a3d3d2201ade7780b
      over: {}
    mtm:
      settings:
        l_max: 3
        delta_scale: 0.6978666133410171
        extend: all
      trials: 35
      objective: summary/fidelity_error + privacy/copied
      seconds: 41.1
      data_hash: 
        deae5057280464a38700b72ba272e7b721640fd712e0519a3d3d2201ade7780b
      over: {}
    tigger-untrained: {}
    tigger-i-untrained: {}
    damnets-untrained: {}
    age-untrained: {}
    d2g2-untrained: {}
  primary_school:
    tigger:
      settings:
        epochs: 10
        learning_rate: 0.0029592995110404355
        window: 12
        walk_length: 3
        embedding_size: 128
        time_size: 16
        components: 8
        walks_per_event: 8.452668351356927
        sample_steps: 2
        width: 128
        layers: 1
      trials: 3
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.8
      data_hash: 
        27237b59e222b6961dddde72a2bb2312c2488044b0be6a0b916b30824d008488
      over:
        epochs: 10
    tigger-i:
      settings:
        epochs: 8
        learning_rate: 0.01
        window: 6
        walk_length: 4
        embedding_size: 32
        time_size: 16
        components: 8
        walks_per_event: 10.0
        sample_steps: 2
        clusters: 500
        kl_weight: 1e-05
        width: 128
        layers: 1
      trials: 2
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.2
      data_hash: 
        27237b59e222b6961dddde72a2bb2312c2488044b0be6a0b916b30824d008488
      over:
        epochs: 8
        embedding_steps: 150
        wgan_steps: 300
    damnets:
      settings:
        encoder_heads: 1
        dropout: 0.25
        learning_rate: 0.01
        weight_decay: 0.1
        width: 32
        encoder_layers: 1
        layers: 2
        batch_work: 2000
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 58.3
      data_hash: 
        27237b59e222b6961dddde72a2bb2312c2488044b0be6a0b916b30824d008488
      over: {}
    age:
      settings:
        heads: 4
        dropout: 0.1
        learning_rate: 0.005
        weight_decay: 0.01
        feature_weight: 1.0
        width: 64
        layers: 2
        batch_size: 4
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 41.4
      data_hash: 
        27237b59e222b6961dddde72a2bb2312c2488044b0be6a0b916b30824d008488
      over:
        steps: 200
    age-plain:
      settings:
        heads: 4
        dropout: 0.1
        learning_rate: 0.005
        weight_decay: 0.01
        feature_weight: 1.0
        width: 64
        layers: 2
        batch_size: 4
      trials: 1
      objective: summary/fidelity_error + privacy/copied
      seconds: 42.6
      data_hash: 
        27237b59e222b6961dddde72a2bb2312c2488044b0be6a0b916b30824d008488
      over:
        generator: age
        variant: plain
        steps: 200
    d2g2:
      settings:
        inference: factorised
        static_size: 237
        step_size: 4
        learning_rate: 0.0008306269894892768
        table_learning_rate: 0.0490146897461686
        kl_weight: 2.1752300996621465
        width: 64
        rank: 32
        node_size: 16
      trials: 4
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        27237b59e222b6961dddde72a2bb2312c2488044b0be6a0b916b30824d008488
      over:
        steps: 400
    d2g2-paper:
      settings:
        inference: full
        static_size: 24
        step_size: 14
        learning_rate: 0.0009138620248682171
        table_learning_rate: 0.04912570439655975
        kl_weight: 1.657842428110327
        width: 64
        rank: 32
        node_size: 16
      trials: 4
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        27237b59e222b6961dddde72a2bb2312c2488044b0be6a0b916b30824d008488
      over:
        generator: d2g2
        prior: isotropic
        static_from: prior
        steps: 400
    dymond:
      settings:
        rate_scale: 2.0741371967293003
        arrivals: shuffled
        activity_weight: false
        spend_roles: true
      trials: 22
      objective: summary/fidelity_error + privacy/copied
      seconds: 41.1
      data_hash: 
        27237b59e222b6961dddde72a2bb2312c2488044b0be6a0b916b30824d008488
      over: {}
    likeness:
      settings:
        communities: 23
        effort: 0.316785185630841
        heat: 0.0005100358899625243
        carry: 0.30306278199325043
      trials: 17
      objective: summary/fidelity_error + privacy/copied
      seconds: 41.1
      data_hash: 
        27237b59e222b6961dddde72a2bb2312c2488044b0be6a0b916b30824d008488
      over: {}
    likeness-private: {}
    etn-gen:
      settings:
        k: 1
        alpha: 0.38519709191826534
        unseen: drop
      trials: 41
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.7
      data_hash: 
        27237b59e222b6961dddde72a2bb2312c2488044b0be6a0b916b30824d008488
      over: {}
    mtm:
      settings:
        l_max: 2
        delta_scale: 0.3001422407203597
        extend: all
      trials: 35
      objective: summary/fidelity_error + privacy/copied
      seconds: 40.1
      data_hash: 
        27237b59e222b6961dddde72a2bb2312c2488044b0be6a0b916b30824d008488
      over: {}
    tigger-untrained: {}
    tigger-i-untrained: {}
    damnets-untrained: {}
    age-untrained: {}
    d2g2-untrained: {}
