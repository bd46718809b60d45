"""How much of the original a generated graph repeats, whatever its nodes are called."""
