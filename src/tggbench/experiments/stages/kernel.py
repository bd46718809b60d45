"""The stages ``classify`` and ``forecast``."""

from functools import partial
from typing import Any

from tggbench.experiments.params import DatasetParams, Params
from tggbench.experiments.provenance import stage_code
from tggbench.experiments.stages.analyses import analyse, heading
from tggbench.io.storage.files import sha256_of
from tggbench.results import Analysis, Outcome, Result

_PROTOCOLS: dict[str, dict[str, Any]] = {
    "nested": {},
    "nested_labels": {"node_labels": True},
    "published": {"protocol": "published"},
}


def classify(params: Params, name: str) -> Outcome:
    seed = params.evaluation.seed
    about = heading("classify", name, {"seed": seed})
    return analyse(params, about, partial(_classify, name, seed), stage_code("kernel"))


def forecast(params: Params, name: str) -> Outcome:
    dataset = params.datasets.get(name, DatasetParams())
    about = heading("forecast", name, dataset.model_dump(mode="json"))
    inputs = [*map(sha256_of, dataset.files()), stage_code("kernel")]
    return analyse(params, about, partial(_forecast, name, dataset), inputs)


def _classify(name: str, seed: int) -> Analysis:
    from tggbench.datasets.collections import load_collection
    from tggbench.kernel import classification

    collection = load_collection(name)
    results = {
        key: classification.classify(collection, seed=seed, **o) for key, o in _PROTOCOLS.items()
    }
    scores = {
        f"{key}/{prefix}{figure}": source[figure]
        for key, result in results.items()
        for prefix, source in (("", result), ("weisfeiler_lehman/", result["baseline"]))
        for figure in ("accuracy", "accuracy_std")
    }
    return Analysis(rows=[Result(step=0, scores=scores)], results=results)


def _forecast(name: str, dataset: DatasetParams) -> Analysis:
    from tggbench.kernel import forecasting

    result = forecasting.forecast(dataset.load(name, weighted=True))
    scores = {"ndcg": result["ndcg"], "ndcg_std": result["ndcg_std"]}
    scores |= {f"{baseline}/ndcg": its["ndcg"] for baseline, its in result["baselines"].items()}
    return Analysis(rows=[Result(step=0, scores=scores)], results=result)
