"""The verdict on "may I share this?". Each test takes the worst sample, and none clears a graph."""

from collections.abc import Iterator

from tggbench.generators.registry import generator_class, is_built_in
from tggbench.metrics.interactions.groups import REPLAY_LIMIT, REPLAY_PARTS, REPLAYED
from tggbench.report.comparisons import Comparison, Row
from tggbench.report.findings import LEAST_DRAWS, Finding, Tone, position
from tggbench.report.ranking import COPIED, VERBATIM
from tggbench.report.wording import counted, listed, percent

_ASPECT = "Copying"
DEGREE_SERIES = "privacy/degree_series"
LIMITS = {COPIED: 0.1, VERBATIM: 1, DEGREE_SERIES: 0.5, "privacy/epsilon_lower": 0.5}
_OVERLAPS = {
    "privacy/snapshot_overlap": "edges can be laid over a real snapshot",
    "privacy/matched_pair_overlap": "linked pairs are real ones once nodes are matched",
    "privacy/pair_overlap": "linked pairs are real ones under their own ids",
}
_MUCH, _MOST, _NEARLY_ALL = 0.25, 0.5, 0.9
"""Of the way from a random graph's overlap to a copy's."""
_LEAK = 0.1
"""An audit with no bound on epsilon counts from this share of the way from its floor to 1."""
_NO_PROOF = (
    "That does not prove it safe: these tests look for known kinds of copying, and a "
    "stronger attack, or outside knowledge, may find more."
)


def sharing(comparison: Comparison, row: Row) -> Finding:
    """Its first sentence gives the reason."""
    copied = row.estimate(COPIED)
    evidence = [*_beyond_limits(row), *_replay(row)]
    evidence += [*_overlaps(comparison, row), *_attack(comparison, row)]
    alarms, doubts, context = (
        [sentence for kind, sentence in evidence if kind == tone]
        for tone in ("bad", "mixed", "plain")
    )
    if len(row.samples) > 1 and evidence:
        context.append(f"These are the worst of {len(row.samples)} samples.")
    if is_built_in(name := row.first.generator or "") and (given := generator_class(name).given):
        context.insert(0, f"Its generator copies {listed(given)} from the original.")
    if alarms:
        return Finding(_ASPECT, "Do not share", "bad").saying(*alarms, *doubts, *context)
    missing = [score for score in (COPIED, VERBATIM) if not row.estimate(score)]
    # A null there means that the sample has no rows to replay. No entry means that nobody looked.
    if any(sample.interactions_hash and REPLAYED not in sample.scores for sample in row.samples):
        missing.append(REPLAYED)
    if copied and not missing:
        label = "No copying found"
        worst = max(copied.values)
        reason = (
            f"No real snapshot of 10 or more edges was found in it, and {COPIED} is {worst:.2f}."
        )
        caution = _NO_PROOF
    else:
        lacking = missing[0]
        label = "Cannot tell" if evidence or lacking in row.scores else "Not tested"
        reason = f"Nothing here supports sharing it, as it has no {lacking}."
        caution = row.reason(lacking)
    if doubts:
        why = "A likeness of shape can cause that, and so can real links. An audit can tell which."
        finding = Finding(_ASPECT, f"{label}, but much overlap", "mixed")
        return finding.saying(f"{doubts[0]} {why}", f"{reason} {caution}", *doubts[1:], *context)
    return Finding(_ASPECT, label, "plain" if label == "No copying found" else "unknown").saying(
        reason, caution, *context
    )


def _worst(row: Row, score: str) -> float:
    """A sample with no value must not hide another's."""
    return max((sample.scores.get(score) or 0 for sample in row.samples), default=0)


def _beyond_limits(row: Row) -> Iterator[tuple[Tone, str]]:
    worst = {score: _worst(row, score) for score in LIMITS}
    claims = [
        "It repeats real links that chance and their surroundings do not explain",
        f"It holds {counted(round(worst[VERBATIM]), 'real snapshot')} verbatim",
        "It gives away how many partners real nodes had at each time",
        "An attack tells which real pairs it was trained on",
    ]
    for (score, limit), claim in zip(LIMITS.items(), claims, strict=True):
        if worst[score] >= limit:
            yield "bad", f"{claim} ({score} is {worst[score]:.2g}, and should be under {limit})."


def _replay(row: Row) -> Iterator[tuple[Tone, str]]:
    figure = f"{REPLAYED} is {(worst := _worst(row, REPLAYED)):.2g}"
    if worst >= REPLAY_LIMIT:
        parts = [part for score, part in REPLAY_PARTS.items() if _worst(row, score) >= REPLAY_LIMIT]
        claim = f"It repeats real {listed(parts or ['rows'])} more often than chance would"
        yield "bad", f"{claim} ({figure}, and should be under {REPLAY_LIMIT})."
    elif row.estimate(REPLAYED):
        yield "plain", f"For real rows, times and rare amounts, {figure}."


def _overlaps(comparison: Comparison, row: Row) -> Iterator[tuple[Tone, str]]:
    for score, claim in _OVERLAPS.items():
        if not any(sample.scores.get(score) is not None for sample in row.samples):
            continue
        worst, floor = _worst(row, score), comparison.control("random", score)
        against = f", against {percent(floor.mean)} for a random graph" if floor else ""
        is_luck = floor and len(floor.values) >= LEAST_DRAWS and worst <= floor.reach
        place = 0 if is_luck else position(worst, floor, 1) or 0
        # Any two clustered graphs can be laid over each other, which privacy/copied allows for.
        is_settled = row.estimate(COPIED) and not comparison.declared[score].by_id
        tone: Tone = "bad" if place >= (_NEARLY_ALL if is_settled else _MOST) else "mixed"
        sentence = f"{percent(worst).capitalize()} of its {claim}{against}."
        yield tone if place >= _MUCH else "plain", sentence


def _attack(comparison: Comparison, row: Row) -> Iterator[tuple[Tone, str]]:
    score = "privacy/membership_auc"
    if auc := _worst(row, score):
        floor = comparison.control("random", score)
        against = f", against {floor.mean:.2f} for a random graph" if floor else ""
        chance = max(floor.mean, 0.5) if floor else 1
        leaks = "privacy/epsilon_lower" not in row.scores and auc - chance > _LEAK * (1 - chance)
        claim = f"An attack tells training pairs from hidden ones with AUC {auc:.2f}{against}."
        yield "bad" if leaks else "plain", claim
