"""What a model learns of the original from a generated graph."""
