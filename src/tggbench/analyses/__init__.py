"""Whole jobs. Each command that fits or scores is one call here."""
