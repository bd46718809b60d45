"""Comparing generated graphs with an original that is described once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, Self

from tggbench.errors import InputError, require_known
from tggbench.graph import TemporalGraph, require_graph, without_last
from tggbench.metrics.fidelity.portrait import portrait
from tggbench.metrics.groups import Catalogue, Group, Metrics
from tggbench.metrics.settings import PROTOCOL, EvaluationSettings
from tggbench.metrics.steps import steps
from tggbench.plugins import call_offering
from tggbench.results import Declaration, Result
from tggbench.scores import NEEDS, Memo, Score, Scores, no_memo
from tggbench.terminal import printable
from tggbench.training.devices import check_device, noting_device
from tggbench.versions import versions

_ROUNDING = 1e-6
_LARGEST = 1e100  # a report must be able to square it


@dataclass(frozen=True)
class Evaluation:
    """The scores of one generated graph, as ``evaluate`` and ``audit`` return them.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> evaluation = tggbench.evaluate(real, real, "quality,temporal")
        >>> evaluation.scores["summary/error"], evaluation.settings["population"]
        (0.0, 'active')
    """

    scores: dict[str, float | None]
    """Each score by its name, or None where it does not apply."""
    reasons: dict[str, str]
    """Why, for each score that is None."""
    values: dict[str, dict[str, float | None]]
    """What lies behind a score, or beside it: ``original``, ``generated`` and any baseline."""
    settings: dict[str, Any] = field(repr=False)
    """The settings of the scoring, with the defaults filled in."""
    protocol: int = PROTOCOL
    """The version of the scores' definitions."""
    notes: dict[str, str] = field(default_factory=dict)
    """A sentence for each score that is an estimate, or that leaves something out."""
    details: dict[str, Any] = field(default_factory=dict, repr=False)
    """What the report's figures need."""

    @classmethod
    def of(cls, result: Result) -> Self:
        """Take the scores out of a result.

        Args:
            result: One of ``Results``, or what ``Evaluator.result`` gave.

        Returns:
            Its scores, without the record of where the graph came from.

        Examples:
            >>> import tggbench
            >>> tggbench.Evaluation.of(tggbench.Result(scores={"summary/error": 0.25})).scores
            {'summary/error': 0.25}
        """
        measured = result.scores, result.reasons, result.values, result.evaluation
        return cls(*measured, notes=result.notes, details=result.details)

    def as_json(self, *, with_details: bool = False) -> dict[str, Any]:
        """Give the scores as plain JSON values.

        Args:
            with_details: Add the ``details`` that the report's figures need.

        Returns:
            A dict of ``scores``, ``reasons``, ``values`` and ``notes``.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> list(tggbench.evaluate(real, real, "temporal").as_json())
            ['scores', 'reasons', 'values', 'notes']
        """
        shown = ["scores", "reasons", "values", "notes", *(["details"] if with_details else [])]
        return {name: getattr(self, name) for name in shown}


