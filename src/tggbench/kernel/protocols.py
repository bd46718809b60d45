"""Two ways to choose a stage, a scaling and the SVM's C, and to report an accuracy."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from tggbench.arrays import Floats, Ints
from tggbench.compiled import map_in_threads
from tggbench.errors import InputError
from tggbench.kernel.collection import STAGES, Collection, stage_of
from tggbench.kernel.gram import normalised

Kernel: TypeAlias = Callable[[Sequence[Ints]], Floats]
"""Gives the Gram matrix of graphs, which are rows ``(u, v, t)``."""
Views: TypeAlias = Sequence[tuple[int | None, str]]
"""The pairs of a stage and a scaling to choose from. Stage None is the whole graph."""
_Split: TypeAlias = tuple[Ints, Ints]

_FOLDS = 5
_INNER_FOLDS = 3
_PUBLISHED_GRAPHS = 100
_PUBLISHED_PENALTIES = np.logspace(-2, 4, 120)
_NESTED_PENALTIES = np.logspace(-2, 4, 7)
_MAX_ITERATIONS = 500_000
_MAX_GRAPHS = 10_000

STAGED: Views = tuple(product(range(1, STAGES + 1), ("smallest entry", "normalised")))
WHOLE: Views = ((None, "normalised"),)


def nested(kernel: Kernel, collection: Collection, views: Views, seed: int) -> dict[str, Any]:
    """Each outer fold is scored once, by a setting chosen within the other folds."""
    classes = _classes(collection, len(collection.graphs))
    matrices = _matrices(kernel, collection.graphs, views)
    shuffling = {"shuffle": True, "random_state": int(np.random.default_rng(seed).integers(2**32))}
    folds, chosen = [], []
    for train, test in StratifiedKFold(_FOLDS, **shuffling).split(classes, classes):
        inner = StratifiedKFold(_INNER_FOLDS, **shuffling).split(train, classes[train])
        splits = [(train[fitted], train[scored]) for fitted, scored in inner]
        best, penalty, _ = _search(matrices, classes, splits, _NESTED_PENALTIES)
        folds.append(_accuracy(matrices[best], classes, (train, test), penalty))
        chosen.append(_setting(*views[best], penalty))
    return {**_summary(classes, folds), "chosen": chosen}


def published(kernel: Kernel, collection: Collection, views: Views) -> dict[str, Any]:
    """The best of 1,200 settings on the first 100 graphs, chosen on the folds that it reports.

    Nothing is drawn at random. We add what that setting scores on the graphs left unused.
    """
    classes = _classes(collection, _PUBLISHED_GRAPHS)
    matrices = _matrices(kernel, collection.graphs[:_PUBLISHED_GRAPHS], views)
    splits = list(StratifiedKFold(_FOLDS).split(classes, classes))
    best, penalty, folds = _search(matrices, classes, splits, _PUBLISHED_PENALTIES)
    used, unused = np.split(np.arange(len(collection.graphs)), [len(classes)])
    on_unused = None
    if len(unused):
        (of_all,) = _matrices(kernel, collection.graphs, [views[best]])
        on_unused = _accuracy(of_all, collection.classes, (used, unused), penalty)
    chosen = [_setting(*views[best], penalty)]
    return {**_summary(classes, folds), "chosen": chosen, "accuracy_on_unused_graphs": on_unused}


def _classes(collection: Collection, count: int) -> Ints:
    if len(collection.graphs) > _MAX_GRAPHS:
        raise InputError(
            f"{collection.name} has {len(collection.graphs):,} graphs. The Gram matrices are "
            f"dense, so the limit is {_MAX_GRAPHS:,}. Classify a sample of them."
        )
    classes = collection.classes[:count]
    names, sizes = np.unique(classes, return_counts=True)
    if len(names) < 2 or sizes.min() < _FOLDS:
        found = ", ".join(f"{n} of class {name}" for name, n in zip(names[:9], sizes, strict=False))
        raise InputError(
            f"{collection.name}: {_FOLDS} folds need two classes or more, each with {_FOLDS} "
            f"graphs or more. The {len(classes)} graphs that this protocol uses have {found}."
        )
    return classes


def _matrices(kernel: Kernel, graphs: Sequence[Ints], views: Views) -> list[Floats]:
    plain = {
        stage: kernel(graphs if stage is None else [stage_of(events, stage) for events in graphs])
        for stage in dict(views)
    }
    return [_scaled(plain[stage], scaling) for stage, scaling in views]


def _scaled(matrix: Floats, scaling: str) -> Floats:
    if scaling == "normalised":
        return normalised(matrix, matrix.diagonal(), matrix.diagonal())
    return matrix / float(np.abs(matrix).min(where=matrix != 0, initial=np.inf))


def _search(
    matrices: Sequence[Floats], classes: Ints, splits: Sequence[_Split], penalties: Floats
) -> tuple[int, float, list[float]]:
    """The first best matrix and C by mean accuracy, with their accuracy in each split."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        found = map_in_threads(
            lambda matrix: [_accuracies(matrix, classes, split, penalties) for split in splits],
            matrices,
        )
    table = np.array(found)
    means = table.mean(axis=1).round(12)
    best, column = np.unravel_index(means.argmax(), means.shape)
    return int(best), float(penalties[column]), table[best, :, column].tolist()


def _accuracy(matrix: Floats, classes: Ints, split: _Split, penalty: float) -> float:
    return _search([matrix], classes, [split], np.array([penalty]))[2][0]


def _accuracies(
    matrix: Floats, classes: Ints, split: _Split, penalties: Iterable[float]
) -> list[float]:
    """The accuracy of an SVM for each C, in rising order."""
    train, test = split
    among_train, against_train = matrix[np.ix_(train, train)], matrix[np.ix_(test, train)]
    accuracies: list[float] = []
    is_settled = False
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for penalty in penalties:
            if not is_settled:
                svm = SVC(C=penalty, kernel="precomputed", max_iter=_MAX_ITERATIONS, random_state=0)
                svm.fit(among_train, classes[train])
                accuracy = float(np.mean(svm.predict(against_train) == classes[test]))
                # Once C bounds no coefficient, every larger C has the same solution.
                is_settled = not svm.fit_status_ and np.abs(svm.dual_coef_).max() < penalty
            accuracies.append(accuracy)
    return accuracies


def _setting(stage: int | None, scaling: str, penalty: float) -> dict[str, Any]:
    return {"stage": stage, "scaling": scaling, "C": penalty}


def _summary(classes: Ints, folds: list[float]) -> dict[str, Any]:
    return {
        "graphs": len(classes),
        "largest_class": float(np.unique(classes, return_counts=True)[1].max() / len(classes)),
        "accuracy": round(float(np.mean(folds)), 12),
        "accuracy_std": round(float(np.std(folds)), 12),
        "fold_accuracies": folds,
    }
