"""A made-up ledger, from a process that dressing does not share."""

from fractions import Fraction

import numpy as np

from tggbench import TemporalGraph
from tggbench.bins import Bins
from tggbench.interactions import Interactions

_JANUARY_2024 = 648


def ledger(rows=20_000, seed=0):
    """Payments in office hours over a year, by month, in cents.

    Accounts differ in activity and in wealth. Amounts have a Pareto tail, frequent pairs pay less,
    and some payees take refunds, which are negative.
    """
    rng = np.random.default_rng(seed)
    accounts, pairs = rows // 25, rows // 5
    ends = [
        rng.choice(accounts, pairs, p=weights / weights.sum())
        for weights in rng.lognormal(0, [[1.0], [1.5]], (2, accounts))
    ]
    habit = rng.lognormal(0, 1.2, pairs)
    pair = rng.choice(pairs, rows, p=habit / habit.sum())
    sources, targets = ends[0][pair], ends[1][pair]
    price = rng.lognormal(0, 0.7, pairs) * habit**-0.4
    wealth = rng.lognormal(0, 0.8, accounts)
    cents = np.ceil(2000 * (0.2 + rng.pareto(1.3, rows)) * price[pair] * wealth[sources])
    is_refund = rng.random(rows) < rng.beta(0.6, 3.4, accounts)[targets]
    days = 7 * rng.integers(52, size=rows) + rng.integers(5, size=rows)
    seconds = np.datetime64("2024-01-01", "s").astype(np.int64) + 86400 * days
    seconds += rng.triangular(8 * 3600, 10 * 3600, 18 * 3600, rows).astype(np.int64)
    amounts = np.where(is_refund, -cents, cents).astype(np.int64)
    made = Interactions(sources, targets, seconds, 1, amounts, 2)
    months = Bins(Fraction(_JANUARY_2024), Fraction(1), 12, dates=True, months=True)
    return TemporalGraph.from_interactions(made, months, info={"synthetic": True})
