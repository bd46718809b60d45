"""`compare` of likeness and the other generators, all with their defaults, on eight datasets.

    python benchmarks/ranking.py FOLDER [--models A,B] [--datasets A,B] [--fits 3] [--metrics A,B]

Each model's results on each dataset are kept in FOLDER, so an interrupted run goes on. The tables
of docs/models/likeness.md are printed from all that is there. A full run takes hours.
"""

import argparse
import logging
from pathlib import Path

import tggbench

DATASETS = (
    "england_covid,insecta,wiki_small,bitcoin,twitter_tennis,collegemsg,high_school,primary_school"
)
MODELS = "likeness,tigger,tigger-i,dymond,damnets,age,d2g2,etn-gen,mtm,configuration,random"
METRICS = "quality,temporal,dynamics,forecast,overlap,kernel"
SHOWN = (
    "ranking score",
    "summary/error",
    "privacy/copied",
    "dynamics/runs",
    "utility/forecast_gain",
    "utility/link_auc",
    "kernel/mmd",
    "privacy/degree_series",
)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    for name, default in ("models", MODELS), ("datasets", DATASETS), ("metrics", METRICS):
        parser.add_argument(f"--{name}", default=default)
    parser.add_argument("--fits", type=int, default=3)
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    for model in filter(None, given.models.split(",")):
        for dataset in given.datasets.split(","):
            if not (path := given.folder / f"{dataset}.{model}.json").exists():
                options = {"fits": given.fits, "metrics": given.metrics, "controls": False}
                tggbench.compare(dataset, [model], **options).save(path)

    frame = tggbench.Results.load(*sorted(given.folder.glob("*.json"))).to_frame()
    if "privacy/copied" in frame:
        frame["ranking score"] = frame["summary/fidelity_error"] + frame["privacy/copied"]
    for score in (score for score in SHOWN if score in frame):
        print(f"\n{score}\n{frame.pivot_table(score, 'name', 'dataset').round(3).to_string()}")
    print(f"\nfits\n{frame.pivot_table('seed', 'name', 'dataset', 'count').to_string()}")


if __name__ == "__main__":
    main()
