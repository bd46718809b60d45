"""Scores of direction, amounts and exact times."""
