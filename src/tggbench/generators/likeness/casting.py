"""Who is active in a snapshot, which old pairs meet again, and each node's degree."""

from typing import NamedTuple

import numpy as np

from tggbench.arrays import Floats, Ints, Mask
from tggbench.compiled import jit
from tggbench.generators.likeness.past import Past, Sightings, stacked
from tggbench.generators.likeness.summary import Rates, Snapshot, Summary


class Cast(NamedTuple):
    nodes: Ints
    """In order of place."""
    degrees: Ints
    old: Ints
    """Past pairs, as positions in ``nodes``, the likeliest to meet first."""
    invited: int
    """How many of those should."""


class Casting:
    """Makes up all the nodes, each with a group and a place on a line, and brings them in."""

    def __init__(self, summary: Summary, rng: np.random.Generator) -> None:
        self._summary, self._rng = summary, rng
        sizes = np.array(summary.linked)
        chosen = np.concatenate([self._groups(side, size) for side, size in enumerate(sizes)])
        kinds = np.array([(g.community, g.label, g.side) for g in summary.groups])[chosen]
        mixing = stacked(summary.community_mixing, summary.label_mixing)
        self.past = Past(kinds, mixing, sum(row.edges for row in summary.snapshots))
        self.places = (kinds[:, 0] + rng.random(len(kinds))) / len(summary.community_mixing)
        self._usual_level = np.array([group.level for group in summary.groups])[chosen]
        # Each side's nodes are numbered together, and arrive in that order.
        self._ends = np.cumsum(sizes)
        self._firsts = self._ends - sizes
        self._unborn = self._firsts.copy()
        self._luck, self._position = np.zeros(len(kinds)), np.full(len(kinds), -1)
        self._is_chosen = np.zeros(len(kinds), bool)
        self._pair_odds, self._node_odds = map(_log_odds, (summary.pair_rates, summary.node_rates))

    def cast(self, row: Snapshot, t: int) -> Cast:
        past, active = self.past, np.array(row.active)
        wanted = np.array([row.totals.get("kept", 0), row.totals.get("returning", 0)]).round()
        pairs, eagerness = self._draw(past.pairs, self._pair_odds, int(wanted.sum()), t)
        known, readiness = self._draw(past.nodes, self._node_odds, active.sum(), t)
        ends = past.ends(pairs)
        # A node's luck lifts all of its pairs at once, and its degree with them.
        for lucky in (ends.ravel(), known):
            self._luck[lucky] = self._rng.normal(size=len(lucky))
        eagerness += self._summary.popularity.spread * self._luck[ends].sum(axis=1)
        is_away = ~past.pairs.was_last_in(pairs, t - 1)
        order = np.lexsort((-eagerness, is_away))
        ends = ends[order]

        room = np.column_stack([row.stayed, active - row.stayed - row.arrived]).ravel().clip(0)
        is_invited = _invite(
            ends, is_away[order], wanted, self._quota(ends, t), room, self._is_chosen
        )
        known = known[np.argsort(-readiness, kind="stable")]
        known = known[~self._is_chosen[known]]
        quota = self._quota(known, t)
        more = [known[quota == which][:left] for which, left in enumerate(room)]
        nodes = self._filled(np.concatenate([np.unique(ends[is_invited]), *more]), row)
        nodes = nodes[np.argsort(self.places[nodes], kind="stable")]

        self._position[nodes] = np.arange(len(nodes))
        old = self._position[np.vstack([ends[is_invited], ends[~is_invited]])]
        self._position[nodes], self._is_chosen[nodes], self._is_chosen[ends] = -1, False, False
        old, invited = old[(old >= 0).all(axis=1)], int(is_invited.sum())
        return Cast(nodes, self._deal(nodes, row, old[:invited]), old, invited)

    def _groups(self, side: int, size: int) -> Ints:
        """The group of each of a side's nodes, in the summary's proportions."""
        shares = np.cumsum([group.nodes * (group.side == side) for group in self._summary.groups])
        ranks = (self._rng.permutation(size) + 0.5) / max(size, 1) * shares[-1]
        return np.asarray(np.searchsorted(shares, ranks))

    def _draw(self, seen: Sightings, odds: Floats, wanted: int, t: int) -> tuple[Ints, Floats]:
        """Candidates, each with a noisy score. Taking the highest follows the rates."""
        items, stands_for = seen.candidates(wanted, self._rng)
        noise = self._rng.logistic(size=len(items))
        return items, odds[seen.cells(items, t)] + np.log(stands_for) + noise

    def _quota(self, known: Ints, t: int) -> Ints:
        """Each side has one for the nodes of the last snapshot, then one for older nodes."""
        return np.asarray(
            2 * self.past.kinds[known, 2] + ~self.past.nodes.was_last_in(known, t - 1)
        )

    def _filled(self, nodes: Ints, row: Snapshot) -> Ints:
        """With the newcomers, and with anyone else where the past had too few candidates."""
        parts = []
        for side, (active, arrived) in enumerate(zip(row.active, row.arrived, strict=True)):
            first, unborn = self._firsts[side], self._unborn[side]
            arrived = min(
                max(arrived, active - (unborn - first)), self._ends[side] - unborn, active
            )
            known = nodes[self.past.kinds[nodes, 2] == side][: active - arrived]
            if lacking := active - arrived - len(known):
                anyone = first + self._rng.choice(unborn - first, active - arrived, replace=False)
                known = np.r_[known, anyone[~np.isin(anyone, known)][:lacking]]
            self._luck[unborn : unborn + arrived] = self._rng.normal(size=arrived)
            self._unborn[side] += arrived
            parts += [known, np.arange(unborn, unborn + arrived)]
        return np.concatenate(parts)

    def _deal(self, nodes: Ints, row: Snapshot, old: Ints) -> Ints:
        """Degrees go by rank. A node claims its old pairs, and new ones by its popularity."""
        fitted, luck, usual = self._summary.popularity, self._luck[nodes], self._usual_level[nodes]
        again = fitted.slope * (self.past.level[nodes] - usual) + fitted.spread * luck
        first = fitted.newcomer_level + fitted.newcomer_spread * luck
        pull = np.exp(usual + np.where(self.past.nodes.is_known(nodes), again, first))
        held = np.bincount(old.ravel(), minlength=len(nodes))
        dealt = np.zeros(len(nodes), np.int64)
        for side, histogram in enumerate(row.degrees):
            degrees = np.sort(np.repeat(*np.array(histogram).T))
            own = np.flatnonzero(self.past.kinds[nodes, 2] == side)
            spare = max(degrees.sum() - held[own].sum(), 1)
            claim = held[own] + spare * pull[own] / pull[own].sum()
            dealt[own[np.lexsort((luck[own], claim))]] = degrees
        return dealt


def _log_odds(rates: Rates) -> Floats:
    chances = np.clip([rates.staying, rates.returning], 1e-6, 0.999)
    return np.asarray(np.log(chances / (1 - chances)))


@jit
def _invite(
    ends: Ints, is_away: Mask, wanted: Floats, quota: Ints, room: Ints, is_chosen: Mask
) -> Mask:
    """Take old pairs in order, while their kind is wanted and their nodes' quotas have room."""
    is_invited = np.zeros(len(ends), np.bool_)
    for i in range(len(ends)):
        u, v, kind = ends[i, 0], ends[i, 1], int(is_away[i])
        needs_u, needs_v = 1 - is_chosen[u], 1 - is_chosen[v]
        shared = needs_u * (quota[i, 0] == quota[i, 1])
        if (
            wanted[kind] > 0
            and room[quota[i, 0]] >= needs_u
            and room[quota[i, 1]] >= needs_v + shared
        ):
            room[quota[i, 0]] -= needs_u
            room[quota[i, 1]] -= needs_v
            is_invited[i] = is_chosen[u] = is_chosen[v] = True
            wanted[kind] -= 1
    return is_invited
