"""Write a made-up ledger.csv, and accounts.csv with its accounts, to the current folder."""

from pathlib import Path

import numpy as np

ACCOUNTS, PAIRS, PAYMENTS, WEEKS = 200, 900, 4000, 16
FIRST_MONDAY = np.datetime64("2024-01-01T00:00:00")

rng = np.random.default_rng(0)
names = np.array([f"AC{1000 + number}" for number in range(ACCOUNTS)])

# A few accounts are far busier than the rest, and some pairs pay each other far more often.
activity = rng.lognormal(0, 1, ACCOUNTS)
chances = activity / activity.sum()
pairs = np.array([rng.choice(names, 2, replace=False, p=chances) for _ in range(PAIRS)])
habit, price = rng.lognormal(0, 1, PAIRS), rng.lognormal(4, 1, PAIRS)
chosen = rng.choice(PAIRS, PAYMENTS, p=habit / habit.sum())
amounts = price[chosen] * rng.lognormal(0, 0.4, PAYMENTS)

# Payments are made on weekdays, in office hours.
days = 7 * rng.integers(WEEKS, size=PAYMENTS) + rng.integers(5, size=PAYMENTS)
hours = rng.triangular(8, 10, 18, PAYMENTS)
times = FIRST_MONDAY + np.sort(3600 * (24 * days + hours)).astype(int)

rows = zip(times, pairs[chosen], amounts, strict=True)
lines = [f"{time},{payer},{payee},{amount:.2f}" for time, (payer, payee), amount in rows]
Path("ledger.csv").write_text("\n".join(["time,payer,payee,amount", *lines, ""]))
Path("accounts.csv").write_text("\n".join(["account", *names, ""]))
