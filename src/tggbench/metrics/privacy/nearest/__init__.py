"""Finding the two nearest real nodes of each generated one, for NNDR."""
