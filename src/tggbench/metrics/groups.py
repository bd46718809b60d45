"""Groups of scores: their contract, and finding them by name, address or class."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar, TypeAlias

from tggbench.errors import InputError, require_known, unknown_name
from tggbench.graph import TemporalGraph
from tggbench.plugins import address_of, imported, with_installed
from tggbench.scores import SUMMARY, Score, Scores

Metrics: TypeAlias = str | type | Sequence[str | type] | None
"""Groups by name, as ``package.module:Class`` or as classes. Text may hold several, with commas."""

_BUILT_IN = {
    "quality": "tggbench.metrics.fidelity.groups:Quality",
    "temporal": "tggbench.metrics.fidelity.groups:Temporal",
    "error": "tggbench.metrics.fidelity.groups:Error",
    "dynamics": "tggbench.metrics.fidelity.groups:Dynamics",
    "fidelity_error": "tggbench.metrics.fidelity.groups:FidelityError",
    "interactions": "tggbench.metrics.interactions.groups:InteractionScores",
    "motifs": "tggbench.metrics.interactions.groups:Motifs",
    "interaction_error": "tggbench.metrics.interactions.groups:InteractionError",
    "forecast": "tggbench.metrics.utility.groups:Forecast",
    "utility": "tggbench.metrics.utility.groups:Utility",
    "overlap": "tggbench.metrics.privacy.groups:Overlap",
    "membership": "tggbench.metrics.privacy.groups:Membership",
    "nndr": "tggbench.metrics.privacy.groups:Nndr",
    "kernel": "tggbench.metrics.fidelity.groups:Kernel",
}


class DefaultMetrics(tuple[str, ...]):
    """Groups that nobody asked for by name. Those of interactions join them where they apply."""


class ScoreGroup:
    """Scores that are computed together. A class with the same members need not subclass it.

    It is made once from the original. Its constructor is also given those of ``seed``, ``device``,
    ``settings``, ``memo``, ``portraits`` and ``whole``, the original with its held-out snapshots,
    that it names. A static method ``scorer`` with the same arguments may stand in for the
    constructor, so that declaring imports nothing heavy.

    Args:
        original: The real graph, which is kept as ``original``.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> class Size(tggbench.ScoreGroup):
        ...     scores = [tggbench.Score("size/gap", "Difference in the number of edges")]
        ...
        ...     def score(self, generated):
        ...         return {"size/gap": abs(generated.num_edges - self.original.num_edges)}
        >>> tggbench.evaluate(real, real.with_events(real.events[2:]), Size).scores
        {'size/gap': 2.0}
    """

    scores: ClassVar[Sequence[Score]] = ()
    """The declaration of each score that it gives."""
    title: ClassVar[str] = ""
    """Its heading in a report. By default the class's name."""
    part_of: ClassVar[str] = ""
    """A wider name in ``--metrics`` that includes it."""
    derived_from: ClassVar[tuple[str, ...]] = ()
    """Groups to compute first. ``score`` is given their ``Scores`` as ``earlier``."""
    reseeded: ClassVar[bool] = False
    """It is made anew for each fit, with another ``seed``, so that its own luck shows as spread."""
    needs_refit: ClassVar[bool] = False
    """Only an audit computes it."""
    needs_interactions: ClassVar[bool] = False
    """One of ours that is chosen by default only where the original has interactions."""

    def __init__(self, original: TemporalGraph) -> None:
        self.original = original

    def score(self, generated: TemporalGraph) -> Mapping[str, float | str] | Scores:
        """Score one generated graph. A subclass writes this.

        Args:
            generated: The graph to compare with the original.

        Returns:
            For each declared name, a number or, where the score does not apply, a sentence on why.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> class First(tggbench.ScoreGroup):
            ...     scores = [tggbench.Score("first/time", "The first snapshot with an edge")]
            ...
            ...     def score(self, generated):
            ...         times = generated.events[:, 2]
            ...         return {"first/time": times.min() if len(times) else "It has no edges."}
            >>> tggbench.evaluate(real, real.with_events([]), First).reasons
            {'first/time': 'It has no edges.'}
        """
        raise NotImplementedError


@dataclass(frozen=True)
class Group:
    """A class's declarations, checked and with the defaults filled in."""

    name: str
    kind: Any
    title: str
    scores: dict[str, Score]
    part_of: str
    derived_from: tuple[str, ...]
    reseeded: bool
    needs_refit: bool
    needs_interactions: bool

    @classmethod
    def of(cls, name: str, kind: Any) -> "Group":
        def declared(member: str) -> Any:
            return getattr(kind, member, getattr(ScoreGroup, member))

        scores = declared("scores")
        is_declared = isinstance(scores, Sequence) and {*map(type, scores)} == {Score}
        if not (isinstance(kind, type) and is_declared and hasattr(kind, "score")):
            raise InputError(
                f"{name} is not a group of scores: a class with `scores`, a list of "
                "tggbench.Score, and a method score(generated)."
            )
        title = declared("title") or kind.__name__
        headed = {score.name: replace(score, heading=score.heading or title) for score in scores}
        return cls(name, kind, title, headed, *map(declared, _ARRANGEMENT))

    @property
    def is_ours(self) -> bool:
        return self.name in _BUILT_IN


