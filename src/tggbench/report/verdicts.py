"""Plain sentences on a generated graph, by rule from where it falls between the controls."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from tggbench.metrics.fidelity.groups import ERROR_PARTS
from tggbench.report.comparisons import Comparison, Estimate, Row
from tggbench.report.wording import listed, percent

Tone: TypeAlias = Literal["good", "mixed", "bad", "plain", "unknown"]
# From the highest down: the least position that earns a label. The last takes the rest.
_Bands: TypeAlias = tuple[tuple[float, str, Tone], ...]

_FIDELITY: _Bands = (
    (0.75, "Close to the original", "good"),
    (0.25, "Partly faithful", "mixed"),
    (0.05, "A little better than random", "bad"),
    (float("-inf"), "Near random, or worse", "bad"),
)
_UTILITY: _Bands = (
    (0.75, "Close to the original", "good"),
    (0.25, "Partly useful", "mixed"),
    (float("-inf"), "Adds little or nothing", "bad"),
)
# No band is "good": finding little is not showing that there is little.
_COPYING: _Bands = (
    (0.5, "Largely copied", "bad"),
    (0.05, "More overlap than random", "mixed"),
    (float("-inf"), "Overlap near random, or below", "plain"),
)
_ADVICE = {
    "bad": "Share it only where you could share the real data.",
    "mixed": "It may reveal some real links.",
    "plain": "A low overlap is no guarantee: a stronger attack may find more.",
    "unknown": "Nothing here supports sharing it.",
}
_ROOM = 0.02
"""Controls that are closer than this, or than their spreads, make no scale."""
_LEAK = 0.1
"""A membership attack counts from this share of the way from its floor to certainty."""
_HEADLINE = "privacy/snapshot_overlap"
_PAIR_OVERLAPS = ("privacy/matched_pair_overlap", "privacy/pair_overlap")
_BY_DEFINITION = {"summary/error": 0.0} | dict.fromkeys((_HEADLINE, *_PAIR_OVERLAPS), 1.0)


@dataclass(frozen=True)
class Finding:
    aspect: str
    label: str
    tone: Tone
    position: float | None = None
    """0 at the random control and 1 at a copy."""
    sentences: tuple[str, ...] = ()

    def saying(self, *sentences: str) -> "Finding":
        return replace(self, sentences=(*self.sentences, *sentences))


def verdict(comparison: Comparison, row: Row) -> list[Finding]:
    return [finding(comparison, row) for finding in (_fidelity, _utility, _copying)]


def _fidelity(comparison: Comparison, row: Row) -> Finding:
    score = "summary/error"
    if (error := row.estimate(score)) is None:
        return _untested("Fidelity", row, score)
    floor = comparison.control("random", score)
    finding = _placed("Fidelity", _position(error.mean, floor, _copy(score), -1), floor, _FIDELITY)
    scale = f" and a random graph {floor.mean:.3f}" if floor else ""
    finding = finding.saying(f"Its error is {error.mean:.3f}, where a copy has 0{scale}.")
    if row.mode == "one-step" and (previous := comparison.control("previous", score)):
        finding = finding.saying(f"Repeating the real previous snapshot gives {previous.mean:.3f}.")
        if previous.mean <= error.mean and finding.tone in ("good", "mixed"):
            finding = replace(finding, label="No better than the previous snapshot", tone="mixed")
    worse = [
        part.removeprefix("quality/").replace("/", " ").replace("_", " ")
        for part in ERROR_PARTS
        if (ours := row.estimate(part))
        and (theirs := comparison.control("random", part))
        and ours.mean - theirs.mean > (ours.spread or 0) + (theirs.spread or 0) + 1e-9
    ]
    if worse:
        which = f": {listed(worse)}" if len(worse) <= 4 else ""
        count = f"{len(worse)} of the error's {len(ERROR_PARTS)} parts"
        finding = finding.saying(f"The random graph does better on {count}{which}.")
    return finding


def _utility(comparison: Comparison, row: Row) -> Finding:
    score = "utility/link_auc"
    if (auc := row.estimate(score)) is None:
        finding = _untested("Utility", row, score)
    else:
        floor = comparison.control("random", score)
        original = comparison.beside(score, "original")
        ceiling = comparison.control("copy", score) if original is None else Estimate((original,))
        # Random edges can teach a forecaster to do worse than a coin, which earns nobody credit.
        chance = Estimate((0.5,)) if floor and floor.mean < 0.5 else floor
        position = _position(auc.mean, chance, ceiling, 1)
        finding = _placed("Utility", position, ceiling and floor, _UTILITY)
        teachers = {
            "the original": ceiling,
            "a random graph": floor,
            "one that keeps only the real degrees": comparison.control("configuration", score),
        }
        others = [f"{e.mean:.2f} from {name}" for name, e in teachers.items() if e]
        finding = finding.saying(
            f"A link forecaster trained on it reaches AUC {auc.mean:.2f} on the real data"
            + (f", against {listed(others)}." if others else ".")
        )
        if finding.label == "Cannot tell":
            finding = finding.saying("The original does not clearly beat random edges or a coin.")
        if (edgebank := comparison.beside(score, "edgebank")) is not None:
            finding = finding.saying(
                f"EdgeBank, which only recalls real pairs, has {edgebank:.2f}."
            )
    if nodes := row.estimate("utility/node_auc"):
        original = comparison.beside("utility/node_auc", "original")
        against = "" if original is None else f", against {original:.2f} from the original"
        finding = finding.saying(f"A node classifier reaches {nodes.mean:.2f}{against}.")
    return finding


def _copying(comparison: Comparison, row: Row) -> Finding:
    """By the overlaps, in the worst seed. NNDR and ``summary/copying`` can miss a near copy."""
    if (overlap := row.estimate(_HEADLINE)) is None:
        finding = _untested("Copying", row, _HEADLINE)
    else:
        floor = comparison.control("random", _HEADLINE)
        position = _position(max(overlap.values), floor, _copy(_HEADLINE), 1)
        finding = _placed("Copying", position, floor, _COPYING).saying(
            _overlap_sentence(overlap, floor, "edges match a real snapshot")
        )
        # Matching finds more in a graph with hubs than in a uniform one, even if none was copied.
        if degrees := comparison.control("configuration", _HEADLINE):
            finding = finding.saying(
                f"A graph that keeps only the real degrees has {percent(degrees.mean)}."
            )
    # Real pairs at invented times escape the headline, yet tell who is linked to whom.
    if pairs := max(_pair_findings(comparison, row), key=lambda f: f.position or 0, default=None):
        finding = _graver(finding, pairs).saying(*pairs.sentences)
    if attack := row.estimate("privacy/membership_auc"):
        finding = _with_attack(finding, attack, comparison)
    if overlap and len(overlap.values) > 1:
        finding = finding.saying(f"These are the worst of {len(overlap.values)} seeds.")
    return finding.saying(_ADVICE[finding.tone])


def _pair_findings(comparison: Comparison, row: Row) -> Iterator[Finding]:
    for score in _PAIR_OVERLAPS:
        if overlap := row.estimate(score):
            floor = comparison.control("random", score)
            position = _position(max(overlap.values), floor, _copy(score), 1)
            how = "once nodes are matched" if "matched" in score else "by node id"
            sentence = _overlap_sentence(overlap, floor, f"linked pairs are real pairs {how}")
            yield _placed("Copying", position, floor, _COPYING).saying(sentence)


def _graver(headline: Finding, other: Finding) -> Finding:
    """A second overlap can raise an alarm, and never lift one."""
    if (
        other.position is None
        or other.tone == "plain"
        or other.position <= (headline.position or 0)
    ):
        return headline
    return replace(other, sentences=headline.sentences)


def _with_attack(finding: Finding, attack: Estimate, comparison: Comparison) -> Finding:
    auc = max(attack.values)
    claim = f"An attack tells training pairs from hidden ones with AUC {auc:.2f}"
    if (floor := comparison.control("random", "privacy/membership_auc")) is None:
        return finding.saying(f"{claim}. Matching nodes lifts even a random graph above 0.5.")
    chance = max(floor.mean, 0.5)
    if auc - chance > _LEAK * (1 - chance) and finding.tone in ("plain", "unknown"):
        finding = replace(finding, label="Membership leaks", tone="mixed", position=None)
    return finding.saying(f"{claim}, against {floor.mean:.2f} for a random graph.")


def _overlap_sentence(overlap: Estimate, floor: Estimate | None, claim: str) -> str:
    against = f", against {percent(floor.mean)} for a random graph" if floor else ""
    return f"{percent(max(overlap.values)).capitalize()} of its {claim}{against}."


def _copy(score: str) -> Estimate:
    return Estimate((_BY_DEFINITION[score],))


def _position(
    value: float, floor: Estimate | None, ceiling: Estimate | None, sign: int
) -> float | None:
    """The share of the way from the floor to the ceiling, which should lie on side ``sign``."""
    if floor is None or ceiling is None:
        return None
    room = ceiling.mean - floor.mean
    if sign * room <= max(_ROOM, (floor.spread or 0) + (ceiling.spread or 0)):
        return None
    return round((value - floor.mean) / room, 9)


def _placed(aspect: str, position: float | None, floor: Estimate | None, bands: _Bands) -> Finding:
    if position is None:
        return Finding(aspect, "Cannot tell" if floor else "No control to judge by", "unknown")
    _, label, tone = next(band for band in bands if position >= band[0])
    return Finding(aspect, label, tone, position)


def _untested(aspect: str, row: Row, score: str) -> Finding:
    why = row.reason(score) if score in row.scores else f"{score} was not computed."
    return Finding(aspect, "Not tested", "unknown", sentences=(why,))
