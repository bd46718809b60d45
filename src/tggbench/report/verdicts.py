"""Plain sentences on a generated graph, by rule from where it falls between the controls."""

from dataclasses import replace
from typing import TypeAlias

from tggbench.metrics.fidelity.groups import ERROR_PARTS
from tggbench.report.comparisons import Comparison, Estimate, Row
from tggbench.report.findings import LEAST_DRAWS, Finding, Tone, position, untested, with_spread
from tggbench.report.ranking import FIDELITY
from tggbench.report.sharing import sharing
from tggbench.report.wording import listed, percent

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
_GAIN, _AUC = "utility/forecast_gain", "utility/link_auc"
_COIN, _LEAST_AUC = 0.5, 0.6


def verdict(comparison: Comparison, row: Row) -> list[Finding]:
    return [finding(comparison, row) for finding in (sharing, _fidelity, _utility)]


def _fidelity(comparison: Comparison, row: Row) -> Finding:
    has_both = row.estimate(FIDELITY) and comparison.control("random", FIDELITY)
    score, name = (FIDELITY, "fidelity error") if has_both else ("summary/error", "error")
    if (error := row.estimate(score)) is None:
        return untested("Fidelity", row, score)
    floor = comparison.control("random", score)
    place = position(error.mean, floor, 0, -1)
    if place is not None and floor and len(floor.values) >= LEAST_DRAWS:
        place = _beyond_luck(place, (floor.reach - floor.mean) / floor.mean)
    finding = _placed("Fidelity", place, floor, _FIDELITY)
    scale = f" and a random graph {with_spread(floor, 3)}" if floor else ""
    finding = finding.saying(f"Its {name} is {error.mean:.3f}, where a copy has 0{scale}.")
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
    """By the forecast gain, which luck does not move. Failing that, by the link AUC."""
    finding = _by_auc(comparison, row)
    if gain := row.estimate(_GAIN):
        floor = comparison.control("random", _GAIN)
        against = f" A random graph teaches {percent(floor.mean)}." if floor else ""
        floor = floor or Estimate((0.0,))
        beside = finding.sentences[:1] if row.estimate(_AUC) else ()
        finding = _placed("Utility", position(gain.mean, floor, 1), floor, _UTILITY).saying(
            f"It teaches a forecaster {percent(gain.mean)} of what the real past does.{against}",
            *beside,
        )
    elif _GAIN in row.scores and not row.estimate(_AUC):
        finding = Finding("Utility", "Cannot tell", "unknown").saying(row.reason(_GAIN))
    if nodes := row.estimate("utility/node_auc"):
        original = comparison.beside("utility/node_auc", "original")
        against = "" if original is None else f", against {original:.2f} from the original"
        finding = finding.saying(f"A node classifier reaches {nodes.mean:.2f}{against}.")
    return finding


def _by_auc(comparison: Comparison, row: Row) -> Finding:
    if (auc := row.estimate(_AUC)) is None:
        return untested("Utility", row, _AUC)
    floor, original = comparison.control("random", _AUC), comparison.beside(_AUC, "original")
    ceiling = comparison.control("copy", _AUC) if original is None else Estimate((original,))
    teachers = {"the original": ceiling, "a random graph": floor}
    others = [f"{with_spread(e)} from {name}" for name, e in teachers.items() if e]
    sentence = f"A neural link forecaster trained on it reaches AUC {auc.mean:.2f} on the real data"
    sentence += f", against {listed(others)}." if others else "."
    if not (floor and ceiling):
        return _placed("Utility", None, None, _UTILITY).saying(sentence)
    place, doubt = None, f"It takes {LEAST_DRAWS} random graphs to know how far luck goes."
    if len(floor.values) >= LEAST_DRAWS:
        doubt = "The original does not clearly beat random edges or a coin."
        # Random edges can teach a forecaster to do worse than a coin, which earns nobody credit.
        chance = max(floor.mean, _COIN)
        if ceiling.mean >= max(_LEAST_AUC, chance + 0.02):
            room = ceiling.mean - chance
            place = _beyond_luck((auc.mean - chance) / room, (floor.reach - chance) / room)
    return _placed("Utility", place, floor, _UTILITY).saying(sentence, *[doubt] * (place is None))


def _beyond_luck(place: float, luck: float) -> float | None:
    """``luck`` is the position that a random graph can reach."""
    if luck >= 1:
        return None
    return round(place if place > luck else min(place, 0), 9)


def _placed(aspect: str, place: float | None, floor: Estimate | None, bands: _Bands) -> Finding:
    if place is None:
        return Finding(aspect, "Cannot tell" if floor else "No control to judge by", "unknown")
    _, label, tone = next(band for band in bands if place >= band[0])
    return Finding(aspect, label, tone, place)