_ARRANGEMENT = ("part_of", "derived_from", "reseeded", "needs_refit", "needs_interactions")


@cache
def built_in() -> dict[str, Group]:
    return {name: Group.of(name, imported(address)) for name, address in _BUILT_IN.items()}


@cache
def built_in_scores() -> dict[str, Score]:
    return _in_display_order(built_in().values())


class Catalogue:
    """A choice of groups: by default, ours that apply. An installed package never changes that.

    >>> chosen = Catalogue("privacy, temporal,quality")
    >>> chosen.names, [group.name for group in chosen.computed]
    (('quality', 'temporal', 'privacy'), ['quality', 'temporal', 'error', 'overlap', 'nndr'])
    """

    def __init__(self, metrics: Metrics = None, *, has_interactions: bool = False) -> None:
        ours = [g for g in built_in().values() if not (g.derived_from or g.needs_refit)]
        wide = list(dict.fromkeys(group.part_of or group.name for group in ours))
        offered = list(dict.fromkeys([*wide, *(group.name for group in ours)]))
        finer = [group.name for group in ours if group.needs_interactions]
        if metrics is None:
            metrics = DefaultMetrics(name for name in wide if name not in finer)
        wanted = _listed(metrics)
        if has_interactions and isinstance(metrics, DefaultMetrics):
            wanted += finer
        if not wanted:
            raise InputError(f"Choose at least one group of metrics from: {', '.join(wide)}.")
        found = [_outside(entry, offered) for entry in wanted if entry not in offered]
        theirs = {group.name: group for group in found}

        self.names = (*(name for name in offered if name in wanted), *theirs)
        """As a result records them, in a fixed order."""
        self.known = built_in() | theirs
        chosen = {g.name for g in ours if {g.name, g.part_of} & {*self.names}} | {*theirs}
        for group in theirs.values():
            for base in group.derived_from:
                require_known(f"group to derive {group.name} from,", base, [g.name for g in ours])
                chosen.add(base)
        self.chosen = chosen
        self.computed = [
            group
            for group in self.known.values()
            if group.name in chosen or (group.derived_from and chosen >= {*group.derived_from})
        ]
        self.scores = _in_display_order(self.known.values())
        """Ours, whether chosen or not, and those of the user's groups."""

    def group_of(self, score: str, role: str = "score") -> Group:
        """Failing the known groups, an installed one."""
        known = list(self.known.values())
        if score not in self.scores:
            known += [_outside(name, []) for name in _registered() if name not in self.known]
        if score not in (names := [name for group in known for name in group.scores]):
            hint = "A score of your own needs its group among the metrics."
            raise InputError(f"{unknown_name(role, score, names)} {hint}")
        return next(group for group in known if score in group.scores)

    def needed_for(self, score: str) -> list[str | type]:
        """The least that must be chosen for a score. Nothing, if it takes an audit.

        >>> [Catalogue().needed_for(score) for score in ("summary/error", "privacy/nndr_l1")]
        [['quality', 'temporal'], ['nndr']]
        """
        group = self.group_of(score)
        if not group.is_ours:
            return [group.kind if ":" in group.name else group.name]
        return [] if group.needs_refit else [*group.derived_from] or [group.name]


def _listed(metrics: str | type | Sequence[str | type]) -> list[str | type]:
    if isinstance(metrics, str):
        return [name.strip() for name in metrics.split(",")]
    return list(metrics) if isinstance(metrics, Iterable) else [metrics]


def _registered() -> dict[str, str]:
    return with_installed(_BUILT_IN, "tggbench.scores")


def _outside(entry: str | type, offered: Sequence[str]) -> Group:
    if not isinstance(entry, str):
        return Group.of(address_of(entry) if isinstance(entry, type) else repr(entry), entry)
    if ":" in entry:
        return Group.of(entry, imported(entry))
    installed = {name: address for name, address in _registered().items() if name not in _BUILT_IN}
    if entry not in installed:
        raise InputError(unknown_name("group of metrics", entry, [*offered, *installed]))
    return Group.of(entry, imported(installed[entry]))


def _in_display_order(groups: Iterable[Group]) -> dict[str, Score]:
    scores: dict[str, Score] = {}
    for group in groups:
        # Or a plug-in could answer for a score that a gate relies on.
        if taken := scores.keys() & group.scores:
            raise InputError(f"{group.name} declares {min(taken)}, which another group has.")
        scores |= group.scores
    return dict(sorted(scores.items(), key=lambda entry: entry[1].heading != SUMMARY))
