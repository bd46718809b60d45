"""Work that needs both a generator and the scores."""
