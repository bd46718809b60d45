"""Result records with chosen scores."""

from tggbench.report.comparisons import comparisons_of
from tggbench.report.records import checked_results

ERROR = "summary/error"
OVERLAP = "privacy/snapshot_overlap"
ATTACK = "privacy/membership_auc"
LINK = "utility/link_auc"


def record(model, scores, **fields):
    return {
        "dataset": "toy",
        "model": model,
        "generator": model,
        "mode": "one-step" if model == "previous" else "full",
        "control": model in ("copy", "random", "previous"),
        "seed": 0,
        "settings": {},
        "data_hash": "abc",
        "protocol": 1,
        "state": "ok",
        "scores": scores,
    } | fields


def seeds(model, score, values, /, **fields):
    return [record(model, {score: value}, seed=seed, **fields) for seed, value in enumerate(values)]


def comparisons(records):
    return comparisons_of(checked_results(records))
