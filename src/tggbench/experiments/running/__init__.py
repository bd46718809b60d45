"""Where work runs: child processes under limits, side by side, or on a Dask cluster."""
