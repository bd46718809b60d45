"""MTM (Liu and Sariyüce, KDD 2023): directed, timed events as short chains.

A cold event starts a chain, and hot events extend it. A chain's state numbers its nodes in order of
appearance, so a message and its reply are ``01 10``. As a number that is 110: two decimal digits
for each event, so that a state's children are the next hundred numbers from 100 times its own.

``transitions`` counts the states, ``cold`` rewires the events that start chains, and ``chains``
grows them, all on a ``timeline``. docs/models/mtm.md says what follows the authors.
"""
