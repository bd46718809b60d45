"""Optuna studies. Their journals are the truth, and MLflow mirrors them."""
