"""Sorting results into what may be ranked together, and pooling each generator's seeds."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from math import inf, isclose, sqrt
from statistics import fmean, mean, stdev
from typing import Any

from tggbench.datasets.catalogue import DATASETS
from tggbench.metrics.groups import built_in_scores
from tggbench.metrics.interactions.groups import FAMILIES, INTERACTION_ERROR
from tggbench.metrics.settings import EvaluationSettings
from tggbench.report.records import Shown, checked_results
from tggbench.results import Declaration, Result
from tggbench.settings import flattened
from tggbench.terminal import printable

_RECIPE = ("generator", "settings", "tuned", "versions")
_NEUTRAL = ("metrics", "dtw")
"""Evaluation settings that change no score."""
_OUTDATED = "By an earlier definition of this score, which has since been corrected."
_EARLIER = Declaration(meaning=_OUTDATED, better="neither", heading="Earlier definitions")
_OTHER_ROWS = Declaration(
    meaning="Against other interactions behind the same snapshots, as with other amounts.",
    better="lower",
    heading="Against other interactions",
)


@dataclass(frozen=True)
class Estimate:
    """One score over the seeds."""

    values: tuple[float, ...]

    @cached_property
    def mean(self) -> float:
        return mean(self.values)

    @cached_property
    def spread(self) -> float | None:
        return stdev(self.values) if len(self.values) > 1 else None

    @cached_property
    def margin(self) -> float:
        """Half the width of the mean's 95% Student interval. One value bounds nothing."""
        from scipy.special import stdtrit

        count = len(self.values)
        return (
            inf
            if self.spread is None
            else float(stdtrit(count - 1, 0.975)) * self.spread / sqrt(count)
        )

    @property
    def reach(self) -> float:
        """What one more draw stays under, 39 times in 40."""
        return self.mean + self.margin * sqrt(len(self.values) + 1)


@dataclass(eq=False)
class Row:
    """One generator in one mode, with one result for each seed."""

    name: str
    results: list[Shown]

    @property
    def first(self) -> Shown:
        return self.results[0]

    @property
    def mode(self) -> str:
        return self.first.mode or "full"

    @property
    def samples(self) -> list[Shown]:
        return [result for result in self.results if result.is_ok]

    @property
    def fits(self) -> int:
        return len({sample.fit_seed for sample in self.samples})

    @property
    def scores(self) -> list[str]:
        return list(dict.fromkeys(name for sample in self.samples for name in sample.scores))

    def estimate(self, score: str) -> Estimate | None:
        """None if any seed lacks a value, because the rest would be a biased sample."""
        given = [sample.scores[score] for sample in self.samples if score in sample.scores]
        values = tuple(value for value in given if value is not None)
        return Estimate(values) if values and len(values) == len(given) else None

    def over_fits(self, terms: Sequence[str]) -> Estimate | None:
        """The sum of these scores. Samples of one fit are averaged, and count once."""
        if not all(map(self.estimate, terms)):
            return None
        by_fit: dict[int | None, list[float]] = {}
        for sample in self.samples:
            if all(term in sample.scores for term in terms):
                total = sum(sample.scores[term] or 0 for term in terms)
                by_fit.setdefault(sample.fit_seed, []).append(total)
        return Estimate((*map(fmean, by_fit.values()),)) if by_fit else None

    def mean(self, score: str) -> float | None:
        return estimate.mean if (estimate := self.estimate(score)) else None

    def reason(self, score: str) -> str:
        """Why there is no estimate."""
        reasons = (sample.reasons[score] for sample in self.samples if score in sample.reasons)
        return next(reasons, "It has no value." if score in self.scores else "It was not scored.")

    def absorb(self, result: Shown) -> bool:
        """Take a new seed, or more scores of a known one. A repeat must not count as a seed."""
        first, mode = self.first, result.mode or "full"
        if (first.model, self.mode, first.control) != (result.model, mode, result.control):
            return False
        for index, known in enumerate(self.results):
            if _is_same_sample(known, result):
                self.results[index] = _joined(known, result)
                return True
        draws = [(each.fit_seed, each.seed) for each in (*self.results, result)]
        if draws[-1] in draws[:-1] or any(seed is None for _, seed in draws):
            return False
        if (first.fit_seed is None) != (result.fit_seed is None):
            return False
        if any(getattr(first, name) != getattr(result, name) for name in _RECIPE):
            return False
        self.results.append(result)
        return True


