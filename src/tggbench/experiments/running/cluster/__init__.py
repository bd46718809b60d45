"""Stages and trials on a Dask cluster whose workers share our file system.

``driver`` submits a ``task`` for each command. A trial's command is the ``relay``.
"""
