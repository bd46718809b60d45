"""Scores that compare a generated graph with its original. docs/scores.md defines them."""