class Evaluator:
    """Scores any number of graphs against one original, which it describes only once.

    Args:
        original: The real graph.
        metrics: The groups of scores, as a list or as text with commas. Ours are ``quality``,
            ``temporal``, ``dynamics``, ``utility``, ``privacy`` and ``kernel``, and
            ``interactions`` and ``motifs`` if the original has interactions. The default is all of
            them. ``overlap`` and ``nndr`` are the two halves of ``privacy``, and ``forecast`` is a
            part of ``utility``. Only ``nndr`` and the rest of ``utility`` train networks. A
            ``ScoreGroup`` of your own may be among them.
        device: ``"cpu"``, ``"cuda"``, or ``"auto"`` to use a GPU where there is one and it helps.
        portraits: Keep what a report's figures draw, in each result's ``details``.
        memo: A function ``(name, compute)`` that returns ``compute()``, perhaps from a cache. The
            pipeline keeps what was learned of the original this way.
        **settings: The settings of the scores, listed below. Results are comparable only where
            these are equal.

    Other Parameters:
        population (str): Which nodes of a snapshot the quality scores describe: ``"active"``, the
            default, for those with an edge in it, or ``"all"``.
        quantiles (Sequence[float]): The quantiles that describe a statistic of nodes. The default
            is 0, 0.1 and so on to 1.
        band (int): How many snapshots an alignment in time may stray. By default there is no limit.
        cost (str): How differences add up along an alignment: ``"l2"``, the default, or ``"l1"``.
        dtw (str): Whose code aligns the series: ``"builtin"`` or ``"tslearn"``. It changes no
            score.
        seed (int): The seed of the measuring networks, their test pairs and any sampling of nodes.
        holdout (float): The share of the last snapshots that generators never see. Only the
            forecast reads them.
        delta (float): The longest that a motif lasts, in seconds if the times are dates, or else in
            their unit.
        encoder (dict): The measuring networks' ``cell``, ``width``, ``truncation``, ``steps``,
            ``learning_rate``, ``batch_size``, ``check_every`` and ``patience``.
        nndr (dict): NNDR's ``task``, ``inputs``, ``reconstruction``, ``max_nodes`` and
            ``max_cells``.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> evaluator = tggbench.Evaluator(real, ["quality", "temporal"], population="all")
        >>> for name in ["copy", "random"]:
        ...     sample = tggbench.generator(name).fit(real).sample(seed=0)
        ...     print(name, evaluator.evaluate(sample).scores["summary/error"] > 0)
        copy False
        random True
    """

    def __init__(
        self,
        original: TemporalGraph,
        metrics: Metrics = None,
        *,
        device: str = "auto",
        portraits: bool = False,
        memo: Memo = no_memo,
        **settings: Any,
    ) -> None:
        require_graph(original)
        if not original.num_edges:
            raise InputError("The original graph has no edges, so there is nothing to compare.")
        check_device(device)
        self.catalogue = Catalogue(metrics, has_interactions=original.interactions is not None)
        self.metrics = self.catalogue.names
        self.settings = EvaluationSettings.checked(settings, "Evaluation")
        self.original = without_last(original, self.settings.holdout)
        """What a generator may see, and is compared with."""
        self._whole = original
        self.device, self.memo, self._portraits = device, memo, portraits
        self._scorers: dict[tuple[str, int], Any] = {}

    def evaluate(self, generated: TemporalGraph) -> Evaluation:
        """Score one generated graph.

        Args:
            generated: The graph to compare with the original.

        Returns:
            Its scores, and a reason for each that does not apply.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> tggbench.Evaluator(real, "quality,temporal").evaluate(real).scores["summary/error"]
            0.0
        """
        return Evaluation.of(self.result(generated))

    def result(self, generated: TemporalGraph, fit: int = 0) -> Result:
        """Score one generated graph, and record what it was measured against.

        Args:
            generated: The graph to compare with the original.
            fit: The number of the fit that it came from. It is added to the seed of the scores that
                draw at random, so that their own luck shows in the spread over fits.

        Returns:
            A result with the scores and with ``terms``. It does not yet name a model or a dataset.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> tggbench.Evaluator(real, "temporal").result(real).data_hash == real.data_hash
            True
        """
        self.require_scorable(generated)
        found = Scores()
        groups, edges = self.catalogue.computed, max(self.original.num_edges, generated.num_edges)
        with steps("Scoring", len(groups), edges) as show, noting_device() as device:
            for done, group in enumerate(groups):
                show(done, printable(group.name))
                found.update(self._score(group, generated, found, fit * group.reseeded))
        if self._portraits and "portrait" not in found.details:
            theirs = portrait(generated, None, self.settings.quantiles, self.original)
            found.details["portrait"] = {"original": self._plain_portrait, "generated": theirs}
        return self.terms | result_of(found, self.catalogue) | Result(scoring_device=device())

    def require_scorable(self, generated: TemporalGraph) -> None:
        """Refuse a graph that cannot be scored, before any slow work.

        Args:
            generated: The graph in question.

        Raises:
            InputError: It is no ``TemporalGraph`` or, with a holdout, is longer than what
                generators may see.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> evaluator = tggbench.Evaluator(real, "temporal", holdout=0.5)
            >>> evaluator.require_scorable(real)  # doctest: +ELLIPSIS
            Traceback (most recent call last):
            tggbench.errors.InputError: With this holdout, ... This one has 4.
        """
        require_graph(generated)
        seen = self.original.num_snapshots
        # No test of copying looks at the later snapshots, so a copy of those would pass.
        if self.settings.holdout and generated.num_snapshots > seen:
            raise InputError(
                f"With this holdout, a generated graph is made from the first {seen:,} snapshots "
                f"and is no longer than those. This one has {generated.num_snapshots:,}."
            )

    @property
    def terms(self) -> Result:
        """What comparable results share: the data's hash, the protocol and the settings."""
        return terms_of(self._whole, self.settings)

    def _score(self, group: Group, generated: TemporalGraph, earlier: Scores, draw: int) -> Scores:
        graphs = {"The original": self.original, "The generated graph": generated}
        lacking = {name: why for name, s in group.scores.items() if (why := _lack(s, graphs))}
        if len(lacking) == len(group.scores):
            return Scores(reasons=lacking)
        # Made on first use, so that one group's refusal comes before the next loads anything.
        if (group.name, draw) not in self._scorers:
            self._scorers[group.name, draw] = call_offering(
                getattr(group.kind, "scorer", group.kind),
                self.original,
                whole=self._whole,
                seed=self.settings.seed + draw,
                device=self.device,
                settings=self.settings,
                memo=self.memo,
                portraits=self._portraits,
            )
        given = call_offering(self._scorers[group.name, draw].score, generated, earlier=earlier)
        return _checked(given, group, lacking)

    @cached_property
    def _plain_portrait(self) -> dict[str, Any]:
        return portrait(self.original, None, self.settings.quantiles)


