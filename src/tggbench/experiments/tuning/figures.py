"""The pictures of a study."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tggbench.experiments.tuning.task import Objective
from tggbench.experiments.tuning.trial import TrialResult
from tggbench.report.pareto import unbeaten
from tggbench.report.ranking import TERMS
from tggbench.report.saving import save_figure


def draw_study(
    folder: Path,
    complete: Sequence[TrialResult],
    objective: Objective,
    importance: Mapping[str, float],
) -> list[Path]:
    figures = {"history": _history(complete, objective)} if complete else {}
    names = (objective.terms if len(objective.terms) == 2 and objective.sign > 0 else TERMS)[::-1]
    if placed := [t for t in complete if all(t.scores.get(n) is not None for n in names)]:
        figures["error_against_copying"] = _error_against_copying(placed, names)
    if importance:
        figures["importance"] = _importance(importance)
    for name, figure in figures.items():
        save_figure(figure, folder / f"{name}.png")
    return [folder / f"{name}.png" for name in figures]


def _history(trials: Sequence[TrialResult], objective: Objective) -> Figure:
    figure, axes = _canvas("trial", str(objective))
    numbers, values = ([getattr(trial, key) for trial in trials] for key in ("number", "value"))
    best = objective.sign * np.minimum.accumulate(objective.sign * np.array(values))
    axes.plot(numbers, values, "o", label="trial")
    axes.step(numbers, best, where="post", label="best so far")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure


def _error_against_copying(trials: Sequence[TrialResult], names: Sequence[str]) -> Figure:
    figure, axes = _canvas(*(f"{name} (lower is better)" for name in names))
    points = [(trial.scores[names[0]] or 0, trial.scores[names[1]] or 0) for trial in trials]
    axes.plot(*zip(*points, strict=True), "o", label="trial")
    front = unbeaten(points)
    axes.step(*zip(*front, strict=True), "s-", where="post", fillstyle="none", label="Pareto front")
    for trial, point in zip(trials, points, strict=True):
        name = "default" if trial.default else str(trial.number)
        axes.annotate(name, point, xytext=(6, 3), textcoords="offset points", fontsize=8)
    axes.legend()
    return figure


def _importance(shares: Mapping[str, float]) -> Figure:
    figure, axes = _canvas("share of the effect on the objective", "")
    names = sorted(shares, key=shares.__getitem__)
    axes.barh(names, [shares[name] for name in names])
    return figure


def _canvas(x: str, y: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6, 4), layout="constrained")
    return figure, figure.add_subplot(xlabel=x, ylabel=y)
