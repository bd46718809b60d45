"""MLflow: its store, and how a result becomes a run."""
