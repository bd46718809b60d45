"""Dressing: directed, timed rows with amounts for any generator's snapshots.

An edge of one snapshot becomes an exchange: one or more rows between its two ends. Every quantity
is drawn from a ``histogram``, and dealt out by a ``leaning``, which says who gets the high values.
``exchanges`` draws rows, directions and waits, ``bursts`` and ``clock`` place them in time, and
``amounts`` values them. docs/dressing.md has the definitions.
"""

from tggbench.generators.dressing.tables import Dressing

__all__ = ["Dressing"]