@dataclass
class Comparison:
    """The rows that share their data, protocol version and settings."""

    dataset: str
    terms: dict[str, str]
    """Those shared fields. A result that failed may lack some."""
    rows: list[Row] = field(default_factory=list)
    title: str = ""
    differences: list[str] = field(default_factory=list)
    """Why it stands apart from each comparison that has the same dataset name or data."""

    @property
    def models(self) -> list[Row]:
        return [row for row in self.rows if row.samples and not row.first.control]

    @cached_property
    def declared(self) -> dict[str, Declaration]:
        """Our scores in the order of display, then the users'."""
        found = {name: Declaration.of(score) for name, score in built_in_scores().items()}
        for result in (result for row in self.rows for result in row.results):
            for name, declaration in result.declared.items():
                found.setdefault(name, declaration)
        return found

    @property
    def stated_terms(self) -> dict[str, str]:
        """Without the defaults that stand in for settings which no result mentions."""
        stated = {key for row in self.rows for key in spelt_out(row.first.evaluation)}
        return {k: v for k, v in self.terms.items() if k in stated | {"data hash", "protocol"}}

    @property
    def is_synthetic(self) -> bool:
        named = (row.first.dataset for row in self.rows if not row.first.reading.get("path"))
        return any(name in DATASETS and DATASETS[name].synthetic for name in named)

    @property
    def rows_by_versions(self) -> list[tuple[dict[str, str], list[Row]]]:
        groups: dict[tuple[tuple[str, str], ...], list[Row]] = {}
        for row in self.rows:
            groups.setdefault(tuple(row.first.versions.items()), []).append(row)
        return [(dict(versions), rows) for versions, rows in groups.items()]

    @property
    def modes(self) -> list[str]:
        """Those in which a model was tried."""
        return sorted({row.mode for row in self.rows if not row.first.control})

    def controls(self, generator: str) -> list[Row]:
        controls = (row for row in self.rows if row.samples and row.first.control)
        return [row for row in controls if (row.first.generator or row.first.model) == generator]

    def control(self, generator: str, score: str) -> Estimate | None:
        return next(filter(None, (row.estimate(score) for row in self.controls(generator))), None)

    def beside(self, score: str, key: str) -> float | None:
        """A value that belongs to the original, such as EdgeBank's AUC, as the rows give it."""
        given = (s.values.get(score, {}).get(key) for row in self.rows for s in row.samples)
        values = [value for value in given if value is not None]
        return mean(values) if values else None


def comparisons_of(results: Sequence[Shown]) -> list[Comparison]:
    latest: dict[str, int] = {}
    for name, revision in (entry for result in results for entry in result.revisions.items()):
        latest[name] = max(revision, latest.get(name, 1))
    usual = {r.data_hash: r.interactions_hash for r in reversed(results) if r.interactions_hash}
    keyed = [(_by_rows(_dated(result, latest), usual), _terms(result)) for result in results]
    comparisons: list[Comparison] = []
    # Those with a data hash go first, so that a cell which failed before it had one finds them.
    for result, terms in sorted(keyed, key=lambda pair: pair[0].data_hash is None):
        home = next((c for c in comparisons if _belongs(result, terms, c)), None)
        if home is None:
            comparisons.append(home := Comparison(result.dataset, terms))
        if not any(row.absorb(result) for row in reversed(home.rows)):
            home.rows.append(Row(result.model, [result]))

    names = [c.dataset + " (synthetic)" * c.is_synthetic for c in comparisons]
    for comparison, title in zip(comparisons, _told_apart(names), strict=True):
        comparison.title = title
        comparison.rows.sort(key=_column_order)
        for mode in {row.mode for row in comparison.rows}:
            rows = [row for row in comparison.rows if row.mode == mode]
            for row, name in zip(rows, _told_apart([row.name for row in rows]), strict=True):
                row.name = name
    for comparison in comparisons:
        comparison.differences = list(_differences(comparison, comparisons))
    return comparisons


def comparisons_by_dataset(results: Iterable[Result]) -> Iterator[Comparison]:
    """For the pipeline, where two names for the same data stay two datasets."""
    for _, own in groupby(checked_results(results), key=lambda result: result.dataset):
        yield from comparisons_of(list(own))


def spelt_out(settings: Mapping[str, Any]) -> dict[str, str]:
    """
    >>> spelt_out({"band": None, "encoder": {"cell": "tgcn", "width": 32}})
    {'band': 'null', 'encoder.cell': 'tgcn', 'encoder.width': '32'}
    """
    return {
        printable(key): printable(v if isinstance(v, str) else json.dumps(v, ensure_ascii=False))
        for key, v in flattened("", settings).items()
    }