def _lack(score: Score, graphs: Mapping[str, TemporalGraph]) -> str | None:
    for need in score.needs:
        for whose, graph in graphs.items():
            if getattr(graph, need) is None:
                return f"{whose} has no {NEEDS[need]}."
    return None


def _checked(given: object, group: Group, lacking: Mapping[str, str]) -> Scores:
    """What a scorer returned, held to its declarations: a faulty value must not pass a gate."""
    if not isinstance(given, Scores | Mapping):
        raise InputError(f"{group.name} gave a {type(given).__name__}, not a dict of its scores.")
    absent: dict[str, Any] = dict.fromkeys(group.scores, "Its scorer left it out.")
    found = given if isinstance(given, Scores) else Scores(absent | dict(given))
    entries: dict[str, object] = {**found.scores, **found.reasons, **lacking}
    found.scores, found.reasons = {}, {}
    for name, value in entries.items():
        require_known(f"score of {group.name},", name, group.scores)
        low, high = group.scores[name].range
        if hasattr(value, "item") and not getattr(value, "ndim", 1):  # NumPy's or torch's scalar
            value = value.item()
        if isinstance(value, str):
            found.reasons[name] = value
        elif not (isinstance(value, Real) and abs(float(value)) <= _LARGEST):
            found.reasons[name] = f"Its scorer gave {value!r:.40}, which is no finite number."
        elif not low - _ROUNDING <= float(value) <= high + _ROUNDING:
            found.reasons[name] = f"Its scorer gave {value}, outside its range of {low} to {high}."
        else:
            found.scores[name] = float(value)
    return found


def terms_of(original: TemporalGraph, settings: EvaluationSettings) -> Result:
    """What two results must share to be compared, and the versions that they came from."""
    terms = Result(
        versions=versions(),
        data_hash=original.data_hash,
        protocol=PROTOCOL,
        evaluation=settings.model_dump(mode="json"),
    )
    if original.interactions is None:
        return terms
    return terms | Result(interactions_hash=original.interactions.fingerprint)


def result_of(found: Scores, catalogue: Catalogue) -> Result:
    names = [name for name in catalogue.scores if name in found.scores or name in found.reasons]
    result = Result(
        scores={name: found.scores.get(name) for name in names},
        reasons=found.reasons,
        values=found.values,
        notes=found.notes,
        details=found.details,
    )
    declared = {
        name: Declaration.of(score)
        for group in catalogue.computed
        for name, score in group.scores.items()
        if not group.is_ours
    }
    revisions = {n: s.revision for n in names if (s := catalogue.scores[n]).revision > 1}
    extra: dict[str, Any] = {"declared": declared, "revisions": revisions}
    return result | Result(**{name: value for name, value in extra.items() if value})


def evaluate(
    original: TemporalGraph,
    generated: TemporalGraph,
    metrics: Metrics = None,
    **settings: Any,
) -> Evaluation:
    """Score one generated graph. For several, an ``Evaluator`` describes the original only once.

    Args:
        original: The real graph.
        generated: The graph to compare with it.
        metrics: The groups of scores, as for ``Evaluator``. The default is all that apply, and some
            of those train networks.
        **settings: Any keyword of ``Evaluator``: ``device``, ``portraits``, ``memo``,
            ``population``, ``quantiles``, ``band``, ``cost``, ``dtw``, ``seed``, ``holdout``,
            ``delta``, ``encoder`` and ``nndr``.

    Returns:
        The scores, and a reason for each that does not apply.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> sample = tggbench.generator("random").fit(real).sample(seed=0)
        >>> scores = tggbench.evaluate(real, sample, ["quality", "temporal"]).scores
        >>> scores["quality/edges"], scores["summary/error"] > 0.1
        (0.0, True)
    """
    return Evaluator(original, metrics, **settings).evaluate(generated)
