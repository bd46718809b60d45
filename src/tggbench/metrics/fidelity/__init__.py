"""How like the original a graph is: the scores, and their compiled statistics."""