def _dated(result: Shown, latest: Mapping[str, int]) -> Shown:
    """Note each score of an earlier definition. Beside a later one, it gets a name of its own."""
    renamed, notes = {}, dict(result.notes)
    for name in result.scores:
        revision, ours = result.revisions.get(name, 1), built_in_scores().get(name)
        if revision < max(latest.get(name, 1), ours.revision if ours else 1):
            notes[name] = f"{_OUTDATED} {notes.get(name, '')}".strip()
        if revision < latest.get(name, 1):
            renamed[name] = f"{name} (revision {revision})"
    return _set_apart(result.model_copy(update={"notes": notes}), renamed, _EARLIER)


def _by_rows(result: Shown, usual: Mapping[str | None, str]) -> Shown:
    """Equal snapshots rank together, but gaps from different interactions must not share a line."""
    rows = result.interactions_hash
    if rows is None or rows == usual.get(result.data_hash, rows):
        return result
    gaps = [INTERACTION_ERROR, *(name for names in FAMILIES.values() for name in names)]
    return _set_apart(result, {name: f"{name} (rows {rows[:8]})" for name in gaps}, _OTHER_ROWS)


def _set_apart(result: Shown, renamed: Mapping[str, str], declaration: Declaration) -> Shown:
    declared = {**result.declared, **dict.fromkeys(renamed.values(), declaration)}
    update: dict[str, Any] = {
        part: {renamed.get(name, name): entry for name, entry in getattr(result, part).items()}
        for part in ("scores", "reasons", "notes", "values")
    }
    return result.model_copy(update={**update, "declared": declared})


def _terms(result: Shown) -> dict[str, str]:
    # A setting that a record lacks is newer than the record, which therefore had its default.
    settings = spelt_out(EvaluationSettings().model_dump(mode="json"))
    settings |= spelt_out(result.evaluation)
    known = {"data hash": result.data_hash, "protocol": result.protocol}
    identity = {key: str(value) for key, value in known.items() if value is not None}
    return identity | {key: value for key, value in settings.items() if key not in _NEUTRAL}


def _belongs(result: Shown, terms: dict[str, str], comparison: Comparison) -> bool:
    if result.data_hash is not None:
        return terms == comparison.terms
    names = {row.first.dataset for row in comparison.rows}
    return result.dataset in names and terms.items() <= comparison.terms.items()


def _is_same_sample(known: Shown, new: Shown) -> bool:
    for name in ("seed", "fit_seed", "settings"):
        ours, theirs = getattr(known, name), getattr(new, name)
        if ours is not None and theirs is not None and ours != theirs:
            return False
    shared = known.scores.keys() & new.scores.keys()
    if known.state != new.state or not all(_agree(known.scores[n], new.scores[n]) for n in shared):
        return False
    # An equal name alone does not show that two runs scored one graph.
    return bool(shared) or new.control or (new.settings is not None and known.settings is not None)


def _agree(ours: float | None, theirs: float | None) -> bool:
    if ours is None or theirs is None:
        return ours is theirs
    return isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-9)


def _joined(known: Shown, new: Shown) -> Shown:
    by_score = ("scores", "reasons", "notes", "values", "declared")
    update = {name: getattr(new, name) | getattr(known, name) for name in by_score}
    pictures = {name: getattr(known.pictures, name) for name in known.pictures.model_fields_set}
    return known.model_copy(update=update | {"pictures": new.pictures.model_copy(update=pictures)})


def _column_order(row: Row) -> tuple[str, bool, bool]:
    """Models, then the two ends of the scale, which a wide table must not push out of sight."""
    control = row.first.control
    return row.mode, control, control and row.name not in ("random", "copy")


def _told_apart(names: Sequence[str]) -> Iterator[str]:
    """
    >>> list(_told_apart(["a", "b", "a"]))
    ['a', 'b', 'a #2']
    """
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} #{seen[name]}"


def _differences(ours: Comparison, comparisons: Sequence[Comparison]) -> Iterator[str]:
    for other in comparisons:
        same_data = ours.terms.get("data hash", "") == other.terms.get("data hash")
        if other is not ours and (same_data or other.dataset == ours.dataset):
            fields = [
                f"{key} is {ours.terms.get(key, 'unknown')} here "
                f"and {other.terms.get(key, 'unknown')} there"
                for key in ours.terms | other.terms
                if ours.terms.get(key) != other.terms.get(key)
            ]
            yield f"Not ranked with {other.title}: {'; '.join(fields)}."
