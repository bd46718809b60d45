site_name: tggbench
site_description: A benchmark and toolkit for generative models of temporal graphs
# So that site/index.html opens from a disk too. Only the search needs a server.
use_directory_urls: false
exclude_docs: |
  /hooks/
  __pycache__/

theme:
  name: material
  # The site fetches nothing from anywhere else.
  font: false
  features:
    - content.code.copy
    - navigation.footer
    - navigation.indexes
    - navigation.tabs
    - search.highlight
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

validation:
  nav:
    omitted_files: warn
    not_found: warn
    absolute_links: warn
  links:
    not_found: warn
    anchors: warn
    absolute_links: warn
    unrecognized_links: warn

hooks:
  - docs/hooks/outside_links.py

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      # As GitHub makes them.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [docs/hooks/signatures.py]
            docstring_style: google
            docstring_section_style: list
            docstring_options:
              returns_multiple_items: false
              returns_named_value: false
            filters: ["!^_", "!^model_config$"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            line_length: 80
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_source: false
            show_symbol_type_heading: true

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/compare.md
      - tutorials/share.md
      - tutorials/track.md
      - The first as a notebook: tutorials/compare.ipynb
  - Results:
      - results.md
      - results/ranking.md
      - results/claims.md
      - results/budgets.md
      - By dataset:
          - results/england_covid.md
          - results/insecta.md
          - results/wiki_small.md
          - results/bitcoin.md
          - results/twitter_tennis.md
          - results/collegemsg.md
          - results/high_school.md
          - results/primary_school.md
  - Guides:
      - your-data.md
      - datasets.md
      - python.md
      - your-generator.md
      - report.md
      - release.md
      - guarantee.md
  - Scores:
      - scores.md
      - ranking.md
      - copying.md
      - privacy.md
      - nndr.md
      - utility.md
      - interactions.md
      - kernel.md
  - Models:
      - models.md
      - models/likeness.md
      - models/tigger.md
      - models/dymond.md
      - models/damnets.md
      - models/age.md
      - models/d2g2.md
      - models/etn-gen.md
      - models/mtm.md
      - dressing.md
  - MLOps:
      - pipeline.md
      - mlflow.md
      - tuning.md
      - lightning.md
      - parallel.md
  - Reference:
      - reference.md
      - Python API:
          - api/index.md
          - api/graphs.md
          - api/generators.md
          - api/scoring.md
          - api/comparing.md
          - api/sharing.md
          - api/datasets.md
          - api/kernel.md
          - api/report.md
          - api/errors.md
      - glossary.md
  - Project:
      - performance.md
      - architecture.md
      - compatibility.md
      - repository/CONTRIBUTING.md
