"""Fitting generators several times, and scoring their samples and finished graphs alike."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple, Protocol, TypeAlias

from tggbench.analyses.evaluate import scored, telling_controls
from tggbench.analyses.fitting import Fit
from tggbench.errors import InputError, reason_for, require_known
from tggbench.generators.base import Generator, checked_seed
from tggbench.generators.contender import Contender
from tggbench.generators.guarantee import already_announced, in_all
from tggbench.generators.registry import control_names, is_model, label_of, recipe_of
from tggbench.graph import TemporalGraph
from tggbench.io.readers.objects import snapshots_in
from tggbench.loading import load, load_generated, name_of
from tggbench.metrics.evaluation import Evaluator
from tggbench.metrics.groups import DefaultMetrics, Metrics
from tggbench.metrics.settings import EvaluationSettings
from tggbench.progress import progress
from tggbench.report.results import Results
from tggbench.results import FAILED, Result, outcome
from tggbench.terminal import printable

log = logging.getLogger(__name__)

QUICK_METRICS = DefaultMetrics(("quality", "temporal", "dynamics", "forecast", "overlap"))
CONTROLS = ("copy", "rewire", "configuration", "random")
_FOR_INTERACTIONS = ("shuffle-times", "shuffle-amounts")
_SAME_GRAPH = (
    "%s gave one graph for two seeds, so it shows no spread. Its sample method should take `seed`."
)

Entry: TypeAlias = Any
"""A generator, as a name, a class or an instance; or a finished graph, or a list of them."""


class Scored(NamedTuple):
    result: Result
    graph: TemporalGraph | None = None
    model: Generator | None = None


_Job: TypeAlias = tuple[Result, Callable[[], Scored]]
"""What is known of a result beforehand, and the work that gives the rest."""


class Log(Protocol):
    def follow(self, about: Result, work: Callable[[], Scored]) -> Scored:
        """Do the work, and log it."""

    def finish(self, results: Results) -> None: ...


class Tracker(Protocol):
    """``tggbench.MLflow``, of which this layer knows nothing."""

    def open_comparison(self) -> Log: ...


def compare(
    original: TemporalGraph | str | os.PathLike[str],
    models: Mapping[str, Entry] | Sequence[Entry],
    *,
    fits: int = 3,
    metrics: Metrics = QUICK_METRICS,
    controls: bool | Sequence[str] = True,
    holdout: float = 0,
    seed: int = 0,
    device: str = "auto",
    evaluation: Mapping[str, Any] | None = None,
    name: str | None = None,
    log_to: Tracker | None = None,
) -> Results:
    """Score generators and finished graphs against the original, beside controls.

    A generator that fails is recorded as failed, and the rest go on.

    Args:
        original: The real graph, or a dataset's name or a file for ``load``.
        models: A list of entries, or a dict from a label to each. A generator is a name, a class or
            an instance, which is left as it is. A finished graph is a ``TemporalGraph`` or whatever
            ``load_generated`` takes. A list of finished graphs stands for one program's runs with
            several seeds.
        fits: How often each generator is fitted. Each fit gives one sample, and a rank takes three.
        metrics: The groups of scores, as for ``Evaluator``. The default is ``quality``,
            ``temporal``, ``dynamics``, ``forecast`` and ``overlap``, which train no network, and
            the scores of interactions if the original has them. None is all of ours.
        controls: The names of the controls, or False for none. True is ``copy``, ``rewire``,
            ``configuration`` and ``random``, and with interactions also those that shuffle times
            and amounts.
        holdout: The share of the last snapshots to keep from the generators. Only the forecast
            looks at those.
        seed: The seed of the first fit, and of the scores. Further fits count on from it.
        device: ``"cpu"``, ``"cuda"``, or ``"auto"`` to use a GPU where there is one and it helps.
        evaluation: The settings of the scores, as ``Evaluator`` lists them.
        name: What the tables call the original. By default it is the file's or dataset's name, or
            else part of its hash.
        log_to: With a ``tggbench.MLflow()``, each result becomes a run, with its graph, model and
            report.

    Returns:
        A result for each fit and each finished graph, with the controls last.

    Examples:
        >>> import tggbench
        >>> real = tggbench.TemporalGraph([(0, 1, 0), (1, 2, 0), (2, 3, 1), (0, 1, 2)])
        >>> models = {"same": real, "mixed": "shuffle"}
        >>> results = tggbench.compare(real, models, fits=2, controls=False)
        >>> [(result.name, result.scores["privacy/pair_overlap"]) for result in results]
        [('same', 1.0), ('mixed', 1.0), ('mixed', 1.0)]
    """
    if not isinstance(fits, Integral) or fits < 1:
        raise InputError(f"fits is a whole number from 1, not {fits!r}.")
    if log_to and not hasattr(log_to, "open_comparison"):
        raise InputError(f"log_to takes a tggbench.MLflow(), not {log_to!r}.")
    seeds = range(checked_seed(seed), seed + fits)
    named = _labelled(models)
    chosen = _controls(controls, named)
    if not named and not chosen:
        raise InputError("Give at least one generator or graph to compare.")
    real = load(original)
    if controls is True:
        chosen += _controls([n for n in telling_controls(real) if n in _FOR_INTERACTIONS], named)
    given = {"seed": seed, "holdout": holdout or 0, **(evaluation or {})}
    settings = EvaluationSettings.checked(given, "evaluation").model_dump()
    evaluator = Evaluator(real, metrics, device=device, portraits=True, **settings)

    jobs: list[_Job] = []
    contenders = []
    for label, entry in [*named.items(), *zip(chosen, chosen, strict=True)]:
        if is_model(entry):
            contenders.append(Contender(label, *recipe_of(entry)))
            jobs += _fitted(evaluator, contenders[-1], seeds)
        else:
            jobs += _finished(evaluator, label, entry)

    tracked = log_to.open_comparison() if log_to else None
    _announce_spending(contenders, evaluator.original, fits)
    results: list[Result] = []
    dataset = Result(dataset=name or name_of(original, real))

    def attempt(about: Result, work: Callable[[], Scored]) -> Scored:
        try:
            made = work()
        except Exception as error:
            if not any(result.is_ok for result in results):  # scoring may never work
                raise
            made = Scored(_failure(evaluator, about.name, error))
        return made._replace(result=about | made.result)

    with progress("Comparing", len(jobs)) as show, already_announced():
        for done, (about, work) in enumerate(jobs):
            show(done, printable(about.name))
            log.info("[%d of %d] %s", done + 1, len(jobs), printable(about.name))
            job = partial(attempt, dataset | about, work)
            results.append((tracked.follow(dataset | about, job) if tracked else job()).result)
    if tracked:
        tracked.finish(Results(results))
    return Results(results)


def _announce_spending(contenders: list[Contender], original: TemporalGraph, fits: int) -> None:
    private = {c.label: found for c in contenders if (found := c.guarantee_on(original))}
    if not private:
        return
    count = "1 fit" if fits == 1 else f"{fits} fits"
    plans = [f"{count} of {label}, at {guarantee} each" for label, guarantee in private.items()]
    spent = [*private.values()] * fits
    log.warning(
        "This comparison will make %s. Each fit spends the privacy budget again: %s. %s",
        printable(", and ".join(plans)),
        in_all(spent),
        spent[0].limits,
    )


def _fitted(evaluator: Evaluator, contender: Contender, seeds: range) -> Iterator[_Job]:
    kind, mode = contender.kind, contender.kind.modes[0]

    drawn: set[str] = set()

    def work(seed: int) -> Scored:
        try:
            fit = Fit(contender.new(), evaluator.original, seed, evaluator.device)
            graph, sampled = fit.sample(seed, mode)
            evaluator.require_scorable(graph)
        except Exception as error:
            return Scored(_failure(evaluator, contender.label, error))
        if graph.fingerprint in drawn and kind.is_random and not kind.is_control:
            log.warning(_SAME_GRAPH, contender.label)
        drawn.add(graph.fingerprint)
        return Scored(sampled | scored(evaluator, graph, seed - seeds[0]), graph, fit.model)

    for seed in seeds if kind.is_random or not kind.is_control else seeds[:1]:
        yield contender.about(mode, seed, seed), partial(work, seed)


def _failure(evaluator: Evaluator, name: str, error: Exception) -> Result:
    """Recorded and not raised, so that the other fits are not lost."""
    log.error("%s failed. %s", name, reason := reason_for(error))
    return evaluator.terms | outcome(FAILED, reason)


def _finished(evaluator: Evaluator, label: str, entry: Entry) -> Iterator[_Job]:
    is_several = isinstance(entry, list | tuple) and not snapshots_in(entry)
    graphs = [load_generated(one, evaluator.original) for one in (entry if is_several else [entry])]
    if not graphs:
        raise InputError(f"{label} holds no graph.")
    if len({graph.fingerprint for graph in graphs}) < len(graphs):
        raise InputError(f"{label} holds one graph twice, which would understate its spread.")

    def work(graph: TemporalGraph, number: int) -> Scored:
        return Scored(scored(evaluator, graph, number), graph)

    for number, graph in enumerate(graphs):
        evaluator.require_scorable(graph)
        about = Result(model=label, mode=None, control=False)
        if len(graphs) > 1:
            about |= Result(seed=number, fit_seed=number)
        yield about, partial(work, graph, number)


def _labelled(models: Mapping[str, Entry] | Sequence[Entry]) -> dict[str, Entry]:
    if isinstance(models, Mapping):
        return {str(label): entry for label, entry in models.items()}
    if not isinstance(models, list | tuple):
        raise InputError('Give the models as a dict or a list, such as {"mine": Mine()}.')
    labels = [label_of(model) for model in models]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise InputError(f"Two entries would be called {twice[0]}. Name them, in a dict.")
    return dict(zip(labels, models, strict=True))


def _controls(controls: bool | Sequence[str], models: Mapping[str, Entry]) -> list[str]:
    """A control that is among the models is scored once."""
    if isinstance(controls, str):
        controls = controls.split(",")
    names = CONTROLS if controls is True else controls or ()
    for name in names:
        require_known("control", name, control_names())
        if name in models and label_of(models[name]) != name:
            raise InputError(f"An entry cannot be called {name}: a control has that name.")
    return [name for name in dict.fromkeys(names) if name not in models]
